/** The real Pi in a real terminal, on a tmux server of the test's own. */

import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { BELAY_BIN, PI_BIN } from "../support/environment.ts";
import { has } from "../support/programs.ts";
import type { Sandbox } from "../support/sandbox.ts";
import type { Step } from "../support/scripted-model.ts";

export const HAS_TMUX = has("tmux", "-V");

export interface TerminalOptions {
  columns?: number;
  rows?: number;
  colour?: boolean;
  bare?: boolean;
  cwd?: string;
  args?: string[];
  /** A subcommand to run in place of Pi. */
  command?: string[];
}

export function terminal(box: Sandbox, steps: Step[], options: TerminalOptions = {}) {
  const { columns = 100, rows = 50, colour = false, bare = false, cwd = box.dir, args = [] } = options;
  const env = { ...box.env, LANG: "C.UTF-8", COLORTERM: "truecolor", NO_COLOR: colour ? undefined : "1" };
  const server = ["-u", "-f", "/dev/null", "-S", join(box.root, "tmux")];
  const tmux = (...words: string[]) => execFileSync("tmux", [...server, ...words], { env, cwd, encoding: "utf8" });
  const script = box.script(steps);
  const pi = [process.execPath, bare ? PI_BIN : BELAY_BIN, ...(options.command ?? [...script.args, ...args])];
  const keys = ["set", "-s", "extended-keys", "on", ";", "set", "-sq", "extended-keys-format", "csi-u", ";"];
  tmux(...keys, "new-session", "-d", "-x", `${columns}`, "-y", `${rows}`, ...pi);
  onTestFinished(() => void spawnSync("tmux", [...server, "kill-server"]));

  const screen = (...flags: string[]) => tmux("capture-pane", "-p", ...flags);
  const until = (holds: (text: string) => boolean, what: string) =>
    vi.waitFor(
      () => {
        const text = screen();
        if (!holds(text)) throw new Error(`Waited for ${what}:\n${text}`);
        return text;
      },
      { timeout: 20_000, interval: 200 },
    );
  const sees = (wanted: string | RegExp) =>
    until((text) => (typeof wanted === "string" ? text.includes(wanted) : wanted.test(text)), `${wanted}`);
  const press = (...names: string[]) => void tmux("send-keys", ...names);
  return {
    script,
    screen,
    sees,
    press,
    loses: (unwanted: string) => until((text) => !text.includes(unwanted), `the end of ${unwanted}`),
    resize: (width: number) => void tmux("resize-window", "-x", `${width}`),
    /** The space at the end closes the list of completions. */
    async enter(line: string) {
      press("-l", `${line} `);
      await sees(line.slice(-20));
      press("Enter");
    },
  };
}
