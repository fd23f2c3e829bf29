import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { describeFinding } from "../../src/evidence/describe.ts";
import { findSecrets, secretsInText } from "../../src/evidence/secrets/in-change.ts";
import { secretsInCommits } from "../../src/evidence/secrets/in-commits.ts";
import { secrets as kind } from "../../src/evidence/secrets.ts";
import { captureContent, diffTrees, treeOfCommit } from "../../src/proof/snapshot/trees.ts";
import { findProject } from "../../src/system/project.ts";
import { redactorFor } from "../../src/system/secrets/redact.ts";
import { githubToken, PASSWORD, privateKey } from "../support/made-up-secrets.ts";
import { sandbox } from "../support/sandbox.ts";

const describe = (secret) => describeFinding(kind, { ...secret, message: `holds ${secret.message}` });

afterEach(() => {
  vi.unstubAllEnvs();
});

async function repository(files: Record<string, string>) {
  const box = await sandbox({ files });
  for (const [name, value] of Object.entries(box.env)) vi.stubEnv(name, value);
  const project = await findProject(box.dir, box.agentDir);
  const added = async (allow: string[] = []) => {
    const [from, { tree }] = [await treeOfCommit(project, box.git("rev-parse", "HEAD")), await captureContent(project)];
    return findSecrets(project, from, tree, await diffTrees(project, from, tree), allow);
  };
  return { box, project, added };
}

test("each kind of file is looked into, and neither the answer nor the cache holds a value", async () => {
  const { box, project, added } = await repository({ ".env": "PORT=1\n" });
  box.write(".env", `PORT=1\nDB_PASSWORD=${PASSWORD}\n`);
  box.write(".env.example", "DB_PASSWORD=changeme\n");
  box.write("big.sql", `${"-- a line\n".repeat(1_000_000)}${githubToken("big")}`);
  box.write("fixtures/key.pem", privateKey());
  box.write("nul.js", `\0\n"${githubToken("nul")}"`);
  box.write("release.jks", "\0\x01");
  box.write("truststore.jks", "\0\x02");
  writeFileSync(join(box.dir, ".env.windows"), `\uFEFFTOKEN=${PASSWORD}\r\n`, "utf16le");
  const secrets = await added(["fixtures/**"]);
  expect(secrets.map(describe)).toEqual([
    ".env:2 holds a value for DB_PASSWORD",
    ".env.windows:1 holds a value for TOKEN",
    "big.sql:1000001 holds a GitHub Token",
    "nul.js:2 holds a GitHub Token",
    "release.jks holds a key store",
  ]);
  expect((await added()).map(describe)).toContain("fixtures/key.pem:2 holds a private key");
  const kept = JSON.stringify(secrets) + readFileSync(join(project.local, "secret-scans.json"), "utf8");
  for (const value of [PASSWORD, githubToken("big")]) expect(kept).not.toContain(value);
});

test("a secret that is committed already is not added by an edit, a move or a copy", async () => {
  const [edited, moved, copied] = ["edited", "moved", "copied"].map(githubToken);
  const files = { "a.js": `${edited}`, "b.js": `${moved}`, "c d.js": `${copied}`, "old.p12": "\0", notes: PASSWORD };
  const { box, added } = await repository(files);
  box.sh("mv b.js moved.js; mv old.p12 new.p12; cp 'c d.js' copy.js");
  box.write("a.js", `\n${edited}`);
  expect(await added()).toEqual([]);

  box.write("a.js", `${edited}\n${githubToken("new")}`);
  box.write(".env", `TOKEN=${PASSWORD}`);
  const [env, token] = await added();
  expect([env?.path, token?.line]).toEqual([".env", 2]);
  box.write("a.js", `\n\n${githubToken("new")}\n${githubToken("another")}`);
  expect((await added()).map(({ key }) => key === token?.key)).toEqual([false, true, false]);
});

test("a text's secrets are named, less those of its earlier version", async () => {
  expect(await secretsInText(`Use ${githubToken()} and ${githubToken("b")}`)).toEqual(["a GitHub Token"]);
  expect(await secretsInText(`Still ${githubToken()}`, githubToken())).toEqual([]);
});

test("the project's own secrets are withheld whatever their shape, and its plain words are not", async () => {
  const { box, project } = await repository({ ".gitignore": ".env\n", "api/a.js": "" });
  box.write("api/.env", `PORT=8080\nDB_PASSWORD=${PASSWORD}\nADMIN_PASSWORD=shop`);
  box.write("new/.env.local", "SESSION_SECRET='a&b c/d\"9'");
  vi.stubEnv("DEPLOY_TOKEN", "q8Zr4Lm2Vx");
  const hide = await redactorFor(project);
  expect(hide(`8080 ${PASSWORD} a%26b%20c%2Fd%229 q8Zr4Lm2Vx shop ADMIN_PASSWORD: 'shop'`)).toBe(
    "8080 [redacted] [redacted] [redacted] shop ADMIN_PASSWORD: '[redacted]'",
  );
});

test("a range of commits is searched one by one, messages and merges too", async () => {
  const { box, project } = await repository({ "old.js": githubToken("old") });
  const commit = (path: string, text: string, message = path): string => {
    box.write(path, text);
    box.git("add", "--all");
    box.git("commit", "--quiet", "--message", message);
    return box.git("rev-parse", "--short=7", "HEAD");
  };
  box.git("branch", "topic");
  commit("theirs.js", githubToken("theirs"));
  box.git("switch", "--quiet", "topic");
  const added = commit("a.js", githubToken("a"));
  const said = commit("a.js", "gone", `Drop ${githubToken("said")}`);
  commit("old.js", "gone");
  commit("old.js", githubToken("old"));
  commit("fixtures/key", privateKey());
  box.git("merge", "--quiet", "--no-commit", "main");
  const merged = commit("theirs.js", `${githubToken("theirs")}\n${githubToken("merge")}`);

  const secrets = await secretsInCommits(project, ["main..topic"], ["fixtures"], box.git("rev-parse", "main"));
  expect(secrets.map(describe)).toEqual([
    `a.js:1 holds a GitHub Token (commit ${added})`,
    `The message holds a GitHub Token (commit ${said})`,
    `theirs.js:2 holds a GitHub Token (commit ${merged})`,
  ]);
  expect((await secretsInCommits(project, ["main"], [])).map(({ path }) => path)).toEqual(["old.js", "theirs.js"]);
});
