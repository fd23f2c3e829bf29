import { existsSync } from "node:fs";
import { join } from "node:path";
import { Fault } from "../../system/fault.ts";
import { lazily } from "../../system/lazily.ts";
import { inModelShell, needPerson } from "../../system/package.ts";
import type { Project } from "../../system/project.ts";
import { plural } from "../../system/text/wording.ts";
import { DECISIONS, decide, gapCalled } from "../../wishlist/decide.ts";
import { describeGap, describeLine, draftIssue } from "../../wishlist/describe.ts";
import { type Gap, isListed, ownKey } from "../../wishlist/gaps.ts";
import { isCollecting, wishlistFolder } from "../../wishlist/places.ts";
import {
  archiveWishlist,
  fullLogs,
  LogFull,
  readWishlist,
  switchWishlist,
  type Wishlist,
} from "../../wishlist/store.ts";
import { readSummary } from "../../wishlist/summary.ts";
import { type Answer, type Console, countOption, type Invocation } from "./console.ts";

const READS = ["list", "status", "history", "draft"];
const ACTS = ["on", "off", ...DECISIONS, "archive", "reset"];
const MOST_WORDS: Record<string, number> = {
  list: 0,
  status: 0,
  on: 0,
  off: 0,
  archive: 0,
  reset: 0,
  history: 1,
  draft: 1,
};
const USUAL_LINES = 20;
const OFF = "The wishlist is off, and records nothing. `belay wishlist on` starts it.";

type Reply = Omit<Answer, "code"> & Partial<Answer>;

export async function wishlist({ words: [word = "list", ...rest], options }: Invocation, io: Console): Promise<Answer> {
  const action = word.toLowerCase();
  if (!READS.includes(action) && !ACTS.includes(action))
    throw new Fault(`\`belay wishlist\` takes ${[...READS, ...ACTS].join(", ")}, and not ${word}.`);
  if (ACTS.includes(action)) needPerson(`\`belay wishlist ${action}\``);
  if (rest.length > (MOST_WORDS[action] ?? rest.length))
    throw new Fault(`\`belay wishlist ${action}\` does not take "${rest.at(-1)}".`);
  const limit = countOption("--limit", options.limit, USUAL_LINES);
  const project = await io.project();
  const folder = wishlistFolder(project);
  const news = await catchUp(project, io);
  const reply = READS.includes(action)
    ? read(folder, action, rest[0], limit, options)
    : await act(folder, action, rest, options.yes === true, io);
  const full = fullLogs(folder);
  const notes = [...new Set([...news, ...full.map((log) => new LogFull(log).message)])];
  return { code: reply.code ?? 0, text: [...notes, reply.text].join("\n\n"), json: { ...reply.json, full, notes } };
}

async function catchUp(project: Project, io: Console): Promise<string[]> {
  const mayHaveNews = ["journals", "wishlist"].some((name) => existsSync(join(project.local, name)));
  if (!mayHaveNews || !isCollecting(wishlistFolder(project)) || inModelShell()) return [];
  return (await lazily(() => import("../../wishlist/follow.ts"))).catchUp(project, (job) => job(io.actor));
}

async function act(folder: string, action: string, words: string[], yes: boolean, io: Console): Promise<Reply> {
  const verb = DECISIONS.find((one) => one === action);
  if (verb) {
    const { gap, told } = await decide(folder, verb, words);
    return { text: told, json: { ok: true, gap } };
  }
  if (action === "on" || action === "off") {
    await switchWishlist(folder, action === "on");
    const on = `The wishlist is on, for all your projects. Summaries of gaps are kept in ${folder}, and sent nowhere.`;
    return {
      text: action === "on" ? on : "The wishlist is off. What it holds is kept.",
      json: { ok: true, on: action === "on" },
    };
  }
  const title = `Move all gaps and decisions to an archive${action === "reset" ? ", and start with a new salt" : ""}?`;
  const answer = yes ? "yes" : await io.actor.dialog?.choose({ title, options: { no: "No", yes: "Yes" } });
  if (answer !== "yes") {
    const text = `Nothing was moved. To confirm, run \`belay wishlist ${action} --yes\`.`;
    return { code: answer ? 1 : 3, text, json: { ok: false } };
  }
  const archive = await archiveWishlist(folder, action === "reset");
  return {
    text: archive ? `The wishlist is empty. What it held is in ${archive}.` : "The wishlist is empty already.",
    json: { ok: true, archive: archive ?? null },
  };
}

function read(
  folder: string,
  action: string,
  word: string | undefined,
  limit: number,
  options: Invocation["options"],
): Reply {
  const { gaps, events, decisions, damaged } = readSummary(folder);
  const on = isCollecting(folder);
  const reply = (lines: (string | false)[], json: object): Reply => ({
    text: [...lines, damaged > 0 && `Skipped ${plural(damaged, "damaged line")} in ${folder}.`]
      .filter(Boolean)
      .join("\n"),
    json: { on, ...json, damaged },
  });
  if (action === "draft") {
    const draft = draftIssue(gapCalled(gaps, word));
    return { text: draft, json: { draft } };
  }
  if (action === "history") {
    const all = historyOf(readWishlist(folder), word);
    const shown = all.slice(-limit);
    const earlier = all.length > limit && `${all.length - limit} earlier; --limit shows more.`;
    return reply([earlier, shown.map(describeLine).join("\n") || "Nothing has been decided."], {
      history: shown,
      total: all.length,
    });
  }
  if (action === "status") {
    const counts = Object.entries(Object.groupBy(gaps, ({ status }) => status)).map(([name, own]) => [
      name,
      own.length,
    ]);
    const kinds = counts.map(([name, count]) => `${count} ${name}`).join(", ");
    const holds = `${plural(gaps.length, "gap")}${kinds && ` (${kinds})`}, from ${plural(events, "event")} and ${plural(decisions, "decision")}, in ${folder}.`;
    const json = { folder, gaps: Object.fromEntries(counts), events, decisions };
    return reply([on ? "The wishlist is on." : OFF, holds], json);
  }
  const listed = options.all ? gaps : gaps.filter(isListed);
  const hidden = gaps.length - listed.length;
  return reply(
    [
      !on && OFF,
      listed.slice(0, limit).map(describeGap).join("\n") || (on && "No gap is open."),
      listed.length > limit && `And ${listed.length - limit} more; --limit shows them.`,
      hidden > 0 && `${hidden} declined or retired; --all shows them.`,
      on && gaps.some(isListed) && "\nTo work on one, run /harness-improvement in Belay.",
    ],
    { gaps: (options.limit ? listed.slice(0, limit) : listed).map(gapJson) },
  );
}

function historyOf(
  { gaps, events, decisions }: Wishlist,
  word: string | undefined,
): Wishlist["events" | "decisions"][number][] {
  const gap = word === undefined ? undefined : gapCalled(gaps, word);
  const keys = new Set<unknown>(gap && [gap.id, ...gap.merged]);
  return [
    ...events.filter((event) => keys.has(ownKey(event)) || keys.has(event.canonicalKey)),
    ...decisions.filter(({ canonicalKey, targetKey }) => !gap || keys.has(canonicalKey) || keys.has(targetKey)),
  ].sort((a, b) => Date.parse(a.timestamp) - Date.parse(b.timestamp));
}

function gapJson({ latest, decision, ...gap }: Gap): object {
  const { capability, scenario, limitation, workaround, impact, suggestedFix, timestamp: lastSeen } = latest;
  return {
    ...gap,
    capability,
    scenario,
    limitation,
    workaround,
    impact,
    suggestedFix,
    lastSeen,
    note: decision?.note ?? "",
  };
}
