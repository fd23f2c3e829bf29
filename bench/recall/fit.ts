/** `node bench/recall/fit.ts <repository>...` rewrites the ranking's weights. Measure recall on other repositories. */
import { writeFileSync } from "node:fs";
import { corpusOf } from "../../src/map/corpus.ts";
import { examplesOf, type NamedExample, weightsFile } from "./examples.ts";
import { replay } from "./replay.ts";

const COMMITS = 200;

const repositories = process.argv.slice(2);
if (repositories.length === 0) {
  console.error("Usage: node bench/recall/fit.ts <repository>...");
  process.exit(2);
}
const examples: NamedExample[] = [];
for (const repository of repositories) {
  let asked = 0;
  const found = await replay(repository, COMMITS, (sample, db) => examplesOf(corpusOf(db), sample, asked++));
  examples.push(...found.flat());
  console.log(`${repository}: ${found.length} commits`);
}
writeFileSync(new URL("../../src/map/ranking/weights.ts", import.meta.url), weightsFile(examples, repositories.length));
console.log("Wrote src/map/ranking/weights.ts. Run `npm run format`.");
