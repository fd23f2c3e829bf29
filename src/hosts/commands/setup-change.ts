/** What `setup` and `packs` share: show a plan, have it confirmed, and carry it out. */
import { isDeepStrictEqual } from "node:util";
import { apply, recover } from "../../setup/apply.ts";
import { adviceOn, describePlan, planJson } from "../../setup/describe.ts";
import { installerWith } from "../../setup/installer.ts";
import type { Place } from "../../setup/place.ts";
import { isIdle, planOf, type Request, siteOf } from "../../setup/plan.ts";
import { isInterrupted } from "../../setup/transaction.ts";
import { needPerson, OWN_TERMINAL } from "../../system/package.ts";
import type { Answer, Console, Invocation } from "./console.ts";

export type SetupOptions = Invocation<"setup" | "packs">["options"];

export const paragraphs = (...texts: (string | false | undefined)[]): string => texts.filter(Boolean).join("\n\n");

/** Comes before any change, and before any question. */
export async function prepare(command: string, place: Place, io: Console): Promise<void> {
  needPerson(`\`belay ${command}\``, OWN_TERMINAL);
  if (await recover(place)) io.err("An earlier run did not finish, and was rolled back.");
}

export interface Wording {
  /** The command that does the same again, without --yes and --force. */
  command: string;
  done: string;
  remark?: string | undefined;
}

export function preview(place: Place, request: Request, { command, remark }: Wording): Answer {
  const plan = planOf(siteOf(place), request);
  const interrupted = isInterrupted(place.state);
  const force = plan.changes.some(({ edited }) => edited) ? " --force" : "";
  const message = paragraphs(
    interrupted && "An earlier run has not finished. It is rolled back first, and this plan starts from there.",
    remark,
    isIdle(plan) ? "Nothing to change." : `Nothing was changed. To make these changes, run \`${command}${force}\`.`,
  );
  return {
    code: 0,
    text: paragraphs(describePlan(plan, place), message),
    json: { ok: true, state: "planned", host: place.host, root: place.root, interrupted, ...planJson(plan), message },
  };
}

export async function change(
  place: Place,
  request: Request,
  words: Wording,
  options: SetupOptions,
  io: Console,
): Promise<Answer> {
  const site = siteOf(place);
  const plan = planOf(site, request);
  const shown = paragraphs(describePlan(plan, place), words.remark);
  const answer = (code: Answer["code"], state: string, message: string, preface = shown, more = {}): Answer => ({
    code,
    text: paragraphs(preface, message),
    json: { ok: code === 0, state, host: place.host, root: place.root, ...planJson(plan), ...more, message },
  });
  const installer = installerWith(io.startPi[0] ?? "", io.actor);
  if (isIdle(plan)) {
    // The user has taken the parts out by hand, and only the record of them is left.
    // Or a teammate's update has arrived, and only the record is behind.
    const isBehind = place.host && !isDeepStrictEqual(site.manifest.files, plan.manifest.files);
    if (request.take.length > 0 || isBehind) await apply(place, request, plan, installer);
    return answer(0, "unchanged", "Nothing to change.");
  }
  if (!options.force && plan.changes.some(({ edited }) => edited))
    return answer(
      2,
      "edited",
      `Nothing was changed. To back up your edits and go on, run \`${words.command} --force\`.`,
    );
  const choice = options.yes
    ? "yes"
    : await io.actor.dialog?.choose({
        title: "Make these changes?",
        body: shown,
        options: { yes: "Make them", no: "Change nothing" },
      });
  if (choice === "no") return answer(0, "declined", "Nothing was changed.", "");
  if (!choice)
    return answer(
      3,
      "waiting",
      `Nothing was changed. To go on, run \`${words.command}${options.force ? " --force" : ""} --yes\`.`,
    );

  const { backups, leftOver } = await apply(place, request, plan, installer);
  const lines = [
    place.host ? words.done : `${words.done} A Pi that is running needs /reload.`,
    ...(!place.host && place.local && request.put.length > 0
      ? [`Pi loads it when started in ${place.root}, once you trust that folder.`]
      : []),
    ...(backups ? [`Your edited files are in ${backups}.`] : []),
    ...leftOver.map((name) => `${name} is still in ${place.downloads}.`),
    ...adviceOn(plan),
  ];
  return answer(0, "changed", lines.join("\n"), options.yes ? shown : "", { backups });
}

export function commandLine(words: string, { local, skipPackageInstall }: SetupOptions): string {
  return `belay ${words}${local ? " --local" : ""}${skipPackageInstall ? " --skip-package-install" : ""}`;
}
