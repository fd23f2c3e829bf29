/** RTK's published interface: https://github.com/rtk-ai/rtk */
import { execFile } from "node:child_process";

const DEADLINE_MS = 2_000;
/** 3 asks the host to apply its own permission rules, which it has. 1 is no equivalent, and 2 a rule against it. */
const REWRITTEN = [0, 3];

/** The code is undefined when it could not start, or did not end in time. */
export function callRtk(
  rtk: string,
  args: readonly string[],
  options: { cwd: string; signal?: AbortSignal | undefined },
): Promise<{ code: number | undefined; output: string }> {
  return new Promise((resolve) => {
    const limits = { timeout: DEADLINE_MS, killSignal: "SIGKILL", windowsHide: true } as const;
    const child = execFile(rtk, args, { ...options, ...limits }, (error, stdout) => {
      const code = child.killed ? undefined : error ? error.code : 0;
      resolve({ code: typeof code === "number" ? code : undefined, output: stdout.trim() });
    });
    child.stdin?.end();
  });
}

/** The command as RTK would run it, or else as it was. */
export async function rewrite(rtk: string, command: string, options: Parameters<typeof callRtk>[2]): Promise<string> {
  // RTK would take the first for an option of its own.
  if (/^\s*-|\0/.test(command)) return command;
  const { code, output } = await callRtk(rtk, ["rewrite", command], options).catch(() => ({ code: 1, output: "" }));
  // An unrelated program has the same name, and whatever that prints must not be run.
  return code !== undefined && REWRITTEN.includes(code) && /(?:^|[\s;&|(])rtk\s/.test(output) ? output : command;
}

/** Never `cargo install rtk`: that name may be the other program's. */
export function installCommand(has: (program: string) => boolean, platform: string): string | undefined {
  if (has("brew")) return "brew install rtk";
  if (platform !== "win32" && has("curl"))
    return "curl -fsSL https://raw.githubusercontent.com/rtk-ai/rtk/master/install.sh | sh";
  return has("cargo") ? "cargo install --git https://github.com/rtk-ai/rtk" : undefined;
}
