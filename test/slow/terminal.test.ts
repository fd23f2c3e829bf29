import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { HAS_TMUX, terminal } from "../hosts/tmux.ts";
import { broken, good, shop, twoSlices } from "../scenarios/shop.ts";
import { hasChromium, openPage, urlIn } from "../support/browser.ts";
import { PACKAGE_ROOT, PI_BIN } from "../support/environment.ts";
import { finish, plan, verify } from "../support/steps.ts";

const THEMES = ["midnight", "amp-dark", "amp-light", "amp-gruvbox-dark-hard"];
const COLOUR = /\[[34]8;/;

function extension(box, body) {
  const path = join(box.root, "other.ts");
  const imports = 'import { CustomEditor } from "@earendil-works/pi-coding-agent";';
  box.write(path, `${imports} export default (pi) => pi.on("session_start", (_event, { ui }) => { ${body} });`);
  return path;
}

describe.skipIf(!HAS_TMUX)("in a terminal", () => {
  test.each([
    { columns: 100, colour: true },
    { columns: 60, colour: false },
  ])("a session holds at $columns columns (colour: $colour)", async (options) => {
    const box = await shop();
    const args = [
      "--auto",
      "--model",
      "scripted/second",
      "--use-theme",
      "amp-dark",
      "-e",
      extension(box, 'ui.setStatus("mcp", "mcp: 3 servers");'),
    ];
    const steps = [plan(twoSlices()), broken, verify(), good, finish("Start it"), { dollars: 2, reply: "S1 is done." }];
    const pi = terminal(box, steps, { ...options, rows: 90, args });
    await pi.sees("○ idle");
    await pi.enter("Time the tea");
    const screen = await pi.sees("S1 is done.");
    expect(screen).toMatch(
      /done means proven.*│ Time the tea.*✓ Plan Tea timer.*✗ Verify.*Full log.*✓ Finish Start it/s,
    );
    await pi.sees(
      /╭─+ second · \w+ ─╮\n│ +│\n╰─.*project ─╯\n ● Tea timer · S2 \(2\/2\) · working\s+main · \d+% of 200k · \$2\.\d\d\n mcp: 3 servers/,
    );
    expect(pi.script.told).not.toContain("> Time the tea");
    const own = pi
      .screen("-e")
      .split("\n")
      .filter((line) => /done means|[╭╰✓✗●]|200k|more lines/.test(line));
    expect(own.map((line) => COLOUR.test(line))).toEqual(own.map(() => options.colour));

    expect(screen).not.toContain("│ C2 It rings");
    pi.press("C-o");
    await pi.sees("│ S2 Ring: ring.js");
    await pi.enter("/new");
    await pi.loses("S1 is done.");
    await pi.sees("╭─");
    pi.press("Up");
    await pi.sees(/│ Time the tea +│/);
    pi.press("C-c");
    await pi.enter("/resume");
    await pi.sees("Time the tea");
    pi.press("Enter");
    await pi.sees("✓ Finish Start it");
  });

  test("the look goes and comes back without a restart, and a check's progress shows in the footer", async () => {
    const box = await shop({
      checks: [{ name: "test", run: 'until [ -e "$HOME/go" ]; do sleep 0.1; done; node sum.test.js' }],
    });
    const pi = terminal(box, [good, verify(), "Proven."], { args: ["--auto"] });
    await pi.sees("○ idle");
    await pi.enter("Swap the terms");
    await pi.sees(/╯\n ● Running test.*esc cancels/);
    box.write(join(box.home, "go"), "");
    await pi.sees("Proven.");
    await pi.enter("/belay settings look plain");
    await pi.sees("belay: change · proven");
    expect(await pi.sees("belay verify")).not.toMatch(/╭|│ Swap|done means proven/);

    await pi.enter("/ged-settings");
    const menu = (await pi.sees("Settings: for you")).split("→")[1].split("\n");
    pi.press(...Array(menu.findIndex((line) => /look +plain \(user\)/.test(line))).fill("Down"), "Enter");
    await pi.sees("→ belay");
    pi.press("Enter");
    await pi.sees("look is belay");
    pi.press("Escape");
    await pi.sees(/│ Swap the terms.*✓ Verify.*╭─.*✓ change · proven/s);
  });

  test.runIf(hasChromium)("an answer in the browser takes the dialog away, and Escape ends the page", async () => {
    const box = await shop({ planReview: "browser" });
    const steps = [plan(twoSlices()), plan(twoSlices({}, { files: ["bell.js"] })), "Stopped."];
    const pi = terminal(box, steps, { bare: true, rows: 90, args: ["-e", PACKAGE_ROOT] });
    await pi.sees("○ idle");
    await pi.enter("Time the tea");
    const first = await openPage(urlIn(await pi.sees("The plan is at")));
    await first.getByRole("button", { name: "Approve" }).click();
    const screen = await pi.sees(/Change to the plan.*The plan is at.*Accept this change/s);
    expect(screen).not.toContain("Accept the plan");

    const second = await openPage(urlIn(screen.slice(screen.lastIndexOf("The plan is at"))));
    await second.getByText("adds file `bell.js`").waitFor();
    pi.press("Escape");
    await second.getByText("no longer waiting").waitFor();
    await pi.sees(/\? Tea timer.*waiting/);
  });

  test("`belay approve` keeps its question under the page's address", async () => {
    const box = await shop({ planReview: "browser" });
    await box.agent([plan(twoSlices())], { args: [] });
    await terminal(box, [], { command: ["approve"] }).sees(/The plan is at: \S+\nChoose 1-3:\s*$/);
  });

  test("`belay settings` is a menu whose rows line up", async () => {
    const menu = terminal(await shop(), [], { command: ["settings"] });
    await menu.sees(/\n {3}9\) .*\n {2}10\) /);
    menu.press(/(\d+)\) planReview/.exec(menu.screen())[1], "Enter");
    await menu.sees("2) browser");
    menu.press("2", "Enter");
    await menu.sees(/planReview +browser \(user\)/);
  });

  test.each(["before", "after"])("an editor and a footer that load %s Belay stay", async (order) => {
    const box = await shop();
    const other = extension(
      box,
      `ui.setFooter(() => ({ render: () => ["their footer"], invalidate() {} }));
       ui.setEditorComponent((...args) => new (class extends CustomEditor { render(width) { return ["their editor", ...super.render(width)]; } })(...args));`,
    );
    const paths = order === "before" ? [other, PACKAGE_ROOT] : [PACKAGE_ROOT, other];
    const pi = terminal(box, [], { bare: true, args: paths.flatMap((path) => ["-e", path]) });
    await pi.sees(/done means proven.*their editor.*their footer/s);
    await pi.enter("/belay settings look plain");
    expect(await pi.loses("done means proven")).toMatch(/their editor.*their footer/s);
  });

  test.each(["the launcher", "pi install", "both"])("Pi's settings offer the themes under %s", async (way) => {
    const box = await shop();
    if (way !== "the launcher")
      expect((await box.run(process.execPath, [PI_BIN, "install", PACKAGE_ROOT])).code).toBe(0);
    const pi = terminal(box, [], { bare: way === "pi install" });
    expect(await pi.sees("○ idle")).not.toMatch(/collision|conflict/i);
    await pi.enter("/settings");
    await pi.sees("Auto-compact");
    pi.press("-l", "theme");
    await pi.sees(/→ Theme/);
    pi.press("Enter");
    const offered = await pi.sees("midnight");
    expect(THEMES.filter((name) => offered.includes(name))).toEqual(THEMES);
    const saved = join(box.agentDir, "settings.json");
    expect(box.exists(saved) ? JSON.parse(box.read(saved)).theme : undefined).toBeUndefined();
  });
});
