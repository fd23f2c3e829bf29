import { describe, expect, test, vi } from "vitest";
import { child, HANG } from "../support/scripted-model.ts";
import { toolNames } from "../support/transcript.ts";
import { finding, stage, submit } from "./stage.ts";

const LS = { tool: "ls" };
const ASK = { tool: "ask", args: { question: "Which currency?" } };
const INVENTED = finding({ title: "Invented", quote: "eval(input)", line: 1 });

describe("submitting", () => {
  test.each(["explorer", "planner", "plan-reviewer", "verifier"])("no findings completes the %s", async (role) => {
    const { run, script } = await stage([submit()]);
    expect(await run({ role })).toEqual({
      ended: "completed",
      model: "scripted/scripted",
      report: /explorer|planner/.test(role) ? "Looked." : "",
      findings: [],
      dropped: [],
    });
    expect(script.requests.map(toolNames)).toEqual([["read", "ls", "search", "belay_map", "submit"]]);
  });

  test.each([
    ["a wrong line", { line: 40 }, {}],
    ["a line as text", { line: "3-4" }, {}],
    ["other spacing", { quote: "sum+=  item.price;" }, {}],
    ["a capital severity", { severity: "High" }, {}],
    ["a path from a diff", { path: "b/src/cart.js" }, {}],
    ["no fix", { fix: undefined }, { fix: "" }],
  ])("%s is mended", async (_name, slip, mended) => {
    const { run } = await stage([submit(finding(slip))]);
    expect(await run()).toMatchObject({
      findings: [{ path: "src/cart.js", line: 3, severity: "high", ...mended }],
      dropped: [],
    });
  });

  test("a bad citation is sent back once and then dropped, and what held the first time is kept", async () => {
    const { run, script } = await stage([submit(finding(), INVENTED), submit(INVENTED)]);
    expect(await run()).toMatchObject({ findings: [finding()], dropped: [expect.stringContaining("Invented")] });
    expect(script.results).toEqual([expect.stringContaining("the quote is not in src/cart.js")]);
  });

  test.each([
    ["keeps the findings that held", [finding(), INVENTED], { ended: "completed", findings: [finding()] }],
    ["is no clean review when none held", [INVENTED], { ended: "failed" }],
    ["is no clean review when only a slight one held", [finding({ severity: "low" }), INVENTED], { ended: "failed" }],
  ])("a run that breaks off after being sent back %s", async (_name, findings, expected) => {
    const { run } = await stage([submit(...findings), { status: 400 }]);
    expect(await run()).toMatchObject(expected);
  });

  test("a document can be cited, and only a plan as a whole needs no path", async () => {
    const both = submit(finding({ path: "gone.js", line: 1 }), finding({ path: "", quote: "", title: "No tests" }));
    const documents = new Map([["gone.js", "\nsum += item.price;"]]);
    const { run } = await stage([both, both, both]);
    expect(await run({ role: "plan-reviewer", documents })).toMatchObject({
      findings: [{ path: "" }, { path: "gone.js", line: 2 }],
    });
    expect(await run({ documents })).toMatchObject({
      findings: [{ path: "gone.js" }],
      dropped: [expect.stringContaining("names no file")],
    });
  });

  test("the planner's own fields become its report", async () => {
    const { run } = await stage([
      {
        tool: "submit",
        args: { findings: [], plan: "1. Multiply", edgeCases: "Zero", summary: "Easy.", missingContext: null },
      },
    ]);
    expect(await run({ role: "planner" })).toMatchObject({
      report: "Easy.\n\nEdge cases:\n- Zero\n\nDraft plan:\n1. Multiply",
    });
  });

  test.each([[{}], [{ findings: null }], [{ findings: "none" }], [{ findings: [finding({ severity: "awful" })] }]])(
    "nonsense such as %j never completes",
    async (args) => {
      const { run, script } = await stage(Array(9).fill({ tool: "submit", args }));
      expect(await run()).toEqual({ ended: "failed", reason: expect.stringContaining("does not fit") });
      expect(script.requests).toHaveLength(3);
    },
  );

  test.each(["explorer", "planner"])("an empty submission does not complete the %s", async (role) => {
    const { run } = await stage(Array(3).fill({ tool: "submit", args: { findings: [], summary: "" } }));
    expect(await run({ role })).toMatchObject({ ended: "failed" });
  });

  test("one that only talks is reminded once", async () => {
    const { run, script } = await stage(["Looks fine.", "Really."]);
    expect(await run()).toEqual({ ended: "failed", reason: "scripted/scripted never submitted. It said: Really." });
    expect(script.told).toContain("You have not called submit");
  });
});

describe("limits and fallbacks", () => {
  test("the last turn is announced, and none follows", async () => {
    const { run, script } = await stage([LS, LS, LS, submit()]);
    const ended = await run({ settings: { maxTurns: 3, fallback: ["scripted/second"] } });
    expect(ended).toEqual({ ended: "failed", reason: expect.stringContaining("3 turns") });
    expect(script.requests.map((request) => JSON.stringify(request).includes("last turn"))).toEqual([
      false,
      false,
      true,
    ]);
  });

  test("cost ends a run, and is counted though the run failed", async () => {
    const { run, dollars } = await stage(Array(5).fill({ dollars: 0.6, reply: LS }));
    expect(await run({ settings: { model: "scripted/second" } })).toEqual({
      ended: "failed",
      reason: expect.stringContaining("cost $1.20"),
    });
    expect(dollars()).toBeCloseTo(1.2);
  });

  test.each([
    ["an error", { status: 500 }, {}],
    ["a rate limit", { status: 429 }, {}],
    ["a hang", HANG, { timeoutSeconds: 1.5 }],
  ])("%s moves to the fallback, which goes on with what was read", async (_name, fault, settings) => {
    const second = child([submit()], { model: "second" });
    const { run, script } = await stage([second, LS, fault]);
    expect(await run({ settings: { ...settings, fallback: ["scripted/second:high"] } })).toMatchObject({
      ended: "completed",
      model: "scripted/second",
    });
    expect(script.requests).toHaveLength(2);
    expect(second.requests).toMatchObject([{ reasoning_effort: "high" }]);
    expect(second.told).toContain("src/");
  });

  test("the failure says what each model did", async () => {
    const { run } = await stage([{ status: 401, message: "Bad key" }]);
    const { reason } = await run({ settings: { model: "no/such", fallback: ["keyless/second", "third"] } });
    expect(reason).toMatch(
      /^no\/such is not a model.* keyless\/second has no credentials\. scripted\/third failed: 401.*Bad key/,
    );
  });

  test("the last model gets one more try after a passing fault", async () => {
    const { run, script } = await stage([{ status: 503 }, { status: 503 }, submit()]);
    expect(await run()).toMatchObject({ ended: "failed" });
    expect(script.requests).toHaveLength(2);
  });
});

describe("the team", () => {
  test("a question waits off the clock, and is answered once", async () => {
    const { run, crew, script } = await stage([ASK, submit()]);
    const asked = await run({ mayAsk: true, settings: { timeoutSeconds: 60 } });
    expect(asked).toEqual({ ended: "asked", id: "q1", question: "Which currency?" });
    const later = vi.spyOn(performance, "now").mockReturnValue(performance.now() + 3_600_000);
    expect(await crew.answer("planner", "q1", "Euros", {})).toBeUndefined();
    expect(await crew.answer("verifier", "q1", "Euros", {})).toMatchObject({ ended: "completed" });
    later.mockRestore();
    expect(script.told).toContain("Euros");
    expect(await crew.answer("verifier", "q1", "Euros", {})).toBeUndefined();
  });

  test("only the latest questions are kept", async () => {
    const { run, crew } = await stage([...Array(9).fill(ASK), submit()]);
    await Promise.all(Array.from({ length: 9 }, () => run({ mayAsk: true })));
    expect(await crew.answer("verifier", "q1", "Euros", {})).toBeUndefined();
    expect(await crew.answer("verifier", "q2", "Euros", {})).toMatchObject({ ended: "completed" });
  });

  test.each(["signal", "close"])("four run at once, and %s stops those and the ones that wait", async (how) => {
    const { run, owner, script } = await stage(Array(6).fill(HANG));
    const stop = new AbortController();
    const runs = Array.from({ length: 6 }, () =>
      run({ signal: stop.signal, settings: { fallback: ["scripted/second"] } }),
    );
    await expect.poll(() => script.requests.length, { timeout: 30_000 }).toBe(4);
    if (how === "signal") stop.abort();
    else await owner.close();
    expect(await Promise.all(runs)).toEqual(Array(6).fill({ ended: "cancelled" }));
    expect(script.requests).toHaveLength(4);
  });
});
