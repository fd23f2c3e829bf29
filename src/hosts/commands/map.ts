import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { withFreshIndex } from "../../map/access.ts";
import { renderSurvey } from "../../map/render.ts";
import { DEFAULT_LIMIT, MAX_LIMIT, survey } from "../../map/survey.ts";
import { relativePosix } from "../../system/project.ts";
import { type Answer, type Console, countOption, type Invocation } from "./console.ts";

const JSON_SYMBOLS = 50;

export async function map({ words, options }: Invocation, io: Console): Promise<Answer> {
  const limit = countOption("--limit", options.limit, DEFAULT_LIMIT);
  const project = await io.project();
  const cwd = realpathSync.native(io.cwd);
  const paths = (options.path ?? []).map((path) => relativePosix(project.root, resolve(cwd, path)));
  const request = { task: words.join(" "), paths, limit: Math.min(limit, MAX_LIMIT) };
  const found = await withFreshIndex(project, io.actor, (db) => survey(project, db, request));
  if (limit > MAX_LIMIT && found.files.length === MAX_LIMIT)
    found.notes.push(`A map lists ${MAX_LIMIT} files at most.`);

  const files = found.files.map(({ path, score, definitions, tests, links }) => {
    const main = links ? definitions : definitions.slice(0, JSON_SYMBOLS);
    return { path, score, symbols: [...new Set(main.map(({ name }) => name))], tests, definitions: main, ...links };
  });
  return { code: 0, text: renderSurvey(found, Number.POSITIVE_INFINITY).text, json: { ...found, files } };
}
