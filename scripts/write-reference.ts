/** `npm run docs`: writes the pages that are made from the code. */

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../src/system/package.ts";
import { commandsPage } from "./reference/commands.ts";
import { settingsJsonSchema } from "./reference/json-schema.ts";
import { settingsPage } from "./reference/settings.ts";
import { subcommandsModule } from "./reference/subcommands.ts";

/** Each page's text, by its path in the package. */
export async function referencePages(): Promise<Record<string, string>> {
  return {
    "docs/commands.md": await commandsPage(),
    "bin/subcommands.js": subcommandsModule(),
    "docs/settings.md": settingsPage(),
    "settings.schema.json": settingsJsonSchema(),
  };
}

if (import.meta.main) {
  for (const [path, text] of Object.entries(await referencePages())) {
    writeFileSync(join(PACKAGE_ROOT, path), text);
    console.log(`Wrote ${path}`);
  }
}
