/** Reads a SKILL.md by the rules that Pi loads it by. */
import { basename, dirname } from "node:path";
import { parse } from "yaml";
import { errorText, Fault } from "../system/fault.ts";
import { readOptional } from "../system/storage/files.ts";
import type { KnownSkill } from "./places.ts";

const MAX_BYTES = 256 * 1024;
const MAX_HEAD = 16 * 1024;

export interface Manifest extends KnownSkill {
  /** Its author wants it used only when asked for by name. */
  hidden: boolean;
}

/** A problem is worded to follow the file's name. */
export function readManifest(path: string, folder: string = basename(dirname(path))): Manifest | { problem: string } {
  let text: string;
  try {
    text = readOptional(path, MAX_BYTES) ?? "";
  } catch (cause) {
    if (!(cause instanceof Fault)) throw cause;
    return { problem: cause.message.replace(path, "it") };
  }
  const head = /^\uFEFF?---.*\n([\s\S]*?)\n---/.exec(text.slice(0, MAX_HEAD).replace(/\r\n?/g, "\n"))?.[1];
  if (head === undefined) return { problem: "it must be UTF-8 and begin with front matter between two `---` lines." };
  let fields: Record<string, unknown>;
  try {
    fields = Object(parse(head, { logLevel: "error" }));
  } catch (cause) {
    return { problem: `its front matter is not YAML: ${errorText(cause).split("\n")[0]?.replace(/:$/, ".")}` };
  }
  const { name, description } = fields;
  if (typeof description !== "string" || !description.trim()) return { problem: "it has no `description`." };
  return {
    name: typeof name === "string" && name ? name : folder,
    description: description.trim().replace(/\s+/g, " "),
    path,
    hidden: fields["disable-model-invocation"] === true,
  };
}
