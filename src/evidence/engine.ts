/** Gathers the evidence on a change. It owns the order, the modes, the budget, cancelling and the cache; a kind owns none of them. */

import { join } from "node:path";
import QuickLRU from "quick-lru";
import { Type } from "typebox";
import { checkKey } from "../proof/checks/results.ts";
import { Cancelled, type Watcher } from "../proof/checks/run.ts";
import { digest } from "../system/digest.ts";
import { Fault } from "../system/fault.ts";
import { lazily } from "../system/lazily.ts";
import { packageVersions } from "../system/package.ts";
import type { Mode, Settings } from "../system/settings/schema.ts";
import { readCache, writeCache } from "../system/storage/cache-file.ts";
import type { Change } from "./change.ts";
import { type Evidence, type EvidenceKind, type Finding, type Means, unavailable } from "./kind.ts";
import { KINDS } from "./kinds.ts";
import type { Lab } from "./lab/lab.ts";

export interface Gathered extends Evidence {
  kind: EvidenceKind;
  mode: Mode;
  /** The findings that nobody has waived: those that block, and those that are only shown. */
  open: (Finding & { key: string })[];
  reported: Finding[];
}

export interface Order extends Watcher {
  settings: Settings["evidence"];
  /** False between an agent's calls and for a status, where only what is quick or known may be given. */
  thorough: boolean;
  /** `belay verify --deep`. */
  unbounded?: boolean | undefined;
  isWaived?(kind: EvidenceKind, finding: Finding & { key: string }): boolean;
  /** Nothing that is stored on this machine is believed. */
  afresh?: boolean;
}

const STAGES = ["static", "quick", "checks", "deep"];
const VERSION = packageVersions().belay;

/** Null is a kind that had nothing to ask. */
type Known = Record<string, Evidence | null>;
const EvidenceSchema = Type.Object({
  result: Type.String(),
  summary: Type.String(),
  findings: Type.Array(Type.Object({})),
});
const KnownSchema = Type.Unsafe<Known>(Type.Record(Type.String(), Type.Union([EvidenceSchema, Type.Null()])));

/** What a thorough look found is on disk, for a status in another process. */
const quick = new QuickLRU<string, Known>({ maxSize: 20 });

export function modeOf(id: string, settings: Settings["evidence"]): Mode {
  const chosen = settings[id];
  return typeof chosen === "string" ? chosen : (KINDS.find((kind) => kind.id === id)?.defaultMode ?? "off");
}

/** A kind that is off, that does not apply, or that takes a thorough look and has had none, is left out. */
export async function gatherEvidence(change: Change, order: Order): Promise<Gathered[]> {
  const { settings, thorough, afresh, unbounded, signal } = order;
  const kinds = KINDS.filter((kind) => modeOf(kind.id, settings) !== "off" && kind.applies(change));
  const found = new Map<EvidenceKind, Evidence>();
  const all = (): Gathered[] => merged(found).map(([kind, evidence]) => judged(kind, evidence, order));
  const bench = new Bench(change, order, (id) =>
    [...found].flatMap(([kind, { findings }]) => (kind.id === id ? findings : [])),
  );
  const stores = new Map<string, Known>();
  try {
    for (const kind of kinds.sort((a, b) => STAGES.indexOf(a.stage) - STAGES.indexOf(b.stage))) {
      if (signal?.aborted) throw new Cancelled();
      const file = fileOf(change, kind);
      const known = stores.get(file) ?? {
        ...(!thorough && quick.get(file)),
        ...(!afresh && readCache(file, KnownSchema)),
      };
      stores.set(file, known);
      const isQuick = kind.stage === "static";
      const isOwed =
        thorough &&
        !!kind.testsChange &&
        modeOf(kind.id, settings) === "require" &&
        known[kind.id]?.result === "unavailable";
      if (!(kind.id in known) || isOwed || (unbounded && !isQuick)) {
        if (!isQuick && (!thorough || (kind.stage === "deep" && !unbounded && isNeedless(kind, all(), settings))))
          continue;
        known[kind.id] = (await bench.collect(kind)) ?? null;
        if (!thorough) quick.set(file, known);
        else if (!afresh) writeCache(file, known);
      }
      const evidence = known[kind.id];
      if (evidence) found.set(kind, evidence);
    }
  } finally {
    await bench.close();
  }
  return all();
}

function fileOf({ project, proof, ...facts }: Change, { stage, byContent }: EvidenceKind): string {
  const runs = proof?.runs.map(({ check, result }) => (byContent ? checkKey(check) : result.log));
  const paths = facts.files.map(({ path }) => path);
  const key = stage === "static" ? facts : [facts.from, facts.to, paths, runs, proof?.partial, !!byContent];
  return join(project.local, "results", `evidence-${digest([VERSION, project.root, key])}.json`);
}

/** The change has to be mended first, or is known to be untested already. */
function isNeedless(kind: EvidenceKind, earlier: readonly Gathered[], settings: Settings["evidence"]): boolean {
  if (earlier.some(({ kind, open }) => kind.advice && open.length > 0)) return true;
  return !!kind.testsChange && modeOf(kind.id, settings) !== "require" && earlier.some(isUntested);
}

/** Holds the lab for the kinds that need one. A person may skip what takes long, and a fault makes it unavailable. */
class Bench {
  readonly #change: Change;
  readonly #order: Order;
  readonly #found: Means["found"];
  readonly #skip = new AbortController();
  #lab: Lab | undefined;
  #stopListening: (() => void) | undefined;

  constructor(change: Change, order: Order, found: Means["found"]) {
    this.#change = change;
    this.#order = order;
    this.#found = found;
  }

  async collect(kind: EvidenceKind): Promise<Evidence | undefined> {
    const { thorough, signal } = this.#order;
    const lab = kind.stage === "static" ? undefined : await this.#open();
    try {
      return await kind.collect(this.#change, { thorough, found: this.#found, lab: () => lab as Lab });
    } catch (cause) {
      if (!lab || signal?.aborted || !(cause instanceof Fault)) throw cause;
      return unavailable(this.#skip.signal.aborted ? "skipped" : cause.message);
    }
  }

  async #open(): Promise<Lab | undefined> {
    const { proof } = this.#change;
    const { signal, progress, onSkip, settings, unbounded } = this.#order;
    if (this.#lab || !proof) return this.#lab;
    const { Lab } = await lazily(() => import("./lab/lab.ts"));
    const watcher: Watcher = {
      signal: AbortSignal.any([this.#skip.signal, ...(signal ? [signal] : [])]),
      progress: (line) => {
        this.#stopListening ??= onSkip?.(() => this.#skip.abort());
        progress?.(line);
      },
    };
    this.#lab = new Lab({ ...this.#change, proof }, watcher, unbounded ? Infinity : settings.budgetSeconds * 1000);
    return this.#lab;
  }

  async close(): Promise<void> {
    this.#stopListening?.();
    await this.#lab?.trials.close();
  }
}

/** A kind may be gathered in two stages, and is one entry all the same. */
function merged(found: ReadonlyMap<EvidenceKind, Evidence>): [EvidenceKind, Evidence][] {
  return [...Map.groupBy(found, ([{ id }]) => id).values()].flatMap(([first, later]): [EvidenceKind, Evidence][] => {
    if (!first || !later) return first ? [first] : [];
    const decisive = first[1].result === "failed" ? first[1] : later[1];
    return [[first[0], { ...decisive, findings: [...first[1].findings, ...later[1].findings] }]];
  });
}

/** Pure. */
export function judged(kind: EvidenceKind, evidence: Evidence, order: Pick<Order, "settings" | "isWaived">): Gathered {
  const mode = modeOf(kind.id, order.settings);
  const gathered: Gathered = { ...evidence, kind, mode, open: [], reported: [] };
  for (const finding of evidence.findings) {
    const { key } = finding;
    if (key && order.isWaived?.(kind, { ...finding, key })) continue;
    if (key && mode === "require") gathered.open.push({ ...finding, key });
    else gathered.reported.push(finding);
  }
  return gathered;
}

/** The checks passed and did not exercise the change. A waiver lets that land, and does not make it proven. */
export function isUntested({ kind, result, mode, reported }: Gathered): boolean {
  return mode === "remind"
    ? reported.some(({ key }) => key)
    : mode === "require" && result === "failed" && !!kind.testsChange;
}

/** It sends the model back once. */
export function reminds(one: Gathered): boolean {
  return one.mode === "remind" && isUntested(one) && !one.noReminder;
}

/** The code of the blocker that a kind's open findings make, which is also what their waivers are of. */
export function blockerCodeOf({ id, advice }: EvidenceKind): string {
  return advice ? id : "flags";
}
