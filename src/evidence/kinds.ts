import { debris } from "./debris.ts";
import { FLAGS } from "./flags.ts";
import type { EvidenceKind } from "./kind.ts";
import { secrets } from "./secrets.ts";

export const KINDS: readonly EvidenceKind[] = [secrets, debris, ...FLAGS];
