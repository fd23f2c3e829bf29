import { BELAY } from "../../setup/contents.ts";
import { describePlan, planJson } from "../../setup/describe.ts";
import { chosenPi, versionOfPi } from "../../setup/installer.ts";
import { choosePacks, namesOf, packsNamed } from "../../setup/packs.ts";
import { flagOf, placeOf } from "../../setup/place.ts";
import { installedIn, isIdle, planOf, siteOf } from "../../setup/plan.ts";
import { ACTIONS, requestFor, unrecordedIn, usualPacks } from "../../setup/request.ts";
import { availableIn } from "../../setup/standing.ts";
import { isInterrupted } from "../../setup/transaction.ts";
import { Fault, unlessFault } from "../../system/fault.ts";
import { packageVersions } from "../../system/package.ts";
import type { Answer, Console, Invocation } from "./console.ts";
import { change, commandLine, paragraphs, prepare, type SetupOptions } from "./setup-change.ts";

const DONE = {
  install: "Belay is installed.",
  update: "The installation is up to date.",
  uninstall: "Belay is uninstalled. Your memory, evidence and Belay's settings are kept.",
};

export async function setup({ words, options: given }: Invocation, io: Console): Promise<Answer> {
  const options: SetupOptions = given;
  const isPreview = (words[0] ?? "plan") === "plan";
  const typed = words.slice(isPreview ? 1 : 0).join(" ") || "install";
  const action = ACTIONS.find((one) => one === typed);
  if (!action) throw new Fault(`\`belay setup\` takes plan, install, update or uninstall, and not "${typed}".`);
  if (action === "uninstall" && options.packs) throw new Fault("To remove only some packs, run `belay packs remove`.");
  let packs = options.packs && packsNamed(options.packs);
  const place = placeOf(await io.project(), options.local);
  if (!isPreview) await prepare(`setup ${action}`, place, io);

  const site = siteOf(place);
  const offline = options.skipPackageInstall;
  if (action === "update" && installedIn(site).length === 0)
    throw new Fault(`Nothing is set up in ${place.root}. Run \`belay setup install${flagOf(place)}\`.`);
  const remarks = action === "uninstall" ? await remarksOnLeftovers() : await remarksOnPi();
  if (action === "install" && !packs && !installedIn(site).includes(BELAY)) {
    const { dialog } = io.actor;
    const asks = dialog && !isPreview && !options.yes && !offline && availableIn(site).length > 0;
    packs = asks ? await choosePacks(dialog, availableIn(site)) : usualPacks(site, offline);
    if (!packs) {
      const message = `Nothing was changed. To go on, run \`${commandLine("setup install", options)} --yes\`.`;
      return { code: 3, text: message, json: { ok: false, state: "waiting", message } };
    }
    if (!asks)
      remarks.push(
        `No packs were named, so ${packs.length > 0 ? `it adds ${namesOf(packs).join(", ")}` : "it adds none"}. Choose with --packs <names>, or --packs none; \`belay packs\` lists them.`,
      );
  }
  const request = { ...requestFor(action, site, packs ?? []), offline };
  const command = commandLine(`setup ${action}${packs ? ` --packs ${namesOf(packs).join() || "none"}` : ""}`, options);
  if (!isPreview)
    return change(place, request, { command, done: DONE[action], remark: remarks.join("\n") }, options, io);

  const plan = planOf(site, request);
  const interrupted = isInterrupted(place.state);
  const force = plan.changes.some(({ edited }) => edited) ? " --force" : "";
  const message = paragraphs(
    interrupted && "An earlier run has not finished. It is rolled back first, and this plan starts from there.",
    remarks.join("\n"),
    isIdle(plan) ? "Nothing to change." : `Nothing was changed. To make these changes, run \`${command}${force}\`.`,
  );
  return {
    code: 0,
    text: paragraphs(describePlan(plan, place), message),
    json: { ok: true, state: "planned", root: place.root, interrupted, ...planJson(plan), message },
  };

  async function remarksOnLeftovers(): Promise<string[]> {
    const paths = await unlessFault(() => unrecordedIn(site));
    return (Array.isArray(paths) ? paths : []).map(
      (path) => `Belay is also in ${path}, and setup has no record of adding it. It stays until you take it out.`,
    );
  }

  async function remarksOnPi(): Promise<string[]> {
    const pi = chosenPi();
    if (!pi) return [];
    const [found, wanted] = [await versionOfPi(pi, place), packageVersions().pi];
    if (!found)
      throw new Fault(`BELAY_PI is ${process.env.BELAY_PI}, which does not run as Pi. Correct it or unset it.`);
    return found === wanted ? [] : [`BELAY_PI is Pi ${found}, and Belay is made for ${wanted}.`];
  }
}
