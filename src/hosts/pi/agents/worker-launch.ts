/** How to start another Pi that has this one's extensions, limits and credentials. */
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { type ExtensionAPI, type ExtensionContext, getPackageDir, parseArgs } from "@earendil-works/pi-coding-agent";
import type { Choice } from "../../../roles/models.ts";
import { PACKAGE_ROOT } from "../../../system/package.ts";

export interface Launch {
  cwd: string;
  /** Pi's entry and its arguments. They may hold a key. */
  args(choice: Choice | undefined): Promise<string[]>;
}

export { PI_ENTRY } from "./worker-process.ts";

const TAKES_PATH = new Set(["-e", "--extension", "--skill", "--prompt-template", "--theme"]);

export function launchOf(pi: ExtensionAPI, ctx: ExtensionContext): Launch {
  const { cwd, modelRegistry } = ctx;
  const { resumeFlags, unknownFlags } = parseArgs(process.argv.slice(2));
  const inherited = [
    ...resumeFlags.map((word, at) =>
      TAKES_PATH.has(resumeFlags[at - 1] ?? "") && existsSync(word) ? resolve(word) : word,
    ),
    ...[...unknownFlags].map(([name, value]) => (value === true ? `--${name}` : `--${name}=${value}`)),
    ...trustFlags(pi, ctx),
  ];
  return {
    cwd,
    async args(choice) {
      const entry = [join(getPackageDir(), "dist", "bundle", "cli.js"), ...inherited, "-e", PACKAGE_ROOT];
      if (!choice) return entry;
      const { model, thinking } = choice;
      const [provider = ""] = model.split("/");
      const isGiven = modelRegistry.getProviderAuthStatus(provider).source === "runtime";
      const key = isGiven ? await modelRegistry.getApiKeyForProvider(provider) : undefined;
      return [...entry, "--model", model, "--thinking", thinking, ...(key ? ["--api-key", key] : [])];
    },
  };
}

/** Pi also calls a project trusted when it held nothing to ask about, and that must not approve what was written since. */
function trustFlags(pi: ExtensionAPI, ctx: ExtensionContext): string[] {
  if (!ctx.isProjectTrusted()) return ["--no-approve"];
  const isLoaded = [...pi.getAllTools(), ...pi.getCommands().filter(({ source }) => source === "extension")].some(
    ({ sourceInfo }) => sourceInfo.scope === "project",
  );
  return isLoaded ? ["--approve"] : [];
}
