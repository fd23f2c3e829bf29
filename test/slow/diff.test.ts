import { once } from "node:events";
import type { Page } from "playwright-core";
import { describe, expect, test } from "vitest";
import { commit } from "../review/stage.ts";
import { good, SUM, shop } from "../scenarios/shop.ts";
import { expectFit, hasChromium, openPage, urlIn } from "../support/browser.ts";
import { type Sandbox, sandbox } from "../support/sandbox.ts";
import { child } from "../support/scripted-model.ts";
import { finish, submit, write } from "../support/steps.ts";

const BEFORE = `import type { Shelf } from "./shelf.ts";

/** Lends packets of seed, and returns the day that they are due. */
export function lend(shelf: Shelf, seed: string, count: number): Date {
  const stock = shelf.get(seed) ?? 0;
  if (count > stock) throw new Error(\`Only \${stock} packets left\`);
  shelf.set(seed, stock - count);
  return addDays(new Date(), 90);
}

function addDays(day: Date, days: number): Date {
  const later = new Date(day);
  later.setDate(later.getDate() + days);
  return later;
}

export const isLate = (due: Date): boolean => due < new Date();
`;
const AFTER = BEFORE.replace("count: number)", "count: number, days = 90)")
  .replace("count > stock", "count >= stock")
  .replace("Date(), 90", "Date(), days");

async function serve(box: Sandbox, ...args: string[]) {
  const { child, done } = box.startBelay(["diff", "--no-open", ...args]);
  const [printed] = await once(args.includes("--json") ? child.stderr : child.stdout, "data");
  return { page: await openPage(urlIn(printed) ?? printed), done };
}

const number = (page: Page, path: string, side: string, line: number) =>
  page.getByRole("region", { name: path, exact: true }).locator(`.number.${side}[data-n="${line}"]`);

async function say(page: Page, text: string) {
  await page.keyboard.type(text);
  await page.keyboard.press("Control+Enter");
}

async function press(page: Page, ...keys: string[]) {
  for (const key of keys) await page.keyboard.press(key);
}

async function fits(page: Page, name: string) {
  await expectFit(page, name);
  await page.setViewportSize({ width: 400, height: 800 });
  await expect.poll(() => page.locator("main").evaluate((main) => main.scrollWidth - main.clientWidth)).toBe(0);
  await page.setViewportSize({ width: 1200, height: 800 });
}

describe.skipIf(!hasChromium)("belay diff", () => {
  test("shows proof and findings beside the lines, and returns comments made with the mouse", async () => {
    const checks = [{ name: "test", run: "node --test" }];
    const box = await shop(
      { checks },
      { "src/loans/lend.ts": BEFORE, "docs/loans.md": "# Loans\n\nA loan lasts 90 days.\n" },
    );
    // Under --auto, a first change confirms the checks.
    await box.agent([good, finish()]);
    box.write("src/loans/lend.ts", AFTER);
    box.write("src/loans/seasons.ts", "export const LOAN_DAYS = { annual: 90, biennial: 540 };\n");
    box.write("docs/loans.md", "# Loans\n\nA loan lasts 90 days, unless the desk sets another length.\n");
    const finding = {
      ...{ path: "src/loans/lend.ts", line: 6, severity: "high", quote: "if (count >= stock)" },
      title: "The last packet can never be lent",
      why: "With one packet left, a request for one is refused.",
      fix: "Compare with >, as before.",
    };
    box.script([child([submit(finding)], { told: "module loans" }), child([submit()], { told: "module docs" })]);
    expect(await box.belay(["review", "uncommitted"])).toMatchObject({
      code: 1,
      stdout: expect.stringContaining(finding.title),
    });
    expect(await box.belay(["verify"])).toMatchObject({ code: 0 });

    const { page, done } = await serve(box, "--json");
    const lend = (side: string, line: number) => number(page, "src/loans/lend.ts", side, line);
    await page.locator(".added mark", { hasText: "days = 90" }).waitFor();
    await page.locator(".s-keyword", { hasText: "throw" }).first().waitFor();
    expect(await page.locator(".summary").innerText()).toMatch(/Proof\s+exact.*Check test\s+passed/s);
    expect(await page.locator(".row", { hasText: finding.title }).innerText()).toContain("count >= stock");

    await page.getByRole("region", { name: "docs/loans.md" }).getByLabel("Viewed").check();
    await lend("new", 8).click();
    await say(page, "Refuse a length below one day, and add a test for it.");
    await press(page, "Escape");
    await page.mouse.move(0, 0);
    await fits(page, "diff");

    await page.getByRole("button", { name: "Split" }).click();
    await lend("old", 4).dragTo(lend("old", 6));
    await say(page, "Wrong");
    await page.locator(".comment", { hasText: "Wrong" }).getByRole("button", { name: "Edit" }).click();
    await page.getByLabel("Comment on old lines 4–6").fill("This was right");
    await lend("new", 1).click();
    await say(page, "Never mind");
    await page.locator(".comment", { hasText: "Never mind" }).getByRole("button", { name: "Remove" }).click();
    await page.reload();
    await page.locator(".split .comment", { hasText: "This was right" }).waitFor();
    await page.getByText("1 of 3 files viewed").waitFor();
    await fits(page, "diff-split");

    await page.getByRole("button", { name: "Show 6 unchanged lines" }).click();
    await lend("new", 16).click();
    await lend("new", 17).click({ modifiers: ["Shift"] });
    await say(page, "Unused");
    await page.getByRole("button", { name: "Finish review (3)" }).click();
    await page.getByLabel("A comment on the whole change").fill("Nearly there");
    await expectFit(page, "diff-finish");
    await page.getByRole("button", { name: "Send 4 comments" }).click();
    const { code, stdout } = await done;
    const { path } = finding;
    expect([code, JSON.parse(stdout)]).toMatchObject([
      0,
      {
        answered: true,
        note: "Nearly there",
        comments: [
          {
            path,
            side: "old",
            line: 4,
            endLine: 6,
            quote: BEFORE.split("\n").slice(3, 6).join("\n"),
            text: "This was right",
          },
          { path, side: "new", line: 8, endLine: 8, quote: "  return addDays(new Date(), days);" },
          { path, side: "new", line: 16, endLine: 17, text: "Unused" },
        ],
      },
    ]);
  });

  test("a whole review by keyboard lands in Pi's editor", async () => {
    const box = await sandbox({ files: { "a.ts": BEFORE, "b.ts": "one\n" } });
    box.write("a.ts", AFTER);
    box.write("b.ts", "two\n");
    const pi = await box.rpc();
    await pi.send({ type: "prompt", message: "/diff-review --no-open" });
    const shown = () => pi.notices.join("\n");
    await expect.poll(() => urlIn(shown()), { timeout: 30_000 }).toBeDefined();
    const page = await openPage(urlIn(shown()) ?? "");
    await number(page, "b.ts", "new", 1).waitFor();
    await press(page, "?");
    await page.getByText("Next or previous change").waitFor();
    await expectFit(page, "diff-keys");
    await press(page, "Escape", "n", "j", "J", "J", "c");
    await say(page, "Too long");
    await press(page, ".", "e");
    await say(page, " by far");
    await press(page, "v", "s", "n", "h", "c");
    await say(page, "Keep this");
    await press(page, "f", "Control+Enter");
    const drafted = () => pi.events.find(({ method }) => method === "set_editor_text")?.text;
    await expect
      .poll(drafted, { timeout: 30_000 })
      .toMatch(/1\. a\.ts:4-6 \(new side\)\n```\nexport.*\nToo long by far\n/s);
    expect(drafted()).toContain("2. b.ts:1 (old side: the file before the change)\n```\none\n```\nKeep this");
    expect(pi.requests).toEqual([]);
  });

  test("names and code are text, odd files read plainly, and closing the tab is no answer", async () => {
    const box = await sandbox({ files: { "old.ts": BEFORE, "dos.txt": "a\r\n", "run.sh": "true\n" } });
    const markup = '<img src=x onerror="document.title=1">';
    box.write(`${markup}.html`, `${markup}</code><script>document.title=1</script>\u202e\n${"long".repeat(200)}\n`);
    box.write("logo.png", "\0\u0001");
    box.write("dump.txt", "line\n".repeat(300_000));
    box.write("empty.txt", "");
    box.write("dos.txt", "a\n");
    box.write("package-lock.json", '{ "lockfileVersion": 3 }\n');
    box.sh("mv old.ts new.ts; chmod +x run.sh");
    const { page, done } = await serve(box);
    await page.locator(".s-name", { hasText: "img" }).waitFor();
    await page.getByText("Line endings changed from CRLF to LF.").waitFor();
    const text = await page.locator("main").innerText();
    for (const words of [
      `${markup}.html`,
      "</script>\uFFFD",
      "A binary file",
      "Over 1 MB",
      "An empty file",
      "old.ts → new.ts",
      "100755",
    ])
      expect(text).toContain(words);
    expect(await page.locator("body img, body script").count()).toBe(0);
    await fits(page, "diff-odd");
    await page.getByRole("button", { name: "Show 1 changed line" }).click();
    await page.getByText("lockfileVersion").waitFor();
    await press(page, "/", "l", "o", "g", "o", "Enter", "c");
    expect(await page.locator(".file:visible").count()).toBe(1);
    await say(page, "Never sent");
    await page.close();
    expect(await done).toMatchObject({
      code: 3,
      stdout: expect.stringMatching(/^http\S+\nThe review ended with no answer\..*\n$/),
    });
  });

  test("an empty diff says so, and a long one keeps its place and takes a comment on its last line", async () => {
    const box = await sandbox();
    await (await serve(box)).page.getByText("There are no changes in the uncommitted work.").waitFor();
    const long = (word: string) => Array.from({ length: 2_500 }, (_, n) => `${word} n${n + 1} = ${n};\n`).join("");
    commit(box, "Count", { "long.js": long("let") });
    box.write("long.js", long("const"));
    const { page, done } = await serve(box);
    await number(page, "long.js", "new", 1_200).click();
    await press(page, "Escape", "s");
    await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))));
    const top = (await number(page, "long.js", "new", 1_200).boundingBox())?.y;
    expect([top > 0, top < 800], "the chosen line is still in sight").toEqual([true, true]);
    await number(page, "long.js", "new", 2_500).click();
    await say(page, "The end");
    await press(page, "f", "Control+Enter");
    expect((await done).stdout).toContain("1. long.js:2500 (new side)\n```\nconst n2500 = 2499;\n```\nThe end");
  });
});

test.runIf(hasChromium)("a line that no test ran is marked", async () => {
  const box = await shop({ evidence: { coverage: "report" } });
  await box.agent([write("sum.js", `${SUM}exports.half = (a) => {\n  return a / 2;\n};\n`), "Done."]);
  const { page } = await serve(box);
  await expect
    .poll(() => page.locator(".aside.note").allInnerTexts())
    .toEqual([expect.stringMatching(/^coverage\s+this line never ran\s+Add/)]);
  await page.getByText("0 of 1 changed line ran").waitFor();
});
