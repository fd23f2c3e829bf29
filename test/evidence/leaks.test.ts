/** Each way in which Belay records or sends text, given a project whose env file is untracked and not ignored. */
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { diffSheet } from "../../src/hosts/web/diff-sheet.ts";
import { addNote } from "../../src/memory/notes.ts";
import { findProject } from "../../src/system/project.ts";
import { redact } from "../../src/system/secrets/redact.ts";
import { redactPatch } from "../../src/system/secrets/redact-diff.ts";
import { RedactingStream } from "../../src/system/secrets/redact-stream.ts";
import { judge } from "../../src/work/criteria/judge.ts";
import { parseRecord } from "../../src/work/criteria/record.ts";
import { indexed, mapOf } from "../map/indexed.ts";
import { runIn } from "../proof/run-tests.ts";
import { finding, stage, submit } from "../roles/stage.ts";
import { databaseUrl, githubToken, PASSWORD, privateKey } from "../support/made-up-secrets.ts";
import { sandbox } from "../support/sandbox.ts";

const TOKEN = githubToken();
const KEY = privateKey("rsa");
const KEY_LINES = KEY.split("\n").slice(1, -2);
const URL_PASSWORD = "k3Vq9Zr2Lm";
const URL = databaseUrl("postgres", URL_PASSWORD);
const ENV = `DB_PASSWORD=${PASSWORD}\nDB_HOST=vault.internal\n`;
const SOURCE = `export const TOKEN = "${TOKEN}";\nexport const LOGIN = "${PASSWORD}";\nexport const KEY = \`${KEY}\`;\nexport const after = 1;\n`;

function expectNoSecret(text: string): void {
  for (const secret of [TOKEN, PASSWORD, URL_PASSWORD, "vault.internal", ...KEY_LINES.slice(0, -1)])
    expect(text.toLowerCase()).not.toContain(secret.toLowerCase());
}

async function withEnv() {
  const box = await sandbox({ files: { "keys.js": SOURCE } });
  box.write(".env", ENV);
  return { box, project: await findProject(box.dir, box.agentDir) };
}

test("a note names an env file's keys, and holds no secret and no terminal escape", async () => {
  const { box, project } = await withEnv();
  symlinkSync(".env", join(box.dir, "alias"));
  box.write("colours.txt", "\x1b[2Jwiped\n");
  const evidence = [".env:1-2", "alias:2", "keys.js:1", "keys.js:5-6", "colours.txt:1"];
  await addNote(project, { type: "DECISION", title: `Use \x1b[8m${TOKEN}`, body: `It is ${PASSWORD}.\x07`, evidence });
  const written = box.read(".belay/LOG.md") + box.read(".belay/DECISIONS.md");
  expect(written).toContain("DB_PASSWORD=[redacted]\nDB_HOST=[redacted]");
  expect(written).not.toMatch(/[^\P{Cc}\n]/u);
  expectNoSecret(written);
});

test("a check's log, excerpt and test titles hold none", async () => {
  const { box } = await withEnv();
  box.write(
    "run.sh",
    `head -1 .env; cat keys.js; printf '\\033[31m${TOKEN}\\n'; echo 1..1; echo 'not ok 1 - opens ${URL}'; exit 1`,
  );
  box.write("report.sh", `echo '<testsuite><testcase name="logs in with ${PASSWORD}"/></testsuite>' > junit.xml`);
  const result = await runIn(box, "bash report.sh; bash run.sh");
  expect(result.tests).toEqual(["passed logs in with [redacted]", `failed opens ${redact(URL)}`]);
  expectNoSecret(result.excerpt + readFileSync(result.log, "utf8"));
});

test("output is redacted alike wherever it is cut into pieces, and other bytes stay", () => {
  const text = `one ${TOKEN}\n${KEY}caf\xe9 ${URL}`;
  const bytes = Buffer.from(text, "latin1");
  fc.assert(
    fc.property(fc.array(fc.nat(bytes.length)), (cuts) => {
      const written: Buffer[] = [];
      const stream = new RedactingStream(redact, (piece) => written.push(piece));
      const ends = [...cuts.sort((a, b) => a - b), bytes.length];
      for (const [at, end] of ends.entries()) stream.add(bytes.subarray(ends[at - 1] ?? 0, end));
      stream.flush();
      expect(Buffer.concat(written).toString("latin1")).toBe(redact(text));
    }),
    { seed: 15 },
  );
});

test("a criterion finds its test, whichever side was redacted", () => {
  const claim = { work: "w", recorded: [], contested: new Set<string>(), added: [] };
  const found = (named: string, title: string): number =>
    judge({ id: "C1", text: `It opens. Tests: \`${named}\`` }, [{ name: `db > ${title}`, status: "passed" }], claim)
      .tests.length;
  expect(found(`opens ${URL}`, `opens ${redact(URL)}`)).toBe(1);
  expect(found(`db > uses ${PASSWORD} twice`, "uses [redacted] twice")).toBe(1);
  expect(found("uses [redacted] twice", `uses ${PASSWORD} twice`)).toBe(1);
  expect(found(`uses ${PASSWORD} once`, "uses [redacted] twice")).toBe(0);
  expect(parseRecord(`- Test of C1: \`opens ${URL}\``)[0]?.name).toBe(`opens ${redact(URL)}`);
});

test("the map and its index hold none, and still know the symbols and their lines", async () => {
  const { box } = await withEnv();
  const map = await mapOf(box, "", { paths: ["keys.js"] });
  expect(map.files[0].definitions).toContainEqual(
    expect.objectContaining({ name: "after", line: KEY_LINES.length + 6 }),
  );
  expectNoSecret(JSON.stringify([map, await indexed(box, (db) => db.rows("SELECT * FROM details"))]));
});

test("a diff holds none: in a hunk that shows a key's end, in its header, after a rename, or on the page", async () => {
  const { box, project } = await withEnv();
  box.write("old.env", `${ENV}${"A=1\n".repeat(9)}`);
  box.write(".env.local", `${ENV}${"B=2\n".repeat(9)}`);
  box.sh("git add old.env .env.local; git commit -qm Env; git mv old.env notes.txt; echo C=3 >> .env.local");
  box.sh("sed -i.bak 1d notes.txt; rm notes.txt.bak; git add --all");
  box.write("keys.js", SOURCE.replace("after", "later"));
  const patch = redactPatch(redact, box.git("diff", "-U5", "-M", "HEAD"));
  expect(patch).toMatch(/^\+DB_HOST=\[redacted\]$.*^\+export const later = 1;$/ms);
  expectNoSecret(patch);

  const sheet = await diffSheet(project, { cwd: box.dir });
  expectNoSecret(JSON.stringify(await Promise.all(sheet.files.map(sheet.linesOf))));
});

test("a reader is told none, and may quote a line as it saw it", async () => {
  const calls = [
    { tool: "read", args: { path: ".env" } },
    { tool: "read", args: { path: "keys.js", offset: 2 } },
    { tool: "search", args: { pattern: "." } },
  ];
  const seen = finding({ path: "keys.js", line: 1, quote: 'const TOKEN = "[redacted]";', why: `It is ${TOKEN}.` });
  const { box, script, run } = await stage([...calls, submit(seen)], { files: { "keys.js": SOURCE } });
  box.write(".env", ENV);
  const outcome = await run({ task: `Review ${PASSWORD}.` });
  expect(outcome).toMatchObject({ findings: [{ path: "keys.js", line: 1 }] });
  expect(script.told).toContain(".env:2:DB_HOST=[redacted]");
  expectNoSecret(script.told + JSON.stringify(outcome));
});
