import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { readTrust } from "../../../proof/trust.ts";
import { projectSkills } from "../../../skills/catalogue.ts";
import { type KnownSkill, SKILLS_FOLDER } from "../../../skills/places.ts";
import type { Project } from "../../../system/project.ts";
import { listOf } from "../../../system/text/wording.ts";
import { tell } from "../ui/display.ts";

/** The skills in `.belay/skills` that the model may be told of. A person who is there hears of the others. */
export function trustedSkills(pi: ExtensionAPI, ctx: ExtensionContext, project: Project): KnownSkill[] {
  if (!readTrust(project).on) return [];
  const { skills, problems } = projectSkills(project);
  const waiting = skills.filter(({ trusted }) => !trusted).map(({ name }) => name);
  if (ctx.hasUI && waiting.length > 0)
    tell(pi, ctx, `Skills in ${SKILLS_FOLDER} that are off until you run \`/belay skills trust\`: ${listOf(waiting)}`);
  if (ctx.hasUI && problems.length > 0) tell(pi, ctx, problems.slice(0, 5).join("\n"), "warning");
  return skills.filter(({ trusted }) => trusted);
}
