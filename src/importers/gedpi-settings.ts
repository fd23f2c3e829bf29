import { isRecord } from "../system/json.ts";
import { THINKING } from "../system/settings/roles.ts";
/** GedPi's settings, as Belay names them. */
export interface Setting {
  path: string[];
  value: unknown;
}

const ROLES = ["explorer", "planner", "plan-reviewer", "verifier", "worker"];
const PREFERENCES = new Map([
  ["autoCommitVerifiedWork", { key: "commit", values: { off: "off", ask: "ask", on: "on" } }],
  [
    "reviewPlanBeforePlannerHandoff",
    { key: "planReview", values: { off: "off", on: "terminal", chat: "terminal", plannotator: "browser" } },
  ],
] as [string, { key: string; values: Record<string, string> }][]);

/** Every value that is not a group, with the keys that lead to it. */
function leavesOf(value: unknown, path: string[] = []): Setting[] {
  if (!isRecord(value) || path.length > 5) return [{ path, value }];
  return Object.entries(value).flatMap(([key, inner]) => leavesOf(inner, [...path, key]));
}

/** GedPi reads preferences only from the user's file, so a project's cannot decide them here either. */
export function settingsOf(file: object, scope: "user" | "project"): { settings: Setting[]; unmapped: string[] } {
  const settings = new Map<string, Setting>();
  const unmapped: string[] = [];
  // `roles` wins over the older `models`.
  const leaves = leavesOf(file).sort((a, b) => Number(b.path[1] === "models") - Number(a.path[1] === "models"));
  for (const leaf of leaves) {
    const setting = leaf.path[0] === "agents" ? agentSetting(leaf) : scope === "user" ? preference(leaf) : undefined;
    if (setting) settings.set(setting.path.join("."), setting);
    else unmapped.push(leaf.path.join("."));
  }
  return { settings: [...settings.values()], unmapped };
}

function preference({ path: [group, name = "", ...deeper], value }: Setting): Setting | undefined {
  const known = group === "preferences" && deeper.length === 0 ? PREFERENCES.get(name) : undefined;
  const word = String(value).toLowerCase();
  return known && Object.hasOwn(known.values, word) ? { path: [known.key], value: known.values[word] } : undefined;
}

function agentSetting({ path, value }: Setting): Setting | undefined {
  const [, key = "", name = "", ...inner] = path;
  const to = (valid: boolean, ...keys: string[]): Setting | undefined =>
    valid ? { path: ["roles", ...keys], value } : undefined;
  const isModel = typeof value === "string" && value !== "";
  if (key === "enabled") return to(!name && typeof value === "boolean", "enabled");
  if (key === "critiqueMode") return to(["off", "risk-based", "always"].includes(value as string), "critique");
  if (key === "defaultModel") return to(isModel && (!name || name === "model"), "model");
  const role = name.replace(/^ged-/, "");
  if (!["roles", "models"].includes(key) || !ROLES.includes(role)) return undefined;
  // A model is a name, or a group that holds the name with its thinking and fallbacks.
  const field = inner.at(-1) ?? "model";
  if (field === "enabled") return to(typeof value === "boolean", role, field);
  if (field === "model") return to(isModel, role, field);
  if (field === "thinking")
    return to(
      THINKING.some((level) => level === value),
      role,
      field,
    );
  const models = [value].flat();
  const isFallback = /^fallback(?:Models)?$/.test(field) && models.every((model) => typeof model === "string");
  return isFallback ? { path: ["roles", role, "fallback"], value: models } : undefined;
}
