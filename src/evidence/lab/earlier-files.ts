/** Puts files of a checkout back as they were before the change. */

import { withSyntaxTree } from "../../map/languages/parse.ts";
import { isTestFile } from "../../proof/file-kinds.ts";
import { readBlobs } from "../../proof/snapshot/blobs.ts";
import { readTexts } from "../../proof/snapshot/texts.ts";
import { diffTrees, privateStore } from "../../proof/snapshot/trees.ts";
import type { Change } from "../change.ts";
import type { Edits } from "./trials.ts";

/** Links and submodules stay as they are, so that no write can lead out of the checkout. */
export async function earlierFiles(
  { project, from, to, files }: Change,
  wanted: (path: string) => boolean,
): Promise<Edits> {
  const isFile = (entry: string): boolean => /^(?:100|000)/.test(entry);
  const plain = new Set(files.flatMap(({ path, entry }) => (isFile(entry) && !path.startsWith("../") ? path : [])));
  const back = (await diffTrees(project, to, from)).filter(
    ({ path, entry }) => plain.has(path) && isFile(entry) && wanted(path),
  );
  const kept = back.filter(({ kind }) => kind !== "deleted");
  const blobs = await readBlobs(
    privateStore(project),
    kept.map(({ entry }) => entry.slice(7)),
  );
  const edits = new Map<string, string | Buffer | null>(back.map(({ path }) => [path, null]));
  for (const [at, { path }] of kept.entries()) edits.set(path, blobs[at] ?? null);

  // Rust keeps tests in the file of their code, and they are to stay as they are now.
  const inline = kept.map(({ path }) => path).filter((path) => path.endsWith(".rs") && !isTestFile(path));
  for (const [path, text] of await readTexts(project, to, inline))
    edits.set(path, `${(await partsOfRust(String(edits.get(path)))).code}\n${(await partsOfRust(text)).tests}`);
  return edits;
}

async function partsOfRust(text: string): Promise<{ code: string; tests: string }> {
  const parts = await withSyntaxTree("rust", text, ({ namedChildren: items }) => {
    const marks = items.map((item) => item.type === "attribute_item" && /^#\[(?:cfg\(test\)|test)\]/.test(item.text));
    const isTest = (at: number): boolean => !!marks[at] || (items[at - 1]?.type === "attribute_item" && isTest(at - 1));
    const those = (tests: boolean): string =>
      items.flatMap((item, at) => (isTest(at) === tests ? item.text : [])).join("\n");
    return { code: those(false), tests: those(true) };
  });
  return parts ?? { code: text, tests: "" };
}
