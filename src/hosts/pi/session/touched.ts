/** The files that the model's tools have touched since they were last asked for. */
import type { ExtensionContext, ToolResultEvent } from "@earendil-works/pi-coding-agent";
import { pathsNamedIn } from "../../../standards/shell-paths.ts";
import type { Project } from "../../../system/project.ts";
import { projectPaths } from "./conversation.ts";

const FILE_TOOLS = new Set(["read", "edit", "write"]);
const SHELLS = new Set(["bash", "powershell"]);

export class Touched {
  readonly #paths: string[] = [];
  readonly #commands: string[] = [];

  note({ toolName, input: { path, command } }: ToolResultEvent): undefined {
    if (FILE_TOOLS.has(toolName) && typeof path === "string") this.#paths.push(path);
    if (SHELLS.has(toolName) && typeof command === "string") this.#commands.push(command);
  }

  take(project: Project, ctx: ExtensionContext): string[] {
    const paths = this.#paths.splice(0);
    const named = this.#commands.splice(0).flatMap((command) => pathsNamedIn(command, ctx.cwd));
    return projectPaths(project, ctx, [...paths, ...named]);
  }
}
