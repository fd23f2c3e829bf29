import { BELAY } from "../../setup/contents.ts";
import { hostNamed } from "../../setup/hosts/names.ts";
import { chosenPi, versionOfPi } from "../../setup/installer.ts";
import { choosePacks, namesOf, packsNamed } from "../../setup/packs.ts";
import { flagOf, placeOf } from "../../setup/place.ts";
import { installedIn, siteOf } from "../../setup/plan.ts";
import { ACTIONS, requestFor, unrecordedIn, usualPacks } from "../../setup/request.ts";
import { availableIn } from "../../setup/standing.ts";
import { Fault, unlessFault } from "../../system/fault.ts";
import { packageVersions } from "../../system/package.ts";
import type { Answer, Console, Invocation } from "./console.ts";
import { change, commandLine, prepare, preview, type SetupOptions } from "./setup-change.ts";
import { elsewhere, setupHost } from "./setup-host.ts";

const DONE = {
  install: "Belay is installed.",
  update: "The installation is up to date.",
  uninstall: "Belay is uninstalled. Your memory, evidence and Belay's settings are kept.",
};

export async function setup({ words, options: given }: Invocation, io: Console): Promise<Answer> {
  const options: SetupOptions = given;
  const isPreview = (words[0] ?? "plan") === "plan";
  const action = actionNamed(words.slice(isPreview ? 1 : 0).join(" ") || "install");
  const host = chosenHost(options, action);
  if (host) return setupHost({ host, action, isPreview }, options, io);
  if (action === "uninstall" && options.packs) throw new Fault("To remove only some packs, run `belay packs remove`.");
  let packs = options.packs && packsNamed(options.packs);
  const place = placeOf(await io.project(), options.local);
  if (!isPreview) await prepare(`setup ${action}`, place, io);

  const site = siteOf(place);
  const offline = options.skipPackageInstall;
  const others = elsewhere(await io.project(), place, action);
  if (action === "update" && installedIn(site).length === 0)
    throw new Fault(
      [`Nothing is set up in ${place.root}. Run \`belay setup install${flagOf(place)}\`.`, ...others].join("\n"),
    );
  const remarks = action === "uninstall" ? await remarksOnLeftovers() : await remarksOnPi();
  remarks.push(...others);
  if (action === "install" && !packs && !installedIn(site).includes(BELAY)) {
    const { dialog } = io.actor;
    const asks = dialog && !isPreview && !options.yes && !offline && availableIn(site).length > 0;
    packs = asks ? await choosePacks(dialog, availableIn(site)) : usualPacks(site, offline);
    if (!packs) {
      const message = `Nothing was changed. To go on, run \`${commandLine("setup install", options)} --yes\`.`;
      return { code: 3, text: message, json: { ok: false, state: "waiting", message } };
    }
    if (!asks) remarks.push(remarkOnUsualPacks(namesOf(packs)));
  }
  const request = { ...requestFor(action, site, packs ?? []), offline };
  const command = commandLine(`setup ${action}${packs ? ` --packs ${namesOf(packs).join() || "none"}` : ""}`, options);
  const wording = { command, done: DONE[action], remark: remarks.join("\n") };
  return isPreview ? preview(place, request, wording) : change(place, request, wording, options, io);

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

type Action = (typeof ACTIONS)[number];

function actionNamed(typed: string): Action {
  const action = ACTIONS.find((one) => one === typed);
  if (!action) throw new Fault(`\`belay setup\` takes plan, install, update or uninstall, and not "${typed}".`);
  return action;
}

function chosenHost(options: SetupOptions, action: Action): ReturnType<typeof hostNamed> {
  if (options.host && options.host.length > 1) throw new Fault("Give one --host at a time.");
  const host = hostNamed(options.host?.[0]);
  if (options.root !== undefined && (host !== "claude-desktop" || action === "uninstall"))
    throw new Fault(
      "--root is for installing with --host claude-desktop. The other hosts find the project themselves.",
    );
  return host;
}

function remarkOnUsualPacks(names: readonly string[]): string {
  return `No packs were named, so it adds ${names.join(", ") || "none"}. Choose with --packs <names>, or --packs none; \`belay packs\` lists them.`;
}
