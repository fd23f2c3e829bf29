import { type Static, Type } from "typebox";

const limit = (description: string) => Type.Optional(Type.Number({ exclusiveMinimum: 0, description }));

export const RunSchema = Type.Object(
  {
    setup: Type.Optional(
      Type.String({
        minLength: 1,
        maxLength: 10_000,
        description:
          "A Bash command that readies each worktree of `belay run`, such as `npm ci`. Else your installed dependencies are copied in.",
      }),
    ),
    strongerModel: Type.Optional(
      Type.String({
        minLength: 1,
        maxLength: 200,
        description: "Gets `maxAttempts` of its own at a slice before that is parked. As `provider/id`.",
      }),
    ),
    maxDollars: limit("The most that all runs of one plan may cost together."),
    maxTokens: limit("The most tokens that all runs of one plan may use, cached ones included."),
    maxMinutes: limit("The most time that agents may spend on one plan, added up over workers and runs."),
    sliceDollars: limit("What one slice may cost before it is parked."),
    sliceMinutes: limit("How long agents may spend on one slice before it is parked."),
    backoffSeconds: Type.Optional(
      Type.Number({
        minimum: 0,
        maximum: 3_600,
        description: "The first wait after Pi has given up on a provider's error. It doubles, for five waits in all.",
      }),
    ),
  },
  { additionalProperties: false },
);

export const RUN_DEFAULTS = {
  maxDollars: 50,
  maxTokens: 200_000_000,
  maxMinutes: 480,
  sliceDollars: 10,
  sliceMinutes: 60,
  backoffSeconds: 30,
};

export type RunSettings = Static<typeof RunSchema> & typeof RUN_DEFAULTS;
