/** The Chromium on the PATH, for the slow tests. Screenshots are kept where BELAY_SCREENSHOTS names a folder. */

import { join } from "node:path";
import { type Browser, chromium, type Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import which from "which";
import { afterFile } from "./file-end.ts";
import { available } from "./programs.ts";

const executablePath = ["chromium", "chromium-browser", "google-chrome"].flatMap(
  (name) => which.sync(name, { nothrow: true }) ?? [],
)[0];
export const hasChromium = available("Chromium", executablePath !== undefined);

let browser: Promise<Browser> | undefined;

async function launch(): Promise<Browser> {
  const launched = await chromium.launch({
    executablePath,
    args: ["--disable-gpu", "--disable-quic", "--no-first-run"],
  });
  afterFile(() => {
    browser = undefined;
    return launched.close();
  });
  return launched;
}

/** The test fails if the page throws, breaks its content policy, or asks anything of another origin. */
export async function openPage(url: string): Promise<Page> {
  browser ??= launch();
  const context = await (await browser).newContext({ viewport: { width: 1200, height: 800 } });
  const page = await context.newPage();
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(new URL(url).origin) || faults.push(request.url()));
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  page.setDefaultTimeout(30_000);
  await page.goto(url);
  return page;
}

/** In light, in dark and at a phone's width, the page never scrolls sideways. */
export async function expectFit(page: Page, name: string): Promise<void> {
  for (const [colorScheme, width] of [
    ["dark", 1200],
    ["light", 400],
    ["light", 1200],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    expect(await page.evaluate("document.documentElement.scrollWidth"), `${name} at ${width}`).toBeLessThanOrEqual(
      width,
    );
    const folder = process.env.BELAY_SCREENSHOTS;
    if (folder) await page.screenshot({ path: join(folder, `${name}-${colorScheme}-${width}.png`) });
  }
}

export const urlIn = (text: string): string | undefined => /http:\/\/127\.0\.0\.1:\d+\/\S+/.exec(text)?.[0];
