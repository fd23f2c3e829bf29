/** A monorepo of any size, made of copies of Belay's own sources. Each copy spells some of its names in its own way. */
import { execFileSync } from "node:child_process";
import { globSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { PACKAGE_ROOT } from "../src/system/package.ts";
import type { Stage } from "./stage.ts";

const COMMITS = 3_000;

function originals(): [path: string, text: string][] {
  return globSync("{src,test}/**/*.ts", { cwd: PACKAGE_ROOT })
    .sort()
    .map((path) => [path.replaceAll("\\", "/"), readFileSync(join(PACKAGE_ROOT, path), "utf8")]);
}

export function madeUpFiles(count: number): Record<string, string> {
  const all = originals();
  return Object.fromEntries(
    Array.from({ length: count }, (_, n) => {
      const [path, text] = all[n % all.length] ?? ["", ""];
      const copy = Math.floor(n / all.length);
      const mark = `Q${copy.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz".charAt(Number(digit)))}`;
      const own = text.replace(/\b[a-z]+[A-Z]\w{4,}/g, (name) => (name.length % 2 ? name + mark : name));
      return [`packages/p${copy}/${path}`, `// Package ${copy}\n${own}`];
    }),
  );
}

/** Each commit changes the mode of three neighbouring files, and takes its subject from the first one's comments. */
export function addHistory(stage: Stage): void {
  const files = stage.git("ls-files", "--stage").split("\n");
  const stream = Array.from({ length: COMMITS }, (_, n) => {
    const at = ((n >> 1) * 7_919) % (files.length - 2);
    const changed = files.slice(at, at + 3).map((line) => line.split(/\s/));
    const path = changed[0]?.[3] ?? "";
    const comment = /\/\*\* (.{20,70}?)[.\n]/.exec(readFileSync(join(stage.cwd, path), "utf8"))?.[1];
    const subject = `Fix ${basename(path, ".ts")}: ${comment ?? "handle the empty case"}`;
    return [
      "commit refs/heads/main",
      `committer Bench <bench@example.com> ${1_700_000_000 + n} +0000`,
      `data ${Buffer.byteLength(subject)}\n${subject}`,
      ...(n === 0 ? ["from refs/heads/main^0"] : []),
      ...changed.map(([, id, , file]) => `M ${n % 2 ? 100644 : 100755} ${id} ${file}`),
      "",
    ].join("\n");
  });
  execFileSync("git", ["fast-import", "--quiet"], { ...stage, input: stream.join("\n") });
}
