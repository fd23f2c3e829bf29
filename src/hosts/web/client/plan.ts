import type { PlanAnswer, PlanData } from "../plan-page.ts";
import { badge, card, h, isSend, topBar, trusted } from "./dom.ts";
import { drawSlices, isWide } from "./graph.ts";
import { answer, leaveWhenOver, tell, watch } from "./link.ts";

const PASSAGES = "h1, h2, h3, h4, h5, h6, p, li, pre, tr";
const comments = new Map<HTMLElement, { quote: string; box: HTMLTextAreaElement }>();
const list = h("div", { class: "stack" });
const note = h("textarea", { "aria-label": "A comment on the whole plan", placeholder: "A comment on the whole plan" });
const commentsCard = card(
  "Comments",
  h("p", { class: "muted" }, "Click a passage or select some words. By keyboard: ↑ ↓, then Enter."),
  list,
  note,
);
let shown: PlanData | undefined;

/** A list item's own words, without those of the items under it. */
function wordsOf(passage: HTMLElement): string {
  const own = [...passage.childNodes].filter(({ nodeName }) => nodeName !== "UL" && nodeName !== "OL");
  const outer = passage.parentElement?.closest("li");
  const words = own
    .map(({ textContent }) => textContent)
    .join("")
    .trim();
  return outer && passage.matches("li") ? `${wordsOf(outer)} › ${words}` : words;
}

function comment(passage: HTMLElement, quote: string): void {
  const open = [...comments.values()].find((one) => one.quote === quote);
  open?.box.focus();
  if (open) return;
  const box = h("textarea", { "aria-label": `Comment on: ${quote}` });
  const remove = (): void => {
    comments.delete(entry);
    entry.remove();
    passage.classList.remove("commented");
  };
  const entry = h(
    "div",
    { class: "comment" },
    h("blockquote", {}, quote),
    h("button", { class: "quiet", "aria-label": "Remove the comment", onclick: remove }, "✕"),
    box,
  );
  box.addEventListener("blur", () => box.value.trim() || setTimeout(remove, 200));
  box.addEventListener("keydown", ({ key }) => key === "Escape" && passage.focus());
  comments.set(entry, { quote, box });
  passage.classList.add("commented");
  list.append(entry);
  box.focus();
}

function drawPlan(html: string): HTMLElement {
  const plan = trusted(h("article", { class: "card prose plan" }), html);
  const passages = [...plan.querySelectorAll<HTMLElement>(PASSAGES)];
  for (const [at, passage] of passages.entries()) passage.tabIndex = at === 0 ? 0 : -1;
  const passageOf = ({ target }: Event): HTMLElement | null => (target as HTMLElement).closest(PASSAGES);
  plan.addEventListener("click", (event) => {
    const passage = passageOf(event) ?? getSelection()?.anchorNode?.parentElement?.closest<HTMLElement>(PASSAGES);
    if (passage && !(event.target as Element).closest("a"))
      comment(passage, getSelection()?.toString().trim() || wordsOf(passage));
  });
  plan.addEventListener("keydown", (event) => {
    const passage = passageOf(event);
    const step = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 }[event.key];
    if (!passage || isSend(event) || !(step || event.key === "Enter")) return;
    event.preventDefault();
    if (step) passages[passages.indexOf(passage) + step]?.focus();
    else comment(passage, wordsOf(passage));
  });
  return plan;
}

function drawSince({ changes, lines }: NonNullable<PlanData["since"]>): HTMLElement {
  return card(
    "Changed since the last approval",
    h("ul", {}, ...changes.map((line) => h("li", {}, line))),
    h(
      "div",
      { class: "changes" },
      ...lines.map(({ sign, text }) => h("pre", { class: sign === "+" ? "good" : "bad" }, `${sign} ${text}`)),
    ),
  );
}

function decide(approved: boolean): void {
  const said = [...comments.values()]
    .map(({ quote, box }) => ({ quote, text: box.value }))
    .filter(({ text }) => text.trim());
  if (!approved && said.length === 0 && !note.value.trim()) {
    tell("Say what should change, so that the agent can do better.");
    note.focus();
    return;
  }
  const body: PlanAnswer = { approved, hash: shown?.hash ?? "", note: note.value, comments: said };
  void answer(body, approved ? "The plan is approved." : "The plan went back with your comments.");
}

function draw(data: PlanData): void {
  const { title, hash, path, html, picture, since, advice, objections, sliceChecks, projectChecks } = data;
  const changed = shown !== undefined && shown.hash !== hash;
  const focused = document.activeElement;
  const approve = h(
    "button",
    { class: "primary", disabled: changed || objections.length > 0, onclick: () => decide(true) },
    "Approve",
  );
  // A click that was meant for the earlier plan must not land on this one.
  if (changed && objections.length === 0) setTimeout(() => approve.removeAttribute("disabled"), 2_000);
  shown = data;
  const commands = [...projectChecks, ...sliceChecks].map((run) => h("pre", { class: "command" }, run));
  document.body.replaceChildren(
    topBar(
      since ? "Change to the plan" : "Plan",
      title,
      h("span", { title: `The contract in ${path}` }, badge(hash.slice(0, 8))),
      h("button", { onclick: () => decide(false) }, "Send back"),
      approve,
    ),
    h(
      "main",
      { class: "columns" },
      h(
        "div",
        { class: "stack" },
        objections.length > 0 && card("It cannot be approved", h("pre", { class: "bad" }, objections.join("\n"))),
        since && drawSince(since),
        isWide(picture) && drawSlices(picture),
        drawPlan(html),
      ),
      h(
        "aside",
        { class: "stack" },
        commentsCard,
        !isWide(picture) && drawSlices(picture),
        card(
          "Commands that will run",
          ...commands,
          commands.length === 0 && h("p", { class: "warn" }, "None, so nothing can be proven."),
        ),
        advice.length > 0 && card("Advice", h("pre", {}, advice.join("\n"))),
      ),
    ),
  );
  if (focused instanceof HTMLTextAreaElement) focused.focus();
  if (changed) tell("The plan's file has changed, and this is the new plan.");
}

document.addEventListener(
  "keydown",
  (event) => isSend(event) && event.target instanceof HTMLTextAreaElement && decide(false),
);
leaveWhenOver();
await watch("plan", draw);
