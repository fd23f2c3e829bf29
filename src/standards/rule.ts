/** A rule, and when it applies. */
import { posix } from "node:path";
import { pathMatcher } from "../system/globs.ts";
import { listOf } from "../system/text/wording.ts";
import type { Trigger } from "./tools.ts";

/** `pi`: Pi loads it itself. `follows`: it shares the choice that is yet to be made for the file it comes with. */
export type Status = "kept" | "skipped" | "undecided" | "follows" | "pi";

export interface Rule extends Trigger {
  /** From the project's root; absolute for an import that leaves the project. */
  path: string;
  tool: string;
  /** The folder that it is for and that its globs start from. From the project's root, so empty or ending in a slash. */
  folder: string;
  /** The project's root as seen from `folder`, when that lies above it. */
  wayDown: string;
  text: string;
  status: Status;
  /** The file that imports it, or that it is a link to. */
  via?: string;
  /** Its real path, when that leaves the project. Until there is consent, the text is not read. */
  outside?: string;
}

const EVERYTHING = new Set(["**", "**/*"]);

export function isNested(folder: string): boolean {
  return folder !== "" && !folder.startsWith("../");
}

/** What applies to all of a subfolder waits for a file in it, and what applies to all files waits for none. */
export function within(folder: string, trigger: Trigger): Trigger {
  const { globs = [] } = trigger;
  const everything = globs.some((glob) => EVERYTHING.has(glob)) && !globs.some((glob) => glob.startsWith("!"));
  return trigger.when === "always" || everything ? { when: isNested(folder) ? "files" : "always" } : trigger;
}

/** `path` is from the project's root. */
export function appliesTo(rule: Rule, path: string): boolean {
  if (rule.when !== "files") return rule.when === "always";
  if (isNested(rule.folder) && !`${path}/`.startsWith(rule.folder)) return false;
  if (!rule.globs) return true;
  const matches = pathMatcher(rule.globs.map((glob) => glob.replace(/^(!?)\//, "$1")));
  const inner = isNested(rule.folder) ? path.slice(rule.folder.length) : posix.normalize(rule.wayDown + path);
  return inner !== "" && !inner.startsWith("../") && matches(inner);
}

/** `@name` as in Cursor and Windsurf, `#name` as in Kiro, or the path. */
export function isNamedIn(rule: Rule, words: string): boolean {
  const file = posix.basename(rule.path);
  const names = [file, file.replace(/(?:\.instructions)?\.\w+$/, "")];
  const mentions = words.match(/(?<!\w)[@#][\p{L}\p{N}_-]+(?:\.[\p{L}\p{N}_-]+)*/gu) ?? [];
  return words.includes(rule.path) || mentions.some((mention) => names.includes(mention.slice(1)));
}

export function scopeOf({ when, globs, folder }: Rule): string {
  if (when !== "files") {
    return { always: "always", choice: "when the model chooses", manual: "when named", never: "never" }[when];
  }
  return globs ? `for ${listOf(globs, 8)}${folder && ` in ${folder}`}` : `for files in ${folder}`;
}
