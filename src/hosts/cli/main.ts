import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Committer } from "../../proof/commit/signing.ts";
import { hasGuestMarker, inGuestShell } from "../../session/guests.ts";
import { errorCode, unlessFault } from "../../system/fault.ts";
import { lazily } from "../../system/lazily.ts";
import { PACKAGE_ROOT } from "../../system/package.ts";
import { findProject, type Project } from "../../system/project.ts";
import type { Actor } from "../../work/actor.ts";
import { runProgram } from "../commands/program.ts";
import { webBrowser } from "../web/browser.ts";
import { onEscape, showProgress, terminalDevice, terminalDialog, writeLine } from "./terminal.ts";

const LAUNCHER = join(PACKAGE_ROOT, "bin", "belay.js");

export async function main(argv: string[]): Promise<void> {
  const interrupt = new AbortController();
  // The first Ctrl-C ends the checks in good order. The second ends Belay.
  process.on("SIGINT", () => (interrupt.signal.aborted ? process.exit(130) : interrupt.abort()));
  // `belay status | head` closes the pipe early.
  process.stdout.on("error", (cause) => {
    if (errorCode(cause) !== "EPIPE") throw cause;
  });
  let project: Promise<Project> | undefined;
  const projectOf = (): Promise<Project> => (project ??= findProject(process.cwd()));
  if (
    hasGuestMarker() &&
    argv[0] !== "serve" &&
    (await unlessFault(async () => inGuestShell(await projectOf()))) === true
  )
    process.env.BELAY_GUEST_SHELL = "1";
  const actor: Actor & Committer = {
    kind: "person",
    dialog: terminalDialog(),
    terminal: terminalDevice,
    browser: webBrowser((text) => writeLine(process.stderr, `\n${text}`)),
    signal: interrupt.signal,
    progress: showProgress,
    onSkip: onEscape,
  };
  process.exitCode = await runProgram(argv, {
    name: "belay",
    cwd: process.cwd(),
    project: projectOf,
    async readers(model) {
      const { standaloneModels } = await lazily(() => import("../pi/agents/standalone.ts"));
      const { piReaders } = await lazily(() => import("../pi/agents/readers.ts"));
      return piReaders(await projectOf(), await standaloneModels(process.cwd()), model);
    },
    actor,
    out: (text) => writeLine(process.stdout, text),
    err: (text) => writeLine(process.stderr, text),
    relaunch: async (words) => ({ file: process.execPath, args: [LAUNCHER, ...words] }),
    async visit(what, page, { open, json }) {
      const { showPage } = await lazily(() => import("../web/server.ts"));
      const { invitation } = await lazily(() => import("../web/open.ts"));
      const announce = (url: string, opened: boolean): void => {
        // Stdout holds one document under --json, and otherwise begins with the bare URL.
        if (!json) writeLine(process.stdout, url);
        if (json || process.env.SSH_CONNECTION) writeLine(process.stderr, invitation(what, url, opened));
      };
      return showPage(page, { signal: interrupt.signal, open, announce });
    },
    piVersion,
    startPi: [LAUNCHER],
  });
  // An extension that was loaded for its provider may have left a timer or a socket open.
  process.stdout.write("", () => setTimeout(() => process.exit(), 1_000).unref());
}

/** Read from the manifest, since loading Pi takes half a second. */
async function piVersion(): Promise<string | undefined> {
  const manifest = new URL("../package.json", import.meta.resolve("@earendil-works/pi-coding-agent"));
  return (JSON.parse(readFileSync(manifest, "utf8")) as { version?: string }).version;
}
