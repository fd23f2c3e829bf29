import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fromMarkdown } from "mdast-util-from-markdown";
import { Type } from "typebox";
import { expect, test } from "vitest";
import { keyRows } from "../scripts/reference/settings.ts";
import { referencePages } from "../scripts/write-reference.ts";
import { PACKAGE_ROOT } from "./support/environment.ts";

const read = (path) => readFileSync(join(PACKAGE_ROOT, path), "utf8");
const nodesOf = (node) => [node, ...(node.children ?? []).flatMap(nodesOf)];

/** The anchors that GitHub gives a page's headings. */
function anchorsOf(markdown) {
  const slugs = nodesOf(fromMarkdown(markdown))
    .filter(({ type }) => type === "heading")
    .map((heading) => nodesOf(heading).reduce((text, { value = "" }) => text + value, ""))
    .map((title) =>
      title
        .toLowerCase()
        .replace(/[^\p{L}\p{N}_ -]/gu, "")
        .replaceAll(" ", "-"),
    );
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
    return earlier > 0 ? `${slug}-${earlier}` : slug;
  });
}

function deadLinks(page, markdown = read(page)) {
  const urls = nodesOf(fromMarkdown(markdown)).flatMap(({ url }) => url ?? []);
  return urls.filter((url) => {
    if (URL.canParse(url)) return false;
    const [file, anchor] = url.split("#").map(decodeURIComponent);
    if (!file) return !anchorsOf(markdown).includes(anchor);
    const target = join(dirname(page), file);
    if (!existsSync(join(PACKAGE_ROOT, target))) return true;
    return Boolean(anchor) && target.endsWith(".md") && !anchorsOf(read(target)).includes(anchor);
  });
}

test("the reference pages match the code", async () => {
  for (const [path, text] of Object.entries(await referencePages())) {
    expect(read(path), `${path} is out of date: run \`npm run docs\``).toBe(text);
  }
});

test("the settings page reaches keys inside objects, lists and records", () => {
  const role = Type.Object({ model: Type.String({ description: "Which one." }) });
  const schema = Type.Object({ a: Type.Object({ b: Type.Optional(Type.Integer()), c: Type.Array(role) }) });
  expect(keyRows(schema, "", { a: { b: 0 } })).toEqual([
    ["`a.b`", "integer", "`0`", ""],
    ["`a.c`", "list of object", "required", ""],
    ["`a.c[].model`", "string", "required", "Which one."],
  ]);
  expect(keyRows(Type.Record(Type.String(), role), "roles")[0][0]).toBe("`roles.<name>.model`");
});

test("no relative link in the documentation is dead", () => {
  const pages = globSync(["*.md", "docs/**/*.md"], { cwd: PACKAGE_ROOT });
  expect(pages.length).toBeGreaterThan(1);
  expect(pages.flatMap((page) => deadLinks(page).map((url) => `${page}: ${url}`))).toEqual([]);
});

test("a link to a missing file or heading counts as dead", () => {
  const alive =
    "# A `b`, c\n[a](#a-b-c) [b](commands.md#exit-codes) [c](../LICENSE) [d](https://example.com) `[e](no)`";
  const dead = "[f](#gone) [g](commands.md#gone) ![h](gone.png)\n\n[i]: gone.md";
  expect(deadLinks("docs/page.md", `${alive} ${dead}`)).toEqual(["#gone", "commands.md#gone", "gone.png", "gone.md"]);
});
