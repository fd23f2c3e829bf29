/** A user's Pi to set up, and an npm that needs no network. */
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { onTestFinished, vi } from "vitest";
import { runProgram } from "../../src/hosts/commands/program.ts";
import type { Dialog } from "../../src/system/dialog.ts";
import { findProject } from "../../src/system/project.ts";
import { PI_BIN } from "../support/environment.ts";
import { type Sandbox, sandbox } from "../support/sandbox.ts";

const NPM = `const fs = require("node:fs");
const [verb, spec, , prefix] = process.argv.slice(2);
const [, name, version] = /^(@?[^@]+)@?(.*)/.exec(spec);
const folder = prefix + "/node_modules/" + name;
if (name === process.env.NPM_FAILS) process.exit(1);
if (verb === "uninstall") fs.rmSync(folder, { recursive: true });
if (verb === "install") {
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(folder + "/cli.js", "");
  fs.writeFileSync(folder + "/package.json", JSON.stringify({ name, version: process.env.NPM_GIVES ?? version }));
}
`;

/** The settings are as an editor on Windows leaves them. */
export async function home(): Promise<Sandbox> {
  const box = await sandbox({ commit: false });
  box.write("../npm.cjs", NPM);
  const npm = JSON.stringify([process.execPath, join(box.root, "npm.cjs")]);
  box.write(`${box.agentDir}/settings.json`, `\uFEFF{\r\n\t"theme":"dark",\r\n\t"npmCommand": ${npm}\r\n}`);
  return box;
}

/** Every folder, link and file, with its bytes and mode. */
export function treeOf(folder: string): Record<string, string> {
  const describe = (path: string): string => {
    const stats = lstatSync(path);
    if (stats.isSymbolicLink()) return `-> ${readlinkSync(path)}`;
    return stats.isDirectory() ? "folder" : `${stats.mode} ${readFileSync(path, "latin1")}`;
  };
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true }).map((one) =>
    join(one.parentPath, one.name),
  );
  return Object.fromEntries(paths.map((path) => [relative(folder, path), describe(path)]));
}

/** Runs commands in this process. */
export function commands(box: Sandbox, dialog?: Partial<Dialog>) {
  const unset = { PI_SESSION_ID: undefined, BELAY_CHECK: undefined, BELAY_PI: undefined };
  for (const [name, value] of Object.entries({ ...box.env, ...unset })) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  return async (line: string) => {
    const said: string[] = [];
    const say = (text: string) => void said.push(text);
    const project = () => findProject(box.dir, box.agentDir);
    const io = { name: "belay", cwd: box.dir, project, actor: { kind: "person", dialog }, out: say, err: say };
    const code = await runProgram(line.split(" "), {
      ...io,
      startPi: [PI_BIN],
      piVersion: async () => undefined,
    } as never);
    return { code, text: said.join("\n") };
  };
}
