import { posix } from "node:path";
import { examine } from "../../src/audit/examine.ts";
import { languageOf } from "../../src/map/languages/names.ts";
import { outlineOf } from "../../src/map/languages/parse.ts";
import { isTestFile } from "../../src/proof/file-kinds.ts";

/** The findings of one kind, as `path:line symbol`, with the real parsers and no repository. */
export async function found(kind: string, texts: Record<string, string>): Promise<string[]> {
  const files = new Map();
  for (const [path, text] of Object.entries(texts)) {
    const language = languageOf(path);
    const outline = language ? await outlineOf(language, text) : { symbols: [], imports: [] };
    files.set(path, { ...outline, path, language, kind: "text", judged: !!language && !isTestFile(path) });
  }
  const findings = await examine(files, (path) => texts[path], {});
  return findings
    .filter((one) => one.kind === kind)
    .map(({ path, line, symbol = "" }) => `${posix.basename(path)}:${line} ${symbol}`.trim());
}

export const total = (name: string, list = "items", sum = "sum"): string => `export function ${name}(${list}) {
  let ${sum} = 0;
  for (const one of ${list}) {
    if (one.price > 0) {
      ${sum} += one.price * one.count;
    }
  }
  const tax = ${sum} * 0.2;
  return Math.round(${sum} + tax);
}
`;
