import { type Static, Type } from "typebox";

const strings = (description?: string) => Type.Array(Type.String(), description ? { description } : {});

/** The parameters of `belay_plan`. They go out with every request, so each word must earn its place. */
export const PlanInputSchema = Type.Object({
  title: Type.String(),
  goal: Type.String(),
  users: Type.Optional(Type.String()),
  constraints: Type.Optional(strings()),
  assumptions: Type.Optional(strings()),
  rejected: Type.Optional(strings("Alternatives")),
  criteria: Type.Array(
    Type.Object({
      id: Type.String({ description: "C1, C2…" }),
      text: Type.String(),
      tests: Type.Optional(strings("Titles of tests that must pass")),
    }),
    {
      description: "Observable results; each needs a slice",
    },
  ),
  slices: Type.Array(
    Type.Object({
      id: Type.String({ description: "S1, S2…" }),
      title: Type.String(),
      files: strings("Paths or globs, tests too"),
      criteria: strings("Ids"),
      checks: Type.Optional(strings("Shell commands beyond the project's")),
      dependsOn: Type.Optional(strings()),
      skills: Type.Optional(strings()),
    }),
  ),
});
export type PlanInput = Static<typeof PlanInputSchema>;

const CriterionSchema = Type.Object({ id: Type.String(), text: Type.String() });
export type Criterion = Static<typeof CriterionSchema>;

const SliceSchema = Type.Object({
  id: Type.String(),
  title: Type.String(),
  files: strings(),
  criteria: strings(),
  checks: strings(),
  dependsOn: strings(),
  skills: strings(),
});
export type Slice = Static<typeof SliceSchema>;
export type SliceField = Exclude<keyof Slice, "id" | "title">;

/** A plan after `normalisePlan`: nothing is optional. */
export const PlanSchema = Type.Object({
  title: Type.String(),
  goal: Type.String(),
  users: Type.String(),
  constraints: strings(),
  assumptions: strings(),
  rejected: strings(),
  criteria: Type.Array(CriterionSchema),
  slices: Type.Array(SliceSchema),
});
export type Plan = Static<typeof PlanSchema>;
export type SectionName = Exclude<keyof Plan, "title">;
