/** The settings and the checks that judge a change. The change itself cannot loosen them. */
import { join } from "node:path";
import { modeOf } from "../../evidence/engine.ts";
import type { Slice } from "../../plan/schema.ts";
import { detectChecks } from "../../proof/detect/detect.ts";
import { flagsBetween, lostChecksFlag, settingsFlag } from "../../proof/flags/between.ts";
import type { Flag } from "../../proof/flags/flag.ts";
import { readTexts } from "../../proof/snapshot/texts.ts";
import { sameChecks, type Trust } from "../../proof/trust.ts";
import { Fault, unlessFault } from "../../system/fault.ts";
import { type Project, SETTINGS_PATH } from "../../system/project.ts";
import type { Check, Settings, SettingsFile } from "../../system/settings/schema.ts";
import { mergeSettings, parseSettings, readSettingsFile } from "../../system/settings/settings.ts";
import type { Position } from "../journal/sync.ts";
import { isCleared } from "./waivers.ts";

export interface InForce {
  /** As they were at the baseline, for as long as a change to them stands flagged. */
  settings: Settings;
  /** Files that do not parse, each with its line and cause. */
  problems: string[];
  /** What the settings or detection ask for. */
  wanted: readonly Check[];
  /** The commands whose scripts are watched, and the flags that a change to the settings or the checks raises. */
  flags: { commands: string[]; seen: Flag[] };
  /** The source itself shows that a test was removed. */
  removesTests: boolean;
}

export async function inForce(project: Project, position: Position, trust: Trust, slice?: Slice): Promise<InForce> {
  const { work, changes, content } = position;
  const files = await settingsFiles(project, position);
  const { user, written, atBaseline, problems } = files;
  const required = modeOf("checks-changed", mergeSettings(user, atBaseline).evidence) === "require";
  const stands = (flag: Flag): boolean => required && flag.kind === "checks-changed" && !isCleared(flag, work, slice);
  // The user's own edit needs no flag, unless it leaves checks that they have yet to confirm.
  const vouched =
    !work?.step.touched.includes(SETTINGS_PATH) && sameChecks(written.checks ?? [], trust.confirmed ?? []);
  const seen = vouched ? [] : settingsFlag(atBaseline, written);
  const settings = mergeSettings(user, seen.some((flag) => !isCleared(flag, work, slice)) ? atBaseline : written);
  if (trust.styled?.over === settings.style) settings.style = trust.styled.style;

  const detected = settings.checks ? [] : detectChecks(project.root, project.repo.top);
  const earlier = settings.checks ?? work?.detected ?? [];
  const commands = [...new Set([...earlier, ...(trust.confirmed ?? [])].map(({ run }) => run))];
  const raised = work ? await flagsBetween(project, work.baseline, content.tree, changes, commands) : [];
  if (changes.length > 0 && !settings.checks && !raised.some(stands)) seen.push(...lostChecksFlag(earlier, detected));
  const tampered = [...seen, ...raised].some(stands) && earlier.length > 0;
  return {
    settings,
    problems,
    wanted: settings.checks ?? (tampered ? earlier : detected),
    flags: { commands, seen },
    removesTests: raised.some(({ kind }) => kind === "test-removed"),
  };
}

async function settingsFiles(
  project: Project,
  { work, changes }: Position,
): Promise<Record<"user" | "written" | "atBaseline", SettingsFile> & { problems: string[] }> {
  const read = await Promise.all(
    [project.userSettings, join(project.root, SETTINGS_PATH)].map((path) => unlessFault(() => readSettingsFile(path))),
  );
  const [user = {}, written = {}] = read.map((file) => (file instanceof Fault ? {} : file));
  const problems = read.flatMap((file) => (file instanceof Fault ? file.message : []));
  if (!work || !changes.some(({ path }) => path === SETTINGS_PATH))
    return { user, written, atBaseline: written, problems };
  const text = (await readTexts(project, work.baseline, [SETTINGS_PATH])).get(SETTINGS_PATH);
  const old = await unlessFault(() => parseSettings(text ?? "", SETTINGS_PATH));
  return { user, written, atBaseline: old instanceof Fault ? {} : old, problems };
}
