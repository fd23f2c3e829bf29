/** What a build or an update did. */
import { describeSpending, type Spending } from "../roles/readers.ts";
import { bullets, listOf, plural } from "../system/text/wording.ts";
import type { Drafted } from "./drafting.ts";

export interface Outcome {
  ok: boolean;
  text: string;
  folder: string;
  written: string[];
  failed: Drafted["failed"];
  spent?: Spending | undefined;
}

export function outcomeOf(folder: string, written: string[], drafted: Drafted, remarks: readonly string[]): Outcome {
  const { failed, resumed, spent } = drafted;
  const reasons = failed.map(({ module, reason }) => `${module}: ${reason}`);
  const lines = [
    written.length > 0 && `Wrote ${plural(written.length, "note")} in ${folder}/: ${listOf(written, 30)}.`,
    resumed > 0 && `${plural(resumed, "draft")} came from an earlier run.`,
    failed.length > 0 && `Not written:\n${bullets(reasons)}\nRun the command again to retry only these.`,
    ...remarks,
    spent?.tokens && `Used ${describeSpending(spent)}.`,
  ];
  return { ok: failed.length === 0, text: lines.filter(Boolean).join("\n"), folder, written, failed, spent };
}
