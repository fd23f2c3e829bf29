/** What a person decides about a gap. Bad input is a fault, and changes nothing. */
import { Fault } from "../system/fault.ts";
import { listOf } from "../system/text/wording.ts";
import { type Gap, mergesOf } from "./gaps.ts";
import { type Decision, OUTCOMES } from "./records.ts";
import { decideLocked, readWishlist, type Wishlist, withWishlist } from "./store.ts";
import { summariseLocked } from "./summary.ts";

export const DECISIONS = ["decline", "reopen", "merge", "unmerge", "outcome"] as const;
type Verb = (typeof DECISIONS)[number];
type Choice = Omit<Decision, "schema" | "id" | "timestamp"> & { told: string };

function idCalled(ids: readonly string[], word: string | undefined, noun: string): string {
  const typed = word?.toLowerCase() ?? "";
  const begun = ids.filter((id) => typed && id.startsWith(typed));
  if (ids.includes(typed)) return typed;
  if (begun.length === 1 && begun[0]) return begun[0];
  if (begun.length > 1) throw new Fault(`${word} could be ${listOf(begun)}.`);
  throw new Fault(`${word ? `There is no ${noun} ${word}` : `Name the ${noun}`}. These are: ${listOf(ids) || "none"}.`);
}

/** By its id or the start of it. A gap that was merged away stands for the one that it went into. */
export function gapCalled(gaps: readonly Gap[], word: string | undefined): Gap {
  const holder = gaps.find(({ merged }) => merged.includes(word?.toLowerCase() ?? ""));
  const ids = gaps.map(({ id }) => id);
  return holder ?? (gaps[ids.indexOf(idCalled(ids, word, "gap"))] as Gap);
}

export function decide(folder: string, verb: Verb, words: readonly string[]): Promise<{ gap: string; told: string }> {
  return withWishlist(folder, () => {
    const held = readWishlist(folder);
    const { told, ...decision } = choose(held, verb, words);
    summariseLocked(folder, { ...held, decisions: [...held.decisions, decideLocked(folder, decision)] });
    return { gap: decision.canonicalKey, told };
  });
}

function choose({ gaps, decisions }: Wishlist, action: Verb, [word, ...rest]: readonly string[]): Choice {
  if (action === "unmerge") {
    const merges = mergesOf(decisions);
    const byId = [...merges.values()].find(({ id }) => id === word);
    const canonicalKey = byId?.canonicalKey ?? idCalled([...merges.keys()], word, "merged gap");
    const { id: reverses, targetKey } = merges.get(canonicalKey) as Decision;
    const told = `${canonicalKey} is apart from ${targetKey} again.`;
    return { action, canonicalKey, targetKey, reverses, note: rest.join(" "), told };
  }
  const { id, status } = gapCalled(gaps, word);
  const about = { action, canonicalKey: id };
  const [second, ...note] = rest;
  switch (action) {
    case "decline":
      if (status === "declined" || status === "retired") throw new Fault(`${id} is ${status} already.`);
      return {
        ...about,
        note: rest.join(" "),
        told: `${id} is declined. \`belay wishlist reopen ${id}\` puts it back.`,
      };
    case "reopen":
      if (status === "open") throw new Fault(`${id} is open already.`);
      return { ...about, note: rest.join(" "), told: `${id} is open again.` };
    case "merge": {
      if (!second) throw new Fault(`Name the gap to merge it into: \`belay wishlist merge ${id} <into>\`.`);
      const targetKey = gapCalled(gaps, second).id;
      if (targetKey === id) throw new Fault(`${word} and ${second} are one gap already.`);
      if (status === "selected") throw new Fault(`${id} is being improved. Merge ${targetKey} into it instead.`);
      return { ...about, targetKey, note: note.join(" "), told: `${id} now counts as ${targetKey}.` };
    }
    case "outcome": {
      const outcome = OUTCOMES.find((one) => one === second?.toLowerCase());
      if (!outcome) throw new Fault(`An outcome is one of ${OUTCOMES.join(", ")}.`);
      if (status !== "retired" && status !== "review")
        throw new Fault(`${id} is ${status}. An outcome says how a retired gap's improvement turned out.`);
      const back = outcome === "failed" || outcome === "reverted" ? " It is back on the list, for review." : "";
      return { ...about, outcome, note: note.join(" "), told: `Recorded for ${id}: ${outcome}.${back}` };
    }
  }
}
