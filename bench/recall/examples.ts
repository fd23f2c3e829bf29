/** From samples to examples, and from examples to the text of `weights.ts`. */
import type { Corpus } from "../../src/map/ranking/corpus.ts";
import { gather } from "../../src/map/ranking/gather.ts";
import type { Sample } from "./samples.ts";
import { type Example, train } from "./train.ts";

export type NamedExample = Example & { names: string[] };

/** A new or shallow repository has little history, so every third sample is asked again with only this many commits. */
const SHORT_HISTORIES = [0, 0, 3, 20];

export function examplesOf(corpus: Corpus, sample: Sample, index: number): NamedExample[] {
  const depth = index % 3 === 0 ? SHORT_HISTORIES[index % SHORT_HISTORIES.length] : undefined;
  const corpora = depth === undefined ? [corpus] : [corpus, forgetful(corpus, depth)];
  return corpora.flatMap((one) => exampleOf(one, sample) ?? []);
}

export function forgetful(corpus: Corpus, depth: number): Corpus {
  const { paths, commits } = corpus.timeline();
  return {
    ...corpus,
    timeline: () => ({ paths, commits: commits.slice(0, depth) }),
    subjectPostings: (field, term) =>
      corpus.subjectPostings(field, term).map((found) => ({ ...found, ids: found.ids.filter((age) => age < depth) })),
  };
}

/** Undefined when the model would not be asked, or the shortlist holds none of the files. */
function exampleOf(corpus: Corpus, sample: Sample): NamedExample | undefined {
  const { files, sources, features, matched } = gather(corpus, sample.task, [], "");
  const paths = files.slice(0, sources).map(({ path }) => path);
  const wanted = sample.wanted.map((path) => paths.indexOf(path)).filter((row) => row >= 0);
  if (!matched || wanted.length === 0) return undefined;
  const columns = Object.values(features);
  const rows = paths.map((_, row) => Float32Array.from(columns, (column) => column[row] ?? 0));
  return { names: Object.keys(features), rows, wanted, worth: 1 / sample.wanted.length };
}

export function weightsFile(examples: readonly NamedExample[], repositories: number): string {
  return `/** Written by \`node bench/recall/fit.ts\`, from ${examples.length} tasks in ${repositories} repositories. Fit again when a feature changes. */
import type { Weights } from "./model.ts";

export const WEIGHTS: Weights = ${JSON.stringify(train(examples[0]?.names ?? [], examples), undefined, 1).replace(/\s+(?=[-\d\]])/g, "")};
`;
}
