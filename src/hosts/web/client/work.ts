import type { WorkData } from "../work-page.ts";
import { badge, type Child, card, h, topBar, trusted } from "./dom.ts";
import { drawSlices, isWide } from "./graph.ts";
import { watch } from "./link.ts";

type Tone = Parameters<typeof badge>[1];

const TONES: Record<string, Tone> = {
  ...{ proven: "good", passed: "good", working: "accent" },
  ...{ failed: "bad", parked: "bad", "timed-out": "bad", "not-found": "bad" },
  ...{ waiting: "warn", unproven: "warn", waived: "warn", manual: "warn", "regression-only": "warn" },
};
/** The log entries that the person has unfolded stay so. */
const unfolded = new Set<string>();

const row = (state: string, ...rest: Child[]): HTMLElement =>
  h("div", { class: "row" }, badge(state, TONES[state]), h("div", {}, ...rest));
const none = (words: string): HTMLElement => h("p", { class: "muted" }, words);
const firstOf = (paths: readonly string[]): string => paths.slice(0, 20).join(", ") + (paths.length > 20 ? " …" : "");

function drawNow({ goal, status: { obstacles, next, work } }: WorkData): HTMLElement {
  return card(
    "Now",
    goal && h("p", {}, goal),
    ...obstacles.map(({ reason }) => h("pre", { class: "warn" }, reason)),
    work && work.changed.length > 0 && h("p", { class: "muted" }, `Changed: ${firstOf(work.changed)}`),
    h("p", {}, h("strong", {}, "Next: "), ...next.split("`").map((part, at) => (at % 2 ? h("code", {}, part) : part))),
  );
}

function drawChecks({ status: { proof }, excerpts, worktrees }: WorkData): Child {
  const rows = (proof?.checks ?? []).map(({ name, run, result, flaky }) =>
    row(
      result,
      h("strong", {}, name),
      " ",
      h("code", { class: "muted" }, run),
      flaky && badge("flaky", "warn"),
      excerpts[name] && h("pre", { class: "excerpt" }, excerpts[name]),
    ),
  );
  return (
    (rows.length > 0 || worktrees.length === 0) &&
    card("Checks", ...rows, rows.length === 0 && none("No change is waiting for a check."))
  );
}

function drawEvidence({ status: { evidence } }: WorkData): Child {
  const rows = evidence.map(({ id, result, summary, findings }) =>
    row(
      result,
      h("strong", {}, id),
      " ",
      h("span", { class: "muted" }, summary),
      ...findings
        .slice(0, 20)
        .map(({ path, line, message, state }) =>
          h(
            "div",
            {},
            h("code", {}, line ? `${path}:${line}` : path),
            ` ${message}`,
            state !== "open" && badge(state, "warn"),
          ),
        ),
    ),
  );
  return rows.length > 0 && card("Evidence", ...rows);
}

function drawWorktrees({ worktrees }: WorkData): Child {
  const rows = worktrees.map(({ slice, touched, failed }) =>
    row(
      slice,
      touched.length > 0 ? `Edited: ${firstOf(touched)}` : "Begun",
      ...failed.map((run) => h("div", { class: "warn" }, "Has failed at least once: ", h("code", {}, run))),
    ),
  );
  return rows.length > 0 && card("In the run's worktrees", ...rows);
}

function drawCriteria({ criteria }: WorkData): Child {
  const rows = criteria.map(({ id, text, state, reason, tests }) =>
    row(
      state,
      h("strong", {}, `${id} `),
      text,
      h(
        "div",
        { class: "muted" },
        reason ??
          tests
            .slice(0, 5)
            .map(({ name }) => name)
            .join(" · "),
      ),
    ),
  );
  return rows.length > 0 && card("Criteria", ...rows);
}

function drawLog({ log }: WorkData): HTMLElement {
  const entries = log.map(({ ref, type, title, html }) => {
    const key = `${ref} ${title}`;
    const ontoggle = ({ newState }: ToggleEvent): unknown =>
      newState === "open" ? unfolded.add(key) : unfolded.delete(key);
    return h(
      "details",
      { open: unfolded.has(key), ontoggle },
      h("summary", {}, h("span", { class: "muted" }, `${ref} ${type} `), title),
      trusted(h("div", { class: "prose" }), html),
    );
  });
  return card("Log", ...entries, entries.length === 0 && none("Nothing is logged yet."));
}

function drawCost({ cost }: WorkData): HTMLElement {
  const sum = (key: "tokens" | "dollars"): number => cost.reduce((total, one) => total + one[key], 0);
  const rows = [...cost, { name: "In all", tokens: sum("tokens"), dollars: sum("dollars") }].map(
    ({ name, tokens, dollars }) =>
      h(
        "tr",
        {},
        h("th", { scope: "row" }, name),
        h("td", {}, `${tokens.toLocaleString("en")} tokens`),
        h("td", {}, `$${dollars.toFixed(2)}`),
      ),
  );
  return card(
    "Cost",
    cost.length > 0 ? h("table", { class: "cost" }, ...rows) : none("Nothing is booked to a plan on this machine."),
  );
}

await watch<WorkData>("work", (data) => {
  const { picture } = data;
  const [wide, narrow] = [true, false].map((side) => picture && isWide(picture) === side && drawSlices(picture));
  document.title = `${data.headline} · Belay`;
  document.body.replaceChildren(
    topBar("Work", data.title, h("span", { role: "status" }, badge(data.headline, TONES[data.status.state]))),
    h(
      "main",
      { class: "columns" },
      h(
        "div",
        { class: "stack" },
        drawNow(data),
        wide,
        drawWorktrees(data),
        drawChecks(data),
        drawEvidence(data),
        drawCriteria(data),
        drawLog(data),
      ),
      h("aside", { class: "stack" }, narrow, drawCost(data)),
    ),
  );
});
