/** What each of Claude Code's and OpenCode's tool calls is to the workflow. */
import { homedir } from "node:os";
import { resolve } from "node:path";
import type { Call } from "../../session/guards/admit-call.ts";
import { GATED } from "../../session/tools/specs.ts";
import { pathsNamedIn } from "../../standards/shell-paths.ts";
import { Fault } from "../../system/fault.ts";
import type { HookEvent } from "./events.ts";

export interface ToolUse {
  id: string;
  /** A patch is one for each file. There is none for a tool that cannot write. */
  calls: Call[];
  /** The file or folder whose text it would show. */
  reads?: string;
  /** The files that it is about. */
  paths: string[];
}

const WRITERS = ["write", "edit", "multiedit", "notebookedit"];
const PATCHERS = ["apply_patch", "patch"];
const SHELLS = ["bash", "powershell", "monitor"];
const HARMLESS =
  `glob list ls lsp webfetch websearch codesearch todowrite todoread question askuserquestion skill task agent
  toolsearch enterplanmode exitplanmode plan_enter plan_exit invalid`.split(/\s+/);
const PATCHED = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to):(.+)$/gm;

export function toolUseOf({ tool_name = "", tool_input: input = {}, tool_use_id, cwd }: HookEvent): ToolUse {
  const tool = tool_name.toLowerCase();
  const id = tool_use_id ?? tool;
  const field = (...names: string[]): string | undefined =>
    names.map((name) => input[name]).find((value) => typeof value === "string");
  const needed = (...names: string[]): string => {
    const value = field(...names);
    if (value === undefined) throw new Fault(`The input of ${tool_name} has no "${names[0]}".`);
    return value;
  };
  const absolute = (path: string): string =>
    resolve(
      cwd,
      path.replace(/^~(?=$|[\\/])/, () => homedir()),
    );
  const writing = (paths: string[]): ToolUse => ({
    id,
    calls: paths.map((path) => ({ id, kind: "write", path })),
    paths,
  });

  if (WRITERS.includes(tool)) return writing([absolute(needed("file_path", "filePath", "notebook_path"))]);
  if (PATCHERS.includes(tool))
    return writing([...needed("patchText").matchAll(PATCHED)].map(([, path = ""]) => absolute(path.trim())));
  // A monitor may watch a socket instead.
  if (SHELLS.includes(tool) && (tool !== "monitor" || field("command"))) {
    const [command, folder] = [needed("command"), absolute(field("workdir") ?? ".")];
    return { id, calls: [{ id, kind: "shell", command, cwd: folder }], paths: pathsNamedIn(command, folder) };
  }
  if (tool === "read") {
    const path = absolute(needed("file_path", "filePath"));
    return { id, calls: [], reads: path, paths: [path] };
  }
  if (tool === "grep") {
    const prose = /^[^,{]*\.md$/.test(field("glob", "include") ?? "");
    return { id, calls: [], paths: [], ...(!prose && { reads: absolute(field("path") ?? ".") }) };
  }
  if (HARMLESS.includes(tool) || tool === "monitor") return { id, calls: [], paths: [] };
  // Each host puts the server's name first, in its own way.
  const own = GATED.find((name) => tool.endsWith(`_${name}`));
  return { id, calls: [own ? { id, kind: "workflow", tool: own } : { id, kind: "unknown" }], paths: [] };
}

/** Whether the call is to Belay's server; with `name`, to that tool of it. */
export function isOwnTool({ tool_name = "" }: HookEvent, name = "belay_[a-z]+"): boolean {
  return new RegExp(`_${name}$`).test(tool_name);
}
