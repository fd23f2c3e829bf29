/** Reads from Pi's session what the map needs to know. Nothing is kept aside, so it follows resumes, branches and compaction. */
import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Conversation, Shown } from "../../../map/offer.ts";
import { type Project, relativePosix } from "../../../system/project.ts";

export const MAP_MESSAGE = "belay-map";

export interface MapDetails {
  task: string;
  files: Shown;
}

const RECENT_ENTRIES = 200;
const MAX_FOCUS = 30;
const MENTION_CHARS = 4_000;

export function conversationOf(project: Project, ctx: ExtensionContext): Conversation & { lastTask?: string } {
  const branch = ctx.sessionManager.getBranch();
  const paths = projectPaths(
    project,
    ctx,
    branch
      .slice(-RECENT_ENTRIES)
      .flatMap(pathsIn)
      .slice(-10 * MAX_FOCUS),
  );
  return {
    focus: [...new Set(paths.reverse())].slice(0, MAX_FOCUS).reverse(),
    shown: Object.assign({}, ...mapsIn(ctx.sessionManager.buildContextEntries()).map(({ files }) => files)),
    lastTask: mapsIn(branch).at(-1)?.task,
  };
}

export function projectPaths(project: Project, ctx: ExtensionContext, paths: readonly string[]): string[] {
  const cwd = realpathSync.native(ctx.cwd);
  return paths.map((path) =>
    relativePosix(project.root, resolve(cwd, relativePosix(ctx.cwd, resolveAsPi(path, ctx.cwd)))),
  );
}

/** The path as Pi's `write` and `edit` read it. */
export function resolveAsPi(path: string, cwd: string): string {
  const plain = path.replace(/^@/, "").replace(/^~(?=$|[\\/])/, () => homedir());
  return plain.startsWith("file:///") ? fileURLToPath(plain) : resolve(cwd, plain);
}

function mapsIn(entries: readonly SessionEntry[]): MapDetails[] {
  return entries.flatMap((entry) =>
    entry.type === "custom_message" && entry.customType === MAP_MESSAGE && entry.details
      ? (entry.details as MapDetails)
      : [],
  );
}

function pathsIn(entry: SessionEntry): string[] {
  if (entry.type !== "message" || (entry.message.role !== "user" && entry.message.role !== "assistant")) return [];
  const { content } = entry.message;
  if (typeof content === "string") return mentionsIn(content);
  return content.flatMap((part) => {
    if (part.type === "text") return mentionsIn(part.text);
    if (part.type !== "toolCall") return [];
    const { path, command } = part.arguments;
    return typeof path === "string" ? path : typeof command === "string" ? mentionsIn(command) : [];
  });
}

function mentionsIn(text: string): string[] {
  const words = text.slice(0, MENTION_CHARS).split(/[\s"'`()<>,;:=|*]+/);
  return words.map((word) => word.replace(/[.!?]$/, "")).filter((word) => /[^.]\.\p{L}\w{0,7}$/u.test(word));
}

/** What the messages of one type have told the model, as far as it still sees them. */
export function toldIn<T>(ctx: ExtensionContext, type: string): T[] {
  return ctx.sessionManager.buildContextEntries().flatMap((entry) => {
    if (entry.type !== "custom_message" || entry.customType !== type) return [];
    const details = entry.details as { v: number; told: T[] } | undefined;
    return details?.v === 1 ? details.told : [];
  });
}
