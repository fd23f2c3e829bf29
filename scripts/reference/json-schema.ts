import type { Schema } from "../../src/preferences/keys.ts";
import { ALL_SETTINGS } from "../../src/preferences/keys.ts";
import { DEFAULT_SETTINGS } from "../../src/system/settings/schema.ts";

export function settingsJsonSchema(): string {
  const { properties } = withDefaults(ALL_SETTINGS.schema, DEFAULT_SETTINGS);
  const schema = {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "Belay settings",
    type: "object",
    allowComments: true,
    allowTrailingCommas: true,
    properties: { $schema: { type: "string", description: "Where an editor finds this schema." }, ...properties },
  };
  // Biome keeps a short list on one line.
  const text = JSON.stringify(schema, null, 2).replace(/\[\n\s+([^[\]{}]*?)\n\s+\]/g, (_whole, items: string) => {
    return `[${items.replace(/\n\s+/g, " ")}]`;
  });
  return `${text}\n`;
}

function withDefaults(schema: Schema, usual: unknown): Schema {
  if (!schema.properties) return usual === undefined ? schema : { ...schema, default: usual };
  const properties = Object.entries(schema.properties).map(([key, child]) => [
    key,
    withDefaults(child, Object(usual)[key]),
  ]);
  return { ...schema, properties: Object.fromEntries(properties) };
}
