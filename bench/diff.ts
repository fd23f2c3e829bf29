/** A 5,000-line diff in Chromium, as one file and as fifty. Takes the rounds. */
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Browser, chromium } from "playwright-core";
import which from "which";
import { startProcess } from "../test/support/processes.ts";
import { type Figure, figure, median, repeats, under } from "./figures.ts";
import { BELAY, onStage, type Stage } from "./stage.ts";

/** Each is removed and added again with one word changed. */
const LINES = 2_500;

export async function measure(args: readonly string[]): Promise<Figure[]> {
  const [executablePath] = ["chromium", "chromium-browser", "google-chrome"].flatMap(
    (name) => which.sync(name, { nothrow: true }) ?? [],
  );
  if (!executablePath) return [{ name: "A 5,000-line diff", measured: "skipped: no Chromium on the PATH" }];
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
  try {
    const rounds = repeats(args, 5);
    return [...(await ofFiles(browser, 1, rounds)), ...(await ofFiles(browser, 50, rounds))];
  } finally {
    await browser.close();
  }
}

function ofFiles(browser: Browser, count: number, rounds: number): Promise<Figure[]> {
  const paths = Array.from({ length: count }, (_, n) => `part${n}.ts`);
  const source = (call: string): string =>
    Array.from({ length: LINES / count }, (_, n) => `export const item${n} = ${call}("shelf", ${n});\n`).join("");
  return onStage(Object.fromEntries(paths.map((path) => [path, source("lend")])), async (stage) => {
    for (const path of paths) writeFileSync(join(stage.cwd, path), source("borrow"));
    const runs: number[][] = [];
    for (let round = 0; round < rounds; round++) runs.push(await visit(browser, stage));
    const middle = (at: number): number => median(runs.map((run) => run[at] ?? Number.NaN));
    const name = count === 1 ? "5,000 lines in one file" : `5,000 lines in ${count} files`;
    return [
      figure(`${name}: from the command to its URL`, middle(0), "ms"),
      under(`${name}: from opening the URL to an open comment box`, middle(1), 1_000, "ms"),
      figure(`${name}: from opening the URL to colours`, middle(2), "ms"),
    ];
  });
}

async function visit(browser: Browser, { cwd, env }: Stage): Promise<number[]> {
  const page = await browser.newPage({ viewport: { width: 1200, height: 800 } });
  const started = performance.now();
  const { child, done } = startProcess(process.execPath, [...BELAY, "diff", "--no-open"], { cwd, env });
  try {
    const ended = done.then(({ stderr }) => [`belay diff ended: ${stderr}`]);
    const [url] = await Promise.race([once(child.stdout, "data"), ended]);
    const opened = performance.now();
    await page.goto(url.trim(), { waitUntil: "commit" });
    // Playwright's own selectors would walk every row, and be measured too.
    const until = (selector: string) => page.waitForFunction((one) => !!document.querySelector(one), selector);
    await until(".cell");
    await page.keyboard.type("jc");
    await until(".row textarea");
    const usable = performance.now();
    await until(".cell mark");
    return [opened - started, usable - opened, performance.now() - opened];
  } finally {
    await page.close();
    child.kill();
    await done;
  }
}
