import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { applyEdits, modify } from "jsonc-parser";
import writeFileAtomic from "write-file-atomic";
import { readOptional } from "./files.ts";
import { BOM, MAX_SETTINGS_BYTES, parseSettings } from "./settings.ts";
import type { Check } from "./settings-schema.ts";

/** The text with one setting changed, and its comments, line endings and BOM kept. */
export function withSetting(source: string, key: string[], value: unknown): string {
  const text = source.replace(BOM, "");
  const formattingOptions = { insertSpaces: !text.includes("\n\t"), tabSize: 2 };
  return (source.startsWith(BOM) ? BOM : "") + applyEdits(text, modify(text, key, value, { formattingOptions }));
}

export function writeSettings(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileAtomic.sync(path, text);
}

/** A file that does not parse is left alone. */
export function writeChecks(path: string, checks: readonly Check[] | undefined): void {
  const source = readOptional(path, MAX_SETTINGS_BYTES) ?? "{}\n";
  parseSettings(source, path);
  writeSettings(path, withSetting(source, ["checks"], checks));
}
