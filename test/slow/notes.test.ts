import { spawn } from "node:child_process";
import { once } from "node:events";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../support/environment.ts";
import { sandbox } from "../support/sandbox.ts";

test("eight processes add a note each while one that held the lock is killed: every note is there, once", async () => {
  const box = await sandbox();
  const source = (path) => JSON.stringify(pathToFileURL(`${PACKAGE_ROOT}/src/${path}`).href);
  const hold = `const project = await (await import(${source("system/project.ts")})).findProject(".");
    await (await import(${source("memory/writing.ts")})).withMemory(project, () => new Promise(() => {
      console.log("holding");
      setInterval(() => {}, 1000);
    }));`;
  const holder = spawn(process.execPath, ["--input-type=module", "-e", hold], { cwd: box.dir, env: box.env });
  await once(holder.stdout, "data");
  const titles = [1, 2, 3, 4, 5, 6, 7, 8].map((n) => `Note ${n}`);
  const writing = Promise.all(titles.map((title) => box.belay(["note", "DECISION", title, "--json"])));
  holder.kill("SIGKILL");
  const ids = (await writing).map(({ json }) => json.id);
  const { entries } = (await box.belay(["log", "--json"])).json;
  expect(new Set(ids).size).toBe(8);
  expect(entries.map(({ id, title }) => `${title} ${id}`).sort()).toEqual(
    titles.map((title, n) => `${title} ${ids[n]}`),
  );
  expect(box.read(".belay/DECISIONS.md").match(/^### /gm)).toHaveLength(8);
});
