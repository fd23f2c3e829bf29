import { globSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { filesOf, playing, RUN } from "../runner/plans.ts";
import { BROKEN, commits, shop, status, twoSlices } from "../scenarios/shop.ts";
import { expectFit, hasChromium, openPage, urlIn } from "../support/browser.ts";
import { sandbox } from "../support/sandbox.ts";
import { HANG } from "../support/scripted-model.ts";
import { finish, note, plan, verify, write } from "../support/steps.ts";
import { RING, STARTS, teaPlan, teaShop } from "../trace/tea.ts";

const PATIENT = { timeout: 60_000 };
const HOSTILE = '<img src=x onerror="document.title=1"><!-- hidden --> [a](javascript:alert(1))';
const never = () => new Promise(() => {});
const planPath = (box) => globSync(".belay/work/*/PLAN.md", { cwd: box.dir })[0];

/** Nobody answers in the terminal, unless the test says so. */
async function converse(box, steps, answer = never) {
  const pi = await box.rpc(steps, { answer });
  const settled = pi.prompt("Time the tea");
  const pageAt = async (at) =>
    openPage(await vi.waitUntil(() => pi.notices.flatMap((text) => urlIn(text) ?? [])[at], PATIENT));
  return { pi, settled, pageAt };
}

describe.runIf(hasChromium)("a plan in the browser", () => {
  test("is shown as text, goes back with its comments, and shows what changed when it is amended", async () => {
    const box = await shop({ planReview: "browser" });
    const first = { ...twoSlices({ checks: ["test -f start.js"] }), constraints: [HOSTILE] };
    const { pi, settled, pageAt } = await converse(box, [
      plan(first),
      plan(first),
      plan(twoSlices({}, { files: ["ring.js", "bell.js"] })),
    ]);

    let page = await pageAt(0);
    await page.getByText("C2: It rings").click();
    await page.keyboard.type("Say how loudly");
    expect(await page.locator(".plan").innerText()).toContain(HOSTILE);
    expect([await page.locator(".graph rect").count(), await page.locator(".edge").count()]).toEqual([2, 1]);
    await expectFit(page, "plan");
    await page.getByRole("button", { name: "Send back" }).click();

    page = await pageAt(1);
    expect(pi.results[0]).toMatch(/rejected the plan.*On "C2: It rings": Say how loudly/s);
    await page.getByRole("button", { name: "Approve" }).click();

    page = await pageAt(2);
    await page.getByText("S2: adds file `bell.js`").waitFor();
    await expectFit(page, "amendment");
    await page.getByRole("button", { name: "Approve" }).click();
    await settled;
    expect(await status(box)).toMatchObject({ state: "working", work: { slice: "S1" } });
  });

  test("an approval holds only for the plan that was shown", async () => {
    const box = await shop({ planReview: "browser" });
    const { settled, pageAt } = await converse(box, [plan(twoSlices())]);
    const page = await pageAt(0);
    await page.getByText("It rings").waitFor();
    await page.route("**/api/plan*", never);
    box.write(planPath(box), box.read(planPath(box)).replace("`ring.js`", "`**`"));
    await page.getByRole("button", { name: "Approve" }).click();
    await page.getByText("has changed since this page showed it").waitFor();
    expect((await status(box)).state).toBe("waiting");

    await page.unrouteAll();
    await page.reload();
    await page.getByRole("button", { name: "Approve" }).click();
    await settled;
    expect((await status(box)).state).toBe("working");
  });

  test("a dozen slices fit, and a file that was broken and mended leaves no complaint", async () => {
    const box = await shop({ planReview: "browser" });
    const slices = Array.from({ length: 12 }, (_, at) => ({
      id: `S${at + 1}`,
      title: "Build another part of the timer",
      files: [`${at}.js`],
      criteria: ["C1", "C2"],
      checks: [`node ${at}.js`],
      dependsOn: at > 0 ? [`S${Math.ceil(at / 2)}`] : [],
    }));
    const terminal = Promise.withResolvers();
    const { settled, pageAt } = await converse(box, [plan({ ...twoSlices(), slices })], () => terminal.promise);
    const page = await pageAt(0);
    expect(await page.locator(".graph").evaluate((graph) => graph.scrollWidth - graph.clientWidth)).toBe(0);
    expect((await page.getByLabel("A comment on the whole plan").boundingBox()).y).toBeLessThan(400);
    await expectFit(page, "dozen");

    const text = box.read(planPath(box));
    box.write(planPath(box), "# Half typed");
    await page.getByText("has no `## Goal` heading").waitFor();
    box.write(planPath(box), text);
    await page.getByRole("alert").waitFor({ state: "hidden" });

    await page.evaluate("matchMedia = () => ({ matches: true }); close = () => { document.title = 'closed' }; 0");
    terminal.resolve("Accept");
    await settled;
    await vi.waitUntil(async () => (await page.title()) === "closed", PATIENT);
  });

  test("closing the tab is no answer, and the terminal still takes one", async () => {
    const box = await shop({ planReview: "browser" });
    const terminal = Promise.withResolvers();
    const { pi, settled, pageAt } = await converse(box, [plan(twoSlices())], () => terminal.promise);
    const page = await pageAt(0);
    await page.getByText("It rings").waitFor();
    await page.close();
    await vi.waitUntil(() => pi.notices.some((text) => text.includes("closed with no answer")), PATIENT);
    expect((await status(box)).state).toBe("waiting");
    terminal.resolve("Accept");
    await settled;
    expect((await status(box)).state).toBe("working");
  });
});

describe("a plan that is edited on disk while the terminal asks", () => {
  async function decide(change, ...answers) {
    const box = await shop();
    const edit = () => box.write(planPath(box), change(box.read(planPath(box))));
    const { pi, settled } = await converse(box, [plan(twoSlices())], ({ prefill }) => {
      if (pi.dialogs.length === 1) edit();
      return prefill ?? answers.shift();
    });
    await settled;
    return { box, pi };
  }
  const widen = (text) => text.replace("`ring.js`", "`gong.js`");

  test("is shown again before it is accepted", async () => {
    const { box, pi } = await decide(widen, "Accept", "Accept");
    expect(pi.dialogs[1].title).toMatch(/has changed since it was shown.*adds file `gong.js`/s);
    expect((await status(box)).state).toBe("working");
  });

  test("is what the editor opens", async () => {
    const { box } = await decide(widen, "Edit", "Accept");
    expect([box.read(planPath(box)).includes("gong.js"), (await status(box)).state]).toEqual([true, "working"]);
  });

  test("is not accepted while it is broken", async () => {
    const { box, pi } = await decide(() => "# Half typed", "Accept");
    expect(pi.results[0]).toMatch(/cannot be accepted.*## Goal/);
    expect(box.read(planPath(box))).toBe("# Half typed");
  });
});

const FORM = {
  tool: "belay_ask",
  args: {
    question: "How should the timer end?",
    preview: `## The bell\n\n| Tea | Minutes |\n|---|---|\n| Green | 2 |\n\n${HOSTILE}`,
    fields: [{ label: "Sound", options: ["Bell", "Gong"] }, { label: "Message" }],
  },
};

test.runIf(hasChromium)("a form with a preview is answered in the browser", async () => {
  const { pi, settled, pageAt } = await converse(await shop(), [FORM]);
  const page = await pageAt(0);
  await page.getByLabel("Gong").check();
  await page.getByLabel("Message").fill("Tea is ready");
  expect(await page.getByLabel("Preview").innerText()).toContain(HOSTILE);
  await expectFit(page, "form");
  await page.keyboard.press("Control+Enter");
  await settled;
  expect(pi.results[0]).toContain("- Sound: Gong\n- Message: Tea is ready");
});

test("the same form is answered in the terminal, and with nobody there it waits", async () => {
  const box = await shop();
  const { pi, settled } = await converse(box, [FORM], ({ options }) => (options ? "Bell" : "Done"));
  await settled;
  expect([pi.dialogs[0].title, pi.results[0]]).toEqual([
    expect.stringContaining("| Green | 2 |"),
    expect.stringContaining("- Sound: Bell\n- Message: Done"),
  ]);
  expect(await box.agent([FORM])).toMatchObject({ code: 3, stderr: expect.stringContaining("- Sound (Bell / Gong)") });
});

test.runIf(hasChromium)("the live view follows the work, and ends when its page is closed", async () => {
  const box = await teaShop();
  const server = box.startBelay(["view", "--no-open"]);
  const page = await openPage(
    await new Promise((resolve) => server.child.stdout.once("data", (text) => resolve(urlIn(String(text))))),
  );
  await page.getByText("No work is open").waitFor();

  const priced = (reply, dollars) => ({ reply, dollars });
  const gate = Promise.withResolvers();
  const steps = [priced(plan(teaPlan()), 0.25), ...STARTS.map((step) => priced(step, 1)), priced(finish("Start"), 0)];
  const second = [note("DECISION", "A bell, not a gong"), RING, write("sum.js", BROKEN), verify(), () => gate.promise];
  const agent = box.start([...steps, ...second, finish("Ring")], { args: ["--auto", "--model", "scripted/second"] });
  await page.locator(".excerpt").waitFor();
  const text = await page.locator("main").innerText();
  expect(text).toMatch(
    /failed\s+test.*proven\s+C1 It starts.*uncovered\s+C2.*A bell, not a gong.*Planning.*\$0\.25.*S1.*\$2\.00/s,
  );
  await expectFit(page, "work");

  gate.resolve({ tool: "bash", args: { command: "git checkout sum.js" } });
  await agent.done;
  await page.getByText("S2 · proven").waitFor();
  await page.close();
  expect([(await server.done).code, commits(box)]).toEqual([0, 2]);
});

test.runIf(hasChromium)("the live view shows what a run's worktrees hold", async () => {
  const box = await sandbox({ files: filesOf([{ checks: ["grep good S1.txt"] }, {}]) });
  box.script(playing((id) => (id === "S1" ? [write("S1.txt", "poor\n"), verify(), HANG] : [HANG])));
  box.startBelay([...RUN, "--workers", "2"]);
  const server = box.startBelay(["view", "--no-open"]);
  const page = await openPage(
    await new Promise((resolve) => server.child.stdout.once("data", (text) => resolve(urlIn(String(text))))),
  );
  await page.getByText("Has failed at least once: grep good S1.txt").waitFor(PATIENT);
  await page.getByText("S2 · begun").waitFor();
  expect(await page.locator("main").innerText()).toContain("Edited: S1.txt");
  await expectFit(page, "run");
});
