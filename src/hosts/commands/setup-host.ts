/** `belay setup --host`. */
import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { hasBelayOnPath, hostsInUse, OFF_PATH } from "../../setup/hosts/health.ts";
import { freshLaunch } from "../../setup/hosts/launch.ts";
import { type Host, TITLES } from "../../setup/hosts/names.ts";
import { flagOf, hostPlaceOf, type Place } from "../../setup/place.ts";
import { installedIn, siteOf } from "../../setup/plan.ts";
import { type ACTIONS, requestFor } from "../../setup/request.ts";
import { Fault } from "../../system/fault.ts";
import { findProject, type Project } from "../../system/project.ts";
import { quoteShell } from "../../system/shell/sketch.ts";
import type { Answer, Console } from "./console.ts";
import { change, prepare, preview, type SetupOptions } from "./setup-change.ts";

type Action = (typeof ACTIONS)[number];

const FIRST_STEPS: Record<Host, { always: string; local?: string }> = {
  claude: {
    always:
      "To pair, run `claude --agent belay-pair`. Claude Code asks before belay_plan, belay_verify and belay_finish, which run checks.",
    local: "It asks each person once whether to use the project's server.",
  },
  "claude-desktop": { always: "It edits no files by itself, so it also needs a tool for that project's files." },
  opencode: { always: "To pair, press Tab until the agent is belay-pair." },
  codex: { always: "To pair, type $belay-pair.", local: "Codex reads the server's entry once you trust this project." },
  cursor: { always: "To pair, type /belay-pair.", local: "Switch the server on in Cursor's MCP settings." },
};

export async function setupHost(
  { host, action, isPreview }: { host: Host; action: Action; isPreview: boolean },
  options: SetupOptions,
  io: Console,
): Promise<Answer> {
  if (options.packs) throw new Fault("Packs are for Pi. Leave out --packs, or --host.");
  const project = await io.project();
  const place = hostPlaceOf(project, host, options.local);
  if (!isPreview) await prepare(`setup ${action}`, place, io);

  const site = siteOf(place);
  const others = elsewhere(project, place, action);
  if (action === "update" && installedIn(site).length === 0)
    throw new Fault(
      [`Nothing is set up in ${place.root}. Run \`belay setup install${flagOf(place)}\`.`, ...others].join("\n"),
    );
  const isFresh = action === "install" || options.root !== undefined;
  const served = isFresh && host === "claude-desktop" ? await projectToServe(options.root, io) : undefined;
  const request = { ...requestFor(action, site, []), launch: isFresh ? freshLaunch(served) : undefined };

  const title = TITLES[host];
  const { always, local } = FIRST_STEPS[host];
  const done = {
    install: [
      `Belay is installed in ${title}${served ? `, for ${served}` : ""}. Restart ${title} to load it.`,
      ...(place.local ? [`Commit these files to share them. ${local ?? ""}`.trim()] : []),
      always,
    ].join("\n"),
    update: `The installation is up to date. Restart ${title} to load it.`,
    uninstall: `Belay is uninstalled from ${title}. Your memory, evidence and Belay's settings are kept.`,
  }[action];
  const isUnreachable = place.local && action !== "uninstall" && !hasBelayOnPath();
  const wording = {
    command: `belay setup ${action}${flagOf(place)}${options.root ? ` --root ${quoteShell(options.root)}` : ""}`,
    done,
    remark: [...(isUnreachable ? [`Warning: ${OFF_PATH.detail}. ${OFF_PATH.fix}`] : []), ...others].join("\n"),
  };
  return isPreview ? preview(place, request, wording) : change(place, request, wording, options, io);
}

/** An update or uninstall is of one place, and names the others. */
export function elsewhere(project: Project, place: Place, action: Action): string[] {
  if (action === "install") return [];
  return hostsInUse(project)
    .filter(({ state, host }) => state !== place.state && (!place.host || host === place.host))
    .map(
      (other) =>
        `${TITLES[other.host]} has Belay in ${other.root}. For that, run \`belay setup ${action}${flagOf(other)}\`.`,
    );
}

async function projectToServe(named: string | undefined, io: Console): Promise<string> {
  if (named !== undefined) {
    const folder = resolve(io.cwd, named);
    if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) throw new Fault(`${folder} is not a folder.`);
    return (await findProject(folder)).root;
  }
  const { root, hasGit } = await io.project();
  if (hasGit || existsSync(join(root, ".belay"))) return root;
  throw new Fault(`Claude Desktop works in one project, and ${root} is none. Run this in one, or add --root <folder>.`);
}
