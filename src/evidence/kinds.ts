import { cleanCheckout } from "./clean-checkout.ts";
import { coverage } from "./coverage.ts";
import { debris } from "./debris.ts";
import { failsBefore } from "./fails-before.ts";
import { FLAGS } from "./flags.ts";
import type { EvidenceKind } from "./kind.ts";
import { mutants } from "./mutants.ts";
import { newTests } from "./new-tests.ts";
import { oldTests } from "./old-tests.ts";
import { secrets } from "./secrets.ts";

/** Within a stage, they are gathered in this order. */
export const KINDS: readonly EvidenceKind[] = [
  secrets,
  debris,
  ...FLAGS,
  newTests,
  coverage,
  cleanCheckout,
  oldTests,
  failsBefore,
  mutants,
];
