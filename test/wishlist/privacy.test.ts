import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { recordSightings } from "../../src/wishlist/collect.ts";
import { decide } from "../../src/wishlist/decide.ts";
import { gapKey, sanitise } from "../../src/wishlist/sanitise.ts";
import { stock } from "./stock.ts";

/** Each secret is built round a word that no other text here has. */
const core = fc.stringMatching(/^zq[a-z]{6}$/);
const tail = fc.stringMatching(/^[A-Za-z0-9]{16,40}$/);
const SHAPES: ((core: string, tail: string) => string)[] = [
  ...["sk-", "sk-ant-api03-", "ghp_", "github_pat_", "xoxb-", "glpat-", "AKIA", "npm_", "7"].map(
    (prefix) => (c: string, t: string) => prefix + c + t,
  ),
  (c, t) => `eyJ${t}.${c}.${t}`,
  (c) => `Authorization: Bearer ${c}`,
  (c) => `password = "two ${c}"`,
  (c) => `{"apiKey": "${c}"}`,
  (c) => `DB_PASSWORD=${c}`,
  (c) => `--token ${c}`,
  (c, t) => `-----BEGIN RSA PRIVATE KEY-----\n${t}\n${c}\n-----END RSA PRIVATE KEY-----`,
  (c, t) => `https://${c}.example/${t}?q=${c}`,
  (c) => `ｈｔｔｐｓ：／／${c}．example`,
  (c) => `www.${c}.example:8080`,
  (c) => `git@${c}:team`,
  (c) => `/home/${c}/notes`,
  (c) => `~/${c}`,
  (c) => `src/${c}`,
  (c) => `${c}.ts`,
  (c) => `C:\\Users\\Ann ${c}\\notes`,
  (c) => `/Users/ann/My Z${c} Files/notes`,
  (c) => `"/tmp/old ${c} notes"`,
  (c) => `C:\\Users\\Ann Z${c}`,
  (c) => `/home/ann/my ${c} project/notes`,
  (c) => `${c}[.]example`,
  (c) => `${c}。example`,
  (c) => `${c}.рф`,
  (c) => `the password ${c.slice(0, 6)}2`,
  (c) => `the token is ${c}X`,
  (c) => `Basic ${c}Xy`,
  (c) => `DATABASE_URL = ${c}`,
  (c, t) => `gh\u200bp_${c}${t}`,
];
const WRAPS = ["%", "(%)", "%,", "<%>", "[see](%)", "at\t%\r\n"];
const leak = fc
  .tuple(fc.constantFrom(...SHAPES), core, tail, fc.constantFrom(...WRAPS), fc.nat(70))
  .map(([shape, c, t, wrap, padding]) => `${"and ".repeat(padding)}${wrap.replace("%", () => shape(c, t))} failed`);

test("tokens, keys, URLs and paths never reach the wishlist", async () => {
  fc.assert(
    fc.property(leak, (text) => !sanitise(text, 1_000).includes("zq")),
    { seed: 9, numRuns: 3_000 },
  );
  const { project, folder } = await stock();
  const texts = fc.sample(leak, { seed: 9, numRuns: 300 });
  const events = await recordSightings(
    { ...project, root: "/home/zqshop" },
    texts.map((text, n) => ({
      report: { capability: `Reading ${text}`, scenario: text, limitation: text, workaround: text, impact: "minor" },
      session: "zqsession",
      task: `zq${n}`,
    })),
  );
  await decide(folder, "decline", [events[0]?.canonicalKey ?? "", ...texts.slice(0, 3)]);
  expect(events).toHaveLength(300);
  for (const name of readdirSync(folder)) expect(readFileSync(join(folder, name), "utf8")).not.toContain("zq");
});

test("plain words are kept, and keys are made as SpecPi makes them", () => {
  const plain =
    "Can't read and/or edit well-formed UTF-8 spreadsheets (e.g. 3 of them): it's too slow, on Node.js 20.1.";
  expect(sanitise(plain, 300)).toBe(plain);
  expect(["The missing tool for PDF files, PDF access", "读取表格", "[removed]"].map(gapKey)).toEqual([
    "pdf-file-access",
    "读取表格",
    "",
  ]);
});

test.each([
  "Cannot read .docx or `.xlsx` files",
  "JavaScript-rendered pages in Next.js or ASP.NET",
  "A 30-second wait for 3.5GB of PostgreSQL-compatible input/output",
  "The token limit is low, and the key problem is Basic authentication",
])("what a gap is about is kept: %s", (text) => {
  expect(sanitise(text, 300)).toBe(text);
});
