import { type Static, Type } from "typebox";
import { CommandsSchema } from "./commands.ts";
import {
  type AgentSettings,
  mergeRoles,
  READER_LIMITS,
  ReadersSchema,
  RolesSchema,
  type RolesSettings,
} from "./roles.ts";
import { RUN_DEFAULTS, RunSchema, type RunSettings } from "./run.ts";

export const DEFAULT_TIMEOUT_SECONDS = 600;

export const CheckSchema = Type.Object(
  {
    name: Type.String({ pattern: "^[^\\x00-\\x1f]{1,60}$", description: "Shown in status and in commit trailers." }),
    run: Type.String({
      minLength: 1,
      maxLength: 10_000,
      description: "A Bash command, run in the project root. Its exit code decides.",
    }),
    timeoutSeconds: Type.Optional(
      Type.Number({
        exclusiveMinimum: 0,
        maximum: 86_400,
        default: DEFAULT_TIMEOUT_SECONDS,
        description: "The deadline, after which the whole process tree is ended.",
      }),
    ),
    when: Type.Optional(
      Type.Enum(["slice", "end"], {
        default: "slice",
        description: "`end` runs only with a plan's last slice or `belay verify --all`, and is deferred until then.",
      }),
    ),
    paths: Type.Optional(
      Type.Array(Type.String({ minLength: 1 }), {
        default: ["**"],
        description: "The check runs only when a changed file matches. Paths, folders or globs; `!` excludes.",
      }),
    ),
    report: Type.Optional(
      Type.String({
        minLength: 1,
        description:
          "A path or glob of the JUnit XML or TAP files that it writes, where Belay does not find them itself.",
      }),
    ),
    coverage: Type.Optional(
      Type.String({
        minLength: 1,
        description:
          "A path or glob of the LCOV, Cobertura or JaCoCo files that it writes. Node, Python and Go need none.",
      }),
    ),
  },
  { additionalProperties: false },
);

export type Check = Static<typeof CheckSchema>;

export const ModeSchema = Type.Enum(["off", "report", "remind", "require"]);
export type Mode = Static<typeof ModeSchema>;

const count = (description: string, minimum: number) => Type.Optional(Type.Integer({ minimum, description }));

/** One settings file. Unknown top-level keys are let through, so that a file written for a later Belay still opens. */
export const SettingsFileSchema = Type.Object({
  checks: Type.Optional(
    Type.Array(CheckSchema, { maxItems: 100, description: "The project's checks. Detected when left out." }),
  ),
  evidence: Type.Optional(
    Type.Object(
      {
        allow: Type.Optional(
          Type.Array(Type.String({ minLength: 1 }), {
            description:
              "Files that may hold secrets or debris, such as a test's keys. Paths, folders or globs; `!` excludes.",
          }),
        ),
        budgetSeconds: Type.Optional(
          Type.Number({
            exclusiveMinimum: 0,
            maximum: 86_400,
            description: "How long `fails-before` and `mutants` may take together. What does not fit is unavailable.",
          }),
        ),
      },
      // Any other key is a kind of evidence, perhaps one of a later Belay.
      { additionalProperties: ModeSchema },
    ),
  ),
  verifyOnStop: Type.Optional(
    Type.Enum(["auto", "always", "never"], {
      description:
        "Whether Belay runs the checks when the model stops with unproven changes. With a person present, `auto` does so only if they last took under 15 s.",
    }),
  ),
  commit: Type.Optional(
    Type.Enum(["ask", "on", "off"], { description: "Whether finishing commits after a prompt, at once, or never." }),
  ),
  planReview: Type.Optional(
    Type.Enum(["terminal", "browser", "off"], {
      description: "`browser` also opens each plan there. `off` accepts the model's plans by policy.",
    }),
  ),
  style: Type.Optional(
    Type.Enum(["drive", "pair"], {
      description:
        "With `pair` you drive and the agent navigates. `/pair` switches it on this machine, until this setting next changes.",
    }),
  ),
  strict: Type.Optional(
    Type.Boolean({
      description: "Every request is clarified, explored, planned and reviewed, unless you mark it trivial.",
    }),
  ),
  smallChange: Type.Optional(
    Type.Object(
      {
        files: count("The most files that one request may change without a plan.", 0),
        lines: count("The most added plus deleted lines that one request may change without a plan.", 0),
      },
      { additionalProperties: false },
    ),
  ),
  maxAttempts: count("Failed attempts at one slice or small change before it is parked.", 1),
  map: Type.Optional(
    Type.Object(
      {
        tokens: count(
          "The most tokens in the map that is sent when the task changes. `0` sends none, and builds an index only when asked.",
          0,
        ),
      },
      { additionalProperties: false },
    ),
  ),
  memory: Type.Optional(
    Type.Object(
      { tokens: count("The most tokens in the briefing that opens a conversation. `0` sends none.", 0) },
      { additionalProperties: false },
    ),
  ),
  look: Type.Optional(
    Type.Enum(["belay", "plain"], {
      description: "`plain` leaves Pi's own header, editor, messages and footer as they are.",
    }),
  ),
  rtk: Type.Optional(
    Type.Boolean({ description: "Whether the model's shell commands go through RTK when it is on the PATH." }),
  ),
  updateCheck: Type.Optional(Type.Boolean({ description: "Whether an interactive start looks for a newer Belay." })),
  commands: Type.Optional(CommandsSchema),
  roles: Type.Optional(RolesSchema),
  readers: Type.Optional(ReadersSchema),
  run: Type.Optional(RunSchema),
  baseBranch: Type.Optional(
    Type.String({ minLength: 1, maxLength: 200, description: "The branch that work is merged into. Else detected." }),
  ),
});

export type SettingsFile = Static<typeof SettingsFileSchema>;

export type Settings = Required<Omit<SettingsFile, keyof Merged>> & Merged;

/** The keys that have no default, or are merged field by field. */
interface Merged {
  checks?: Check[];
  baseBranch?: string;
  evidence: { allow: string[]; budgetSeconds: number } & Record<string, Mode | string[] | number | undefined>;
  readers: AgentSettings;
  smallChange: { files: number; lines: number };
  map: { tokens: number };
  memory: { tokens: number };
  roles: RolesSettings;
  run: RunSettings;
}

export const DEFAULT_SETTINGS: Settings = {
  evidence: { allow: [], budgetSeconds: 20 },
  verifyOnStop: "auto",
  commit: "ask",
  planReview: "terminal",
  style: "drive",
  strict: false,
  look: "belay",
  rtk: true,
  updateCheck: true,
  commands: { commit: {}, push: {} },
  smallChange: { files: 3, lines: 80 },
  maxAttempts: 3,
  map: { tokens: 1000 },
  memory: { tokens: 1200 },
  roles: mergeRoles(),
  readers: READER_LIMITS,
  run: RUN_DEFAULTS,
};
