/** Gathers the evidence on a change. It owns the order, the modes, cancelling and the cache; a kind owns none of them. */
import { join } from "node:path";
import QuickLRU from "quick-lru";
import { Type } from "typebox";
import { Cancelled } from "../proof/checks/run.ts";
import { digest } from "../system/digest.ts";
import type { Mode, Settings } from "../system/settings/schema.ts";
import { readCache, writeCache } from "../system/storage/cache-file.ts";
import type { Change, Evidence, EvidenceKind, Finding, Lab } from "./kind.ts";
import { KINDS } from "./kinds.ts";

export interface Gathered extends Evidence {
  kind: EvidenceKind;
  mode: Mode;
  /** The findings that nobody has waived: those that block, and those that are only shown. */
  open: (Finding & { key: string })[];
  reported: Finding[];
}

export interface Order extends Lab {
  settings: Settings["evidence"];
  isWaived?(kind: EvidenceKind, finding: Finding & { key: string }): boolean;
  /** Nothing that is stored on this machine is believed. */
  afresh?: boolean;
}

const STAGES = ["static", "quick", "checks", "deep"];

const StoredSchema = Type.Record(
  Type.String(),
  Type.Unsafe<Evidence>(
    Type.Object({ result: Type.String(), summary: Type.String(), findings: Type.Array(Type.Object({})) }),
  ),
);

/** By kind, for each change. What a thorough look found is on disk too, for a status in another process. */
const quick = new QuickLRU<string, Record<string, Evidence>>({ maxSize: 20 });

export function modeOf(id: string, settings: Settings["evidence"]): Mode {
  const chosen = settings[id];
  return typeof chosen === "string" ? chosen : (KINDS.find((kind) => kind.id === id)?.defaultMode ?? "off");
}

/** A kind that is off, or that does not apply, is left out. */
export async function gatherEvidence(change: Change, order: Order): Promise<Gathered[]> {
  const { settings, thorough, afresh, signal } = order;
  const kinds = KINDS.filter((kind) => modeOf(kind.id, settings) !== "off" && kind.applies(change));
  if (kinds.length === 0) return [];
  const { project, ...facts } = change;
  const key = digest([project.root, facts]);
  const file = join(project.local, "results", `evidence-${key}.json`);
  const stored = afresh ? {} : (readCache(file, StoredSchema) ?? {});
  const known = { ...(thorough ? {} : quick.get(key)), ...stored };
  const gathered: Gathered[] = [];
  for (const kind of kinds.sort((a, b) => STAGES.indexOf(a.stage) - STAGES.indexOf(b.stage))) {
    if (signal?.aborted) throw new Cancelled();
    const evidence = known[kind.id] ?? (await kind.collect(change, { thorough, signal }));
    known[kind.id] = evidence;
    gathered.push(judged(kind, evidence, order));
  }
  if (!thorough) quick.set(key, known);
  else if (!afresh && kinds.some(({ id }) => !stored[id])) writeCache(file, known);
  return gathered;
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

/** The code of the blocker that a kind's open findings make, which is also what their waivers are of. */
export function blockerCodeOf({ id, advice }: EvidenceKind): string {
  return advice ? id : "flags";
}
