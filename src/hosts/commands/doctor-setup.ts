import which from "which";
import { BELAY } from "../../setup/contents.ts";
import { type Ailment, examinePlace } from "../../setup/health.ts";
import { examineHost, hostsInUse } from "../../setup/hosts/health.ts";
import { chosenPi, versionOfPi } from "../../setup/installer.ts";
import { placeOf } from "../../setup/place.ts";
import { installedIn, siteOf } from "../../setup/plan.ts";
import { Fault, unlessFault } from "../../system/fault.ts";
import { packageVersions } from "../../system/package.ts";
import type { Project } from "../../system/project.ts";
import { printable } from "../../system/text/wording.ts";

export async function examineSetup(project: Project): Promise<Ailment[]> {
  const [user, local] = [placeOf(project), placeOf(project, true)];
  const ailments = [...[user, local].flatMap(examinePlace), ...hostsInUse(project).flatMap(examineHost)].map((one) => ({
    ...one,
    detail: printable(one.detail),
  }));
  const isInstalled = await unlessFault(() =>
    [user, local].some((place) => installedIn(siteOf(place)).includes(BELAY)),
  );
  // Once set up, Belay is loaded by the user's own Pi, which no pin holds to a version.
  const onPath = isInstalled && !(isInstalled instanceof Fault) ? which.sync("pi", { nothrow: true }) : null;
  const pi = chosenPi() ?? (onPath && [onPath]);
  if (!pi) return ailments;
  const [found, wanted] = [await versionOfPi(pi, user), packageVersions().pi];
  if (found === wanted) return ailments;
  const detail = `${pi.at(-1)} ${found ? `is Pi ${found}` : "does not run"}; Belay is made for ${wanted}`;
  const fix = `Run \`npm install -g @earendil-works/pi-coding-agent@${wanted}\`, or point BELAY_PI at that version.`;
  return [...ailments, { name: "setup", status: "warning", detail, fix }];
}
