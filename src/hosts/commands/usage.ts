import { spendingOn } from "../../runner/spending.ts";
import { bullets } from "../../system/text/wording.ts";
import { totalOf, type Usage } from "../../system/usage.ts";
import { readWorks, workCalled } from "../../trace/trace.ts";
import type { Spent } from "../../work/records/spending.ts";
import { syncAndLoad } from "../../work/status/work-state.ts";
import type { Answer, Console, Invocation } from "./console.ts";
import { describeQuota, quotasIn } from "./quota.ts";

type Row = Usage & { name: string; cacheHitRate: number };

function rowOf(name: string, spent: readonly Spent[]): Row {
  const total = totalOf(spent);
  const sent = total.input + total.cacheRead + total.cacheWrite;
  return { name, ...total, cacheHitRate: sent > 0 ? total.cacheRead / sent : 0 };
}

function breakDown(
  spent: readonly Spent[],
  keys: readonly ("model" | "role" | "slice")[],
): { total: Row; by: Record<string, Row[]> } {
  const by = keys.map((key) => [
    key,
    [...Map.groupBy(spent, (one) => one[key] ?? "planning")].map(([name, all]) => rowOf(name, all)),
  ]);
  return { total: rowOf("in all", spent), by: Object.fromEntries(by) };
}

function table(title: string, { total, by }: ReturnType<typeof breakDown>): string {
  const cells = (label: string, { input, output, cacheRead, cacheWrite, cacheHitRate, dollars }: Row): string[] => [
    label,
    (input + cacheRead + cacheWrite).toLocaleString("en"),
    `${Math.round(100 * cacheHitRate)}%`,
    output.toLocaleString("en"),
    `$${dollars.toFixed(2)}`,
  ];
  const rows = [
    ["", "in", "cached", "out", "cost"],
    ...Object.entries(by).flatMap(([key, all]) => all.map((row) => cells(`${key} ${row.name}`, row))),
    cells(total.name, total),
  ];
  const width = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return [
    title,
    ...rows.map(
      (row) => `  ${row.map((cell, at) => (at === 0 ? cell.padEnd(width(0)) : cell.padStart(width(at)))).join("  ")}`,
    ),
  ].join("\n");
}

export async function usage({ words: [word] }: Invocation, io: Console): Promise<Answer> {
  const project = await io.project();
  const { works } = await readWorks(project);
  const open = (await syncAndLoad(project)).work?.id;
  const latest = works.find(({ id }) => id === open) ?? works.findLast(({ id }) => spendingOn(project, id).length > 0);
  const chosen = word === undefined ? latest : workCalled(works, word);
  const work = chosen && { id: chosen.id, ...breakDown(spendingOn(project, chosen.id), ["slice", "model", "role"]) };
  const talk = await io.conversation?.();
  const conversation = talk && breakDown(talk.spent, ["model", "role"]);
  const quotas = [...(talk?.headers ?? [])].flatMap(([provider, headers]) =>
    quotasIn(headers).map((quota) => ({ provider, ...quota })),
  );
  const parts = [
    conversation && table("This conversation", conversation),
    chosen && work && table(`The plan "${chosen.plan.title}", in every conversation and run here`, work),
    quotas.length > 0 &&
      `Quota, at the last reply\n${bullets(quotas.map((quota) => `${quota.provider} ${describeQuota(quota)}`))}`,
    talk && quotas.length === 0 && "No reply has said anything of a quota.",
  ];
  const text =
    parts.filter(Boolean).join("\n\n") ||
    "Nothing has been spent on a plan here. Inside Pi, /usage also shows the conversation.";
  return { code: 0, text, json: { conversation: conversation ?? null, work: work ?? null, quotas } };
}
