/** Puts a page before the person: a small window of its own where Chromium or Chrome is installed, else their browser. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import which from "which";

type Command = [program: string, ...args: string[]];

const CHROMIUMS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"];

function installedChromium(env: NodeJS.ProcessEnv): string | undefined {
  const elsewhere = [
    ...["Google Chrome", "Chromium"].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`),
    ...[env.PROGRAMFILES, env.LOCALAPPDATA].flatMap((folder) =>
      folder ? join(folder, "Google/Chrome/Application/chrome.exe") : [],
    ),
  ];
  return [...CHROMIUMS.flatMap((name) => which.sync(name, { nothrow: true, path: env.PATH }) ?? []), ...elsewhere].find(
    existsSync,
  );
}

/** Undefined where no window could reach the person. `BROWSER` comes first: editors set it to reach across SSH. */
export function openerOf(url: string, env: NodeJS.ProcessEnv, platform: string): Command | undefined {
  if (env.BROWSER) return env.BROWSER === "none" ? undefined : [env.BROWSER, url];
  if (env.SSH_CONNECTION || env.SSH_TTY) return undefined;
  if (platform !== "darwin" && platform !== "win32" && !env.DISPLAY && !env.WAYLAND_DISPLAY) return undefined;
  const chromium = installedChromium(env);
  // Chromium will not start as root with its sandbox on.
  if (chromium)
    return [chromium, `--app=${url}`, "--window-size=1200,860", ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])];
  return platform === "darwin" ? ["open", url] : platform === "win32" ? ["explorer.exe", url] : ["xdg-open", url];
}

/** Says whether a browser was started. */
export async function openWindow(url: string): Promise<boolean> {
  const [program, ...args] = openerOf(url, process.env, process.platform) ?? [];
  if (!program) return false;
  const child = spawn(program, args, { stdio: "ignore", detached: true });
  child.unref();
  return once(child, "spawn").then(
    () => true,
    () => false,
  );
}

/** What the person is told of a page's address. */
export function invitation(what: string, url: string, opened: boolean): string {
  const { port } = new URL(url);
  const tunnel =
    !opened && process.env.SSH_CONNECTION
      ? `\nOver SSH, forward its port first: ssh -L ${port}:127.0.0.1:${port} <this host>`
      : "";
  return `${what} ${opened ? "is open in your browser" : "is at"}: ${url}${tunnel}`;
}
