import { type Static, Type } from "typebox";

export const ROLES = ["explorer", "planner", "plan-reviewer", "verifier", "worker"] as const;

export type Role = (typeof ROLES)[number];

export const THINKING = ["off", "minimal", "low", "medium", "high", "xhigh"] as const;

const Model = (description: string) => Type.String({ minLength: 1, maxLength: 200, description });

const RoleSchema = Type.Object(
  {
    enabled: Type.Optional(Type.Boolean({ description: "Where it is false, the main agent stands in." })),
    model: Type.Optional(Model("As `provider/id`. Else `roles.model`, else the main agent's.")),
    thinking: Type.Optional(Type.Enum(THINKING, { description: "Else the main agent's level." })),
    fallback: Type.Optional(
      Type.Array(Model("A model."), {
        maxItems: 10,
        description: "Models to try next, in order; each may end in `:<thinking>`.",
      }),
    ),
    maxTurns: Type.Optional(Type.Integer({ minimum: 1, description: "The most requests to a model in one run." })),
    timeoutSeconds: Type.Optional(
      Type.Number({ exclusiveMinimum: 0, maximum: 86_400, description: "The longest that one model may take." }),
    ),
    maxDollars: Type.Optional(Type.Number({ exclusiveMinimum: 0, description: "The most that one run may cost." })),
  },
  { additionalProperties: false },
);

export const ReadersSchema = Type.Object(
  {
    ...Type.Omit(RoleSchema, ["enabled"]).properties,
    model: Type.Optional(Model("The model that writes module notes, reviews and audits. Else Pi's own.")),
    thinking: Type.Optional(Type.Enum(THINKING, { description: "Else Pi's own level." })),
  },
  { additionalProperties: false },
);

export const RolesSchema = Type.Object({
  enabled: Type.Optional(
    Type.Boolean({ description: "Gives the model `belay_delegate`, and has each finish reviewed." }),
  ),
  critique: Type.Optional(
    Type.Enum(["off", "risk-based", "always"], { description: "Which plans the plan-reviewer sees before you do." }),
  ),
  model: Type.Optional(Model("The model of each role that names none.")),
  explorer: Type.Optional(RoleSchema),
  planner: Type.Optional(RoleSchema),
  "plan-reviewer": Type.Optional(RoleSchema),
  verifier: Type.Optional(RoleSchema),
  worker: Type.Optional(RoleSchema),
});

type RolesFile = Static<typeof RolesSchema>;
type RoleFile = Static<typeof RoleSchema>;

export type RoleSettings = Required<Omit<RoleFile, "model" | "thinking">> & Pick<RoleFile, "model" | "thinking">;
export type AgentSettings = Omit<RoleSettings, "enabled">;
export type RolesSettings = Required<Pick<RolesFile, "enabled" | "critique">> & Record<Role, RoleSettings>;

export const READER_LIMITS = { fallback: [], maxTurns: 25, timeoutSeconds: 300, maxDollars: 1 };
const READER = { enabled: true, ...READER_LIMITS };
const WORKER = { enabled: false, fallback: [], maxTurns: 80, timeoutSeconds: 1_800, maxDollars: 5 };

/** Key by key, down to each role's. */
export function mergeRoles(user: RolesFile = {}, project: RolesFile = {}): RolesSettings {
  const { enabled = false, critique = "risk-based", model } = { ...user, ...project };
  const roles = ROLES.map((role) => [
    role,
    { ...(role === "worker" ? WORKER : READER), model, ...user[role], ...project[role] },
  ]);
  return { enabled, critique, ...(Object.fromEntries(roles) as Record<Role, RoleSettings>) };
}

export function isEnabled(roles: RolesSettings, role: Role): boolean {
  return roles.enabled && roles[role].enabled;
}
