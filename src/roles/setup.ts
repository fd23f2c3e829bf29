/** `belay roles setup`. Nothing is written until the person saves. */
import type { Dialog } from "../system/dialog.ts";
import { ROLES, type Role, type RoleSettings, type RolesSettings, THINKING } from "../system/settings/roles.ts";
import { type Change, modelsLike } from "./configure.ts";

/** Pi's selector does not scroll, so a longer list is narrowed first. */
const MAX_LISTED = 15;
const MAX_FALLBACKS = 10;
const MAIN = "The main agent's";
const PURPOSES: Record<Role, string> = {
  explorer: "Scouts the code before a change.",
  planner: "Drafts or sharpens a plan.",
  "plan-reviewer": "Critiques a plan before you see it.",
  verifier: "Reviews the diff at each finish.",
  worker: "Carries out one accepted slice in a process of its own.",
};
const CRITIQUE = { "risk-based": "Risky plans", always: "Every plan", off: "None" };

/** Undefined when the person leaves without saving. */
export async function setUp(
  dialog: Dialog,
  models: readonly string[],
  now: RolesSettings,
): Promise<Change[] | undefined> {
  const roles = structuredClone({ ...now, enabled: true });
  const changes: Change[] = [{ key: ["enabled"], value: true }];
  for (;;) {
    const options = {
      ...(Object.fromEntries(ROLES.map((role) => [role, `${role}: ${summary(roles[role])}`])) as Record<Role, string>),
      critique: `critique: ${roles.critique}`,
      save: now.enabled ? "Save" : "Save, and switch the roles on",
    };
    const picked = await dialog.choose({ title: "Roles", body: "Escape leaves without saving.", options });
    if (picked === undefined) return undefined;
    if (picked === "save") return changes;
    if (picked === "critique") {
      const mode = await dialog.choose({ title: "Which plans does the plan-reviewer see?", options: CRITIQUE });
      if (mode) changes.push({ key: ["critique"], value: mode });
      roles.critique = mode ?? roles.critique;
      continue;
    }
    const chosen = await setUpRole(dialog, models, picked);
    Object.assign(roles[picked], chosen);
    changes.push(...Object.entries(chosen ?? {}).map(([key, value]) => ({ key: [picked, key], value })));
  }
}

function summary({ enabled, model = "the default model", thinking, fallback }: RoleSettings): string {
  return enabled ? [thinking ? `${model}:${thinking}` : model, ...fallback].join(", then ") : "off";
}

async function setUpRole(
  dialog: Dialog,
  models: readonly string[],
  role: Role,
): Promise<Partial<RoleSettings> | undefined> {
  const [usual, off, enough] = ["The default: the main agent's, or roles.model", "Switch this role off", "No more"];
  const model = await pickModel(dialog, `The ${role}'s model`, PURPOSES[role], [usual, off], models);
  if (model === undefined) return undefined;
  if (model === off) return { enabled: false };
  const thinking = await pick(dialog, `The ${role}'s thinking level`, [MAIN, ...THINKING]);
  if (thinking === undefined) return undefined;

  const fallback: string[] = [];
  const left = models.filter((one) => one !== model);
  while (left.length > 0 && fallback.length < MAX_FALLBACKS) {
    const body = `Tried when ${fallback.at(-1) ?? "its model"} fails.`;
    const next = await pickModel(dialog, `A fallback for the ${role}`, body, [enough], left);
    if (next === undefined) return undefined;
    if (next === enough) break;
    const level = await pick(dialog, `The thinking level of ${next}`, [`The ${role}'s`, ...THINKING]);
    if (level === undefined) return undefined;
    fallback.push(THINKING.some((one) => one === level) ? `${next}:${level}` : next);
    left.splice(left.indexOf(next), 1);
  }
  return {
    enabled: true,
    model: model === usual ? undefined : model,
    thinking: THINKING.find((one) => one === thinking),
    fallback,
  };
}

export async function pickModel(
  dialog: Dialog,
  title: string,
  body: string,
  first: readonly string[],
  models: readonly string[],
): Promise<string | undefined> {
  const search = `Search all ${models.length} models…`;
  for (let listed = models, note = body; ; ) {
    const labels = [...first, ...(models.length > MAX_LISTED ? [search] : []), ...listed.slice(0, MAX_LISTED)];
    const picked = await pick(dialog, title, labels, note);
    if (picked !== search) return picked;
    listed = modelsLike((await dialog.input("Part of the model's name")) ?? "", models);
    note = `${body} ${listed.length} of ${models.length} match.`;
  }
}

function pick(dialog: Dialog, title: string, labels: readonly string[], body?: string): Promise<string | undefined> {
  return dialog.choose({ title, body, options: Object.fromEntries(labels.map((label) => [label, label])) });
}
