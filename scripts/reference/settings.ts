import type { Schema } from "../../src/preferences/keys.ts";
import { ALL_SETTINGS } from "../../src/preferences/keys.ts";
import { ROLES } from "../../src/system/settings/roles.ts";
import { DEFAULT_SETTINGS } from "../../src/system/settings/schema.ts";
import { MAX_SETTINGS_BYTES } from "../../src/system/settings/settings.ts";
import { code, page, table } from "./markdown.ts";

export function settingsPage(): string {
  return page("Settings", "src/system/settings/schema.ts", [
    "`.belay/settings.json` in the project overrides `belay/settings.json` in Pi's agent folder (`~/.pi/agent`), key by key. Both files are optional.",
    `Comments and trailing commas are accepted and kept. A file may be up to ${MAX_SETTINGS_BYTES / 1024} KB of UTF-8. One that does not parse is reported with its line, and never rewritten.`,
    "## Changing them",
    table(
      ["Command", "Does"],
      [
        [
          "`/belay settings`, `belay settings`",
          "Opens an editor of every key. Without a terminal, or with `--json`, lists them.",
        ],
        ["`belay settings smallChange`", "Shows a key or a group, with the file that each value comes from"],
        ["`belay settings commit on`", "Sets a key in your own file"],
        ["`belay settings commit on --project`", "Sets it in the project's"],
        ["`belay settings commit default`", "Removes a key or a group from the file"],
      ],
    ),
    "A list of words is given with commas between them, and `checks` as JSON. Each change is saved at once. Changing a setting is refused in the agent's shell. Your change to the project's file stays out of the agent's commit and raises no flag, unless the agent has edited that file too.",
    "## JSON Schema",
    "[settings.schema.json](../settings.schema.json), at the root of the package, gives an editor completion and validation. Name it by its path from the settings file:",
    '```json\n{ "$schema": "../node_modules/pi-belay/settings.schema.json" }\n```',
    "## Keys",
    "`a.b` is the key `b` of the object `a`, and `a[].b` is the key `b` of each item in the list `a`.",
    `\`<role>\` is one of ${ROLES.map(code).join(", ")}.`,
    table(["Key", "Value", "Default", "Meaning"], withRolesOnce(keyRows(ALL_SETTINGS.schema, "", DEFAULT_SETTINGS))),
    "## Defaults",
    `\`\`\`json\n${defaults()}\n\`\`\``,
  ]);
}

/** Each role takes one line. */
function defaults(): string {
  const role = new RegExp(`(?<="(?:${ROLES.join("|")})": )\\{[^}]*\\}`, "g");
  return JSON.stringify(DEFAULT_SETTINGS, null, 2).replace(role, (keys) => keys.replace(/\s+/g, " "));
}

/** The roles have the same keys, so each is shown once, with any default that differs from the first role's. */
function withRolesOnce(rows: string[][]): string[][] {
  const [first, ...others] = ROLES;
  const keyOf = (role: string): string => `\`roles.${role}.`;
  return rows.flatMap((row) => {
    const [key = "", value = "", usual = "", meaning = ""] = row;
    if (others.some((role) => key.startsWith(keyOf(role)))) return [];
    if (!key.startsWith(keyOf(first))) return [row];
    const unusual = others.flatMap((role) => {
      const own = rows.find(([name]) => name === key.replace(keyOf(first), keyOf(role)))?.[2];
      return own === usual ? [] : `${role}: ${own}`;
    });
    return [[key.replace(keyOf(first), keyOf("<role>")), value, [usual, ...unusual].join("; "), meaning]];
  });
}

/** A row for every key below `path`, however deep. */
export function keyRows(schema: Schema, path: string, defaults?: unknown): string[][] {
  if (schema.items) return keyRows(schema.items, `${path}[]`);
  if (schema.anyOf) return schema.anyOf.flatMap((choice) => keyRows(choice, path, defaults));
  const freelyNamed = Object.values(schema.patternProperties ?? {}).map((child) => ["<name>", child] as const);
  return [...Object.entries(schema.properties ?? {}), ...freelyNamed].flatMap(([key, child]) => {
    const name = path ? `${path}.${key}` : key;
    const fallback: unknown = Object(defaults)[key] ?? child.default;
    const below = keyRows(child, name, fallback);
    // An object that only groups keys has nothing to say for itself.
    if (child.properties && !child.description) return below;
    const shown = fallback === undefined || child.properties ? "" : literal(fallback);
    const row = [code(name), values(child), schema.required?.includes(key) ? "required" : shown];
    return [[...row, child.description ?? ""], ...below];
  });
}

function values(schema: Schema): string {
  if (schema.enum) return schema.enum.map(literal).join(", ");
  if (schema.anyOf) return schema.anyOf.map(values).join(" or ");
  if ("const" in schema) return literal(schema.const);
  const limits = [
    schema.minimum !== undefined && `at least ${schema.minimum}`,
    schema.exclusiveMinimum !== undefined && `above ${schema.exclusiveMinimum}`,
    schema.maximum !== undefined && `at most ${schema.maximum}`,
    schema.maxItems !== undefined && `at most ${schema.maxItems} items`,
    schema.maxLength !== undefined && `at most ${schema.maxLength} characters`,
  ];
  return [schema.items ? `list of ${values(schema.items)}` : schema.type, ...limits].filter(Boolean).join(", ");
}

function literal(value: unknown): string {
  return code(JSON.stringify(value));
}
