/** `/belay`: the command line's own commands, with Pi's dialogs for a terminal. */

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { type ExtensionContext, parseArgs, VERSION } from "@earendil-works/pi-coding-agent";
import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { errorText, Fault, unlessFault } from "../../../system/fault.ts";
import { lazily } from "../../../system/lazily.ts";
import { inModelShell, PACKAGE_ROOT } from "../../../system/package.ts";
import { COMMANDS, entryOf, PI_ONLY } from "../../commands/catalogue.ts";
import type { Answer } from "../../commands/console.ts";
import { runProgram } from "../../commands/program.ts";
import type { PiSession } from "../session/pi-session.ts";
import { spentIn } from "../session/spending.ts";
import { dialogOf } from "../ui/dialog.ts";
import { inPi } from "../ui/display.ts";
import { lastHeaders } from "./upkeep.ts";

const FOLLOW_MS = 1_000;

/** EDC's words, which also make up the menu. */
const SHORT_FORMS = {
  review: "Review this branch, in the background",
  "review status": "Show how the review stands",
  build: "Build the module notes",
  update: "Update the module notes that are stale",
  audit: "Audit the code for clones, dead code and complexity",
  doctor: "Look for what would stop Belay here",
};
const OF_CONTEXT = ["build", "update", "mode"];

export function completions(prefix: string): AutocompleteItem[] | null {
  const all = [
    ...Object.entries(COMMANDS).map(
      ([name, { summary }]) => [name, name === "update" ? SHORT_FORMS.update : summary] as const,
    ),
    ...Object.entries(PI_ONLY),
    ...Object.entries(SHORT_FORMS).filter(([words]) => !(words in COMMANDS)),
  ];
  const items = all
    .filter(([name]) => name.startsWith(prefix) && name !== prefix)
    .map(([value, description]) => ({ value, label: value, description }));
  return items.length > 0 ? items : null;
}

export async function runSlash(session: PiSession, line: string, ctx: ExtensionContext): Promise<void> {
  // Single quotes count only around an option's value, since elsewhere they are mostly apostrophes.
  const words = [...line.matchAll(/"([^"]*)"|(?=')(?<=--[\w-]+ +)'([^']*)'|\S+/g)].map(
    ([whole, double, single]) => double ?? single ?? whole,
  );
  const [name = "status"] = words;
  if (name === "cancel") {
    if (session.job) session.job.abort();
    else if (ctx.isIdle()) session.tell(ctx, "No checks are running.");
    else ctx.abort();
    return;
  }
  if (name === "menu") {
    const chosen = await dialogOf(session.pi, ctx, undefined)?.choose({ title: "Belay", options: SHORT_FORMS });
    if (!ctx.hasUI) session.tell(ctx, `Add one of: ${Object.keys(SHORT_FORMS).join(", ")}.`);
    return chosen && runSlash(session, chosen, ctx);
  }
  // Here `update` is EDC's word for the module notes.
  if (name === "upgrade") words[0] = "update";
  if (OF_CONTEXT.includes(name)) words.unshift("context");
  // The rest of the line is for the shell, with its quotes and options.
  const command = /^\s*jobs\s+run\s+(?:--\s+)?(?!--help\s*$)(\S.*)$/s.exec(line)?.[1];
  if (command) return runWords(session, ["jobs", "run", "--", command], ctx);
  if (name === "takeover") return takeOver(session, ctx);
  if (entryOf(name)?.inPi === "when-idle" && (session.job || !ctx.isIdle())) {
    return session.tell(
      ctx,
      `Something is still running. Wait for it or press Escape, then run /belay ${name} again.`,
      "warning",
    );
  }

  await runWords(session, words.length > 0 ? words : [name], ctx);
}

export async function runWords(session: PiSession, words: readonly string[], ctx: ExtensionContext): Promise<void> {
  const output: string[] = [];
  const write = (text: string): void => void output.push(text);
  const run = (signal?: AbortSignal): Promise<number> =>
    runProgram(words, {
      name: "/belay",
      cwd: ctx.cwd,
      project: async () => session.project,
      actor: session.actor("person", ctx, signal),
      out: write,
      err: write,
      models: () => ctx.modelRegistry.getAvailable().map(({ provider, id }) => `${provider}/${id}`),
      readers: async (model) => (await session.roleAgents()).readers(ctx, model),
      relaunch: async (again) => (await session.roleAgents()).relaunch(ctx, again),
      follow: ctx.hasUI ? (poll) => follow(session, ctx, poll) : undefined,
      async visit(what, page, { open }) {
        const { showPage } = await lazily(() => import("../../web/server.ts"));
        const { invitation } = await lazily(() => import("../../web/open.ts"));
        const announce = (url: string, opened: boolean): void => session.tell(ctx, invitation(what, url, opened));
        return showPage(page, { signal: session.closing, open, announce });
      },
      draft: ctx.hasUI ? (text) => session.closed || draft(ctx, text) : undefined,
      conversation: async () => ({ spent: spentIn(ctx.sessionManager.getEntries()), headers: lastHeaders }),
      rewound: async (...outcome) =>
        (await lazily(() => import("../session/rewind.ts"))).afterRewind(session, ctx, ...outcome),
      restart: ctx.mode === "tui" ? () => restartPi(ctx) : undefined,
      piVersion: async () => VERSION,
      startPi: [process.argv[1] ?? "", "-e", PACKAGE_ROOT],
    });
  const report = (code: number): void => {
    if (output.length > 0) say(session, ctx, { code, text: output.join("\n").trim() });
  };
  // A page stays open beside the conversation, which goes on meanwhile.
  if (ctx.hasUI && entryOf(words[0])?.inPi === "beside")
    return void run(session.closing).then((code) => session.closed || report(code));
  const code = await (session.job || !ctx.isIdle() ? run() : session.cancellable(ctx, run));
  report(code);
  if (!ctx.hasUI) process.exitCode = code;
}

/** Keeps what the person has typed already. */
function draft(ctx: ExtensionContext, text: string): void {
  ctx.ui.setEditorText([ctx.ui.getEditorText().trimEnd(), text].filter(Boolean).join("\n\n"));
}

function say(session: PiSession, ctx: ExtensionContext, { code, text }: { code: number; text: string }): void {
  session.tell(ctx, ctx.hasUI ? inPi(text) : text, code === 0 ? "info" : code === 2 ? "error" : "warning");
}

function follow(session: PiSession, ctx: ExtensionContext, poll: () => Answer | undefined): void {
  const timer = setInterval(async () => {
    const answer = session.closed ? undefined : await unlessFault(poll);
    if (answer || session.closed) clearInterval(timer);
    if (answer && !session.closed)
      say(session, ctx, answer instanceof Fault ? { code: 2, text: answer.message } : answer);
  }, FOLLOW_MS).unref();
}

async function takeOver(session: PiSession, ctx: ExtensionContext): Promise<void> {
  const rival = session.tracker.rival();
  if (!rival || inModelShell())
    return session.tell(ctx, rival ? "Only a person may take over." : "No other agent is writing here.");
  try {
    await session.tracker.enter({ takeOver: true });
    if (ctx.isIdle()) await session.tracker.rest();
    session.tell(ctx, `Took over from process ${rival.pid}, which may now only read.`);
  } catch (cause) {
    session.tell(ctx, errorText(cause), "error");
  }
}

/** Lets Pi end in good order, and then starts it again on the same conversation. */
function restartPi(ctx: ExtensionContext): void {
  const session = ctx.sessionManager.getSessionFile();
  const [, entry = "", ...given] = process.argv;
  // A conversation with no message has no file yet.
  const args = session && existsSync(session) ? [...parseArgs(given).resumeFlags, "--session", session] : given;
  process.once("exit", () => {
    process.exitCode = spawnSync(process.execPath, [entry, ...args], { stdio: "inherit" }).status ?? 1;
  });
  ctx.shutdown();
}
