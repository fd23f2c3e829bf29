import { posix } from "node:path";
import { digest } from "../../system/digest.ts";
import { type Flag, raise } from "./flag.ts";
import { isWithin, type Reach, type Watch } from "./reach.ts";
import type { Content } from "./recorded.ts";
import { configViews, isToolConfig } from "./tool-config.ts";
import { canonical, whole } from "./views.ts";

const CI_FILE =
  /(?:^|\/)(?:\.(?:github|gitea|forgejo)\/(?:workflows|actions)\/.{1,200}\.ya?ml|\.(?:circleci|buildkite|woodpecker|gitlab\/ci)\/.{1,200}\.ya?ml|(?:\.gitlab-ci|\.travis|\.drone|\.woodpecker|\.cirrus|\.?appveyor|azure-pipelines|bitbucket-pipelines)\.ya?ml|Jenkinsfile)$/;
const GIT_HOOK =
  /(?:^|\/)(?:\.(?:husky|githooks)\/[^/.]+|\.pre-commit-config\.ya?ml|\.?lefthook\.(?:ya?ml|toml|json))$/;
const SAMPLE = /(?:^|\/)(?:fixtures?|__fixtures__|testdata|templates?)\//;
const PRODUCT = /(?:^|\/)(?:src|lib|app|dist)\//;
const SCRIPT_OR_CONFIG = /\.(?:[cm]?[jt]sx?|py|sh|bash|rb|pl|ps1|mk|jsonc?|ya?ml|toml|ini|cfg)$|(?:^|\/)[^./]+$/;

export const isCiFile = (path: string): boolean => CI_FILE.test(path) && !SAMPLE.test(path);

/** A check that runs the product, as in `node src/cli.js --help`, tests that code rather than consists of it. */
export function isProduct(path: string): boolean {
  return PRODUCT.test(path) && !/\.(?:ba)?sh$|(?:^|\/)(?:scripts|tools)\//.test(path);
}

/** Whether it is worth finding out what the checks call. */
export function mayAffectChecks(path: string): boolean {
  if (isToolConfig(path) || /akefile|\.config\./.test(path)) return true;
  return SCRIPT_OR_CONFIG.test(path) && !isProduct(path);
}

/** What counts in a changed file, given what the checks reach. Scripts that they run are decided apart. */
export function watchesOn(path: string, reached: Reach): Watch[] {
  const watches = reached.watches.filter((watch) => watch.path === path);
  if (SAMPLE.test(path)) return watches;
  if (GIT_HOOK.test(path)) watches.push({ path, what: "a git hook", view: whole(path) });
  if (!isToolConfig(path)) return watches;
  const folder = posix.dirname(path).replace(/(?:^|\/)\.(?:cargo|mvn|config)$/, "") || ".";
  const readers = reached.tools.filter(
    ({ cwd, recursive }) => isWithin(folder, cwd) || (recursive && isWithin(cwd, folder)),
  );
  for (const name of new Set(readers.map((tool) => tool.name))) {
    watches.push(...configViews(name, path).map((view) => ({ path, what: `the configuration of ${name}`, view })));
  }
  return watches;
}

/** One flag for a file, however many of its watched parts moved. */
export function checkFlag(path: string, watches: readonly Watch[], before: Content, after: Content): Flag | undefined {
  const see = (watch: Watch, content: Content): unknown =>
    typeof content === "string" ? (canonical(watch.view(content)) ?? null) : null;
  const moved = watches
    .map((watch) => ({ what: watch.what, old: digest(see(watch, before)), next: digest(see(watch, after)) }))
    .filter(({ old, next }) => old !== next || before === null || after === null);
  if (moved.length === 0) return undefined;
  const verb = before === undefined ? "was added" : after === undefined ? "was deleted" : "changed";
  const subjects = [...new Set(moved.map(({ what }) => what))];
  const detail = `${subjects.slice(0, 2).join(" and ")}${subjects.length > 2 ? " and more" : ""} ${verb}`;
  return raise("checks-changed", path, detail, [...new Set(moved.map(({ old, next }) => old + next))].sort());
}
