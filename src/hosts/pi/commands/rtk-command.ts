/** `/rtk status` and `/rtk install`. */
import { homedir } from "node:os";
import { join } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import which from "which";
import { excerpt } from "../../../proof/checks/excerpt.ts";
import { Fault } from "../../../system/fault.ts";
import { runCommand } from "../../../system/process/run-command.ts";
import type { Ending } from "../../../work/finish/commit-request.ts";
import type { PiSession } from "../session/pi-session.ts";
import { findRtk } from "./everyday-signs.ts";
import { callRtk, installCommand, rewrite } from "./rtk.ts";
import { hindrance } from "./rtk-route.ts";

const INSTALL_MS = 20 * 60_000;
const SAMPLE = "git status";

export function runRtk(session: PiSession, words: string, ctx: ExtensionContext): Promise<Ending> {
  const verb = words.toLowerCase() || "status";
  if (verb !== "status" && verb !== "install") throw new Fault("Type /rtk status or /rtk install.");
  return verb === "install" && !findRtk() ? install(session, ctx) : status(session, ctx);
}

async function status({ pi, project }: PiSession, { cwd }: ExtensionContext): Promise<Ending> {
  const rtk = findRtk();
  if (!rtk) return { code: 0, text: "RTK is not on the PATH, so commands run as written. /rtk install installs it." };
  const [version, sample] = await Promise.all([callRtk(rtk, ["--version"], { cwd }), rewrite(rtk, SAMPLE, { cwd })]);
  const found = `${(version.code === 0 && version.output.split("\n")[0]?.slice(0, 80)) || "A program called rtk"} is at ${rtk}.`;
  const reason = hindrance(pi, project);
  if (reason) return { code: 0, text: `${found} Commands run as written, since ${reason}.` };
  const text =
    sample === SAMPLE
      ? `It did not rewrite \`${SAMPLE}\`. It may be older than 0.23, set to leave git alone, or another program of that name. What it does not rewrite runs as written.`
      : `The agent's shell commands go through it: \`${SAMPLE}\` runs as \`${sample}\`. Checks never do.`;
  return { code: 0, text: `${found}\n${text}` };
}

async function install(session: PiSession, ctx: ExtensionContext): Promise<Ending> {
  const command = installCommand((program) => which.sync(program, { nothrow: true }) !== null, process.platform);
  if (!command) throw new Fault("Installing RTK takes brew, curl or cargo. See https://github.com/rtk-ai/rtk.");
  if (session.job) throw new Fault("Something is still running. Wait for it, then run /rtk install again.");
  const { dialog } = session.actor("person", ctx);
  if (!dialog) return { code: 3, text: `Nothing was installed, since that needs a person's yes. Run: ${command}` };
  const answer = await dialog.choose({
    title: "Install RTK?",
    body: `This downloads and runs software from RTK's makers:\n${command}`,
    options: { no: "Cancel", yes: "Run it" },
  });
  if (answer !== "yes") return { code: 0, text: "Nothing was installed." };

  const logPath = join(session.project.local, "logs", "rtk-install.log");
  const run = await session.cancellable(ctx, (signal) => {
    const { progress } = session.actor("person", ctx, signal);
    progress?.("Installing RTK");
    return runCommand(command, { cwd: homedir(), timeoutMs: INSTALL_MS, logPath, signal });
  });
  if (run.status !== "passed")
    return {
      code: 2,
      text: `RTK was not installed (${run.status}):\n${excerpt(run.output).trim()}\nFull log: ${logPath}`,
    };
  if (findRtk()) return status(session, ctx);
  return {
    code: 2,
    text: `The installer ended, but rtk is not on the PATH. Add its folder and start again. Log: ${logPath}`,
  };
}
