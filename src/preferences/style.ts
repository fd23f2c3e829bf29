import { join } from "node:path";
import { recordTrust } from "../proof/trust.ts";
import { type Project, SETTINGS_PATH } from "../system/project.ts";
import type { Settings } from "../system/settings/schema.ts";
import { mergeSettings, readSettingsFile } from "../system/settings/settings.ts";

/** A way of working is personal, so the choice is kept on this machine and the shared settings stay as they are. */
export function chooseStyle(project: Project, style: Settings["style"]): Promise<void> {
  const own = readSettingsFile(join(project.root, SETTINGS_PATH));
  return recordTrust(project, {
    type: "styled",
    style,
    over: mergeSettings(readSettingsFile(project.userSettings), own).style,
  });
}
