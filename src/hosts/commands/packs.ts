import { choosePacks, costOf, namesOf, packsNamed } from "../../setup/packs.ts";
import { flagOf, type Place, placeOf } from "../../setup/place.ts";
import { installedIn, siteOf } from "../../setup/plan.ts";
import { availableIn, standingsIn } from "../../setup/standing.ts";
import { Fault } from "../../system/fault.ts";
import type { Answer, Console, Invocation } from "./console.ts";
import { change, commandLine, prepare, type SetupOptions } from "./setup-change.ts";

export async function packs(
  { words: [action = "list", ...names], options: given }: Invocation,
  io: Console,
): Promise<Answer> {
  const options: SetupOptions = given;
  const place = placeOf(await io.project(), options.local);
  if (action === "list" && names.length === 0) return list(place);
  if (action !== "add" && action !== "remove")
    throw new Fault("`belay packs` takes list, add <names> or remove <names>.");
  await prepare(`packs ${action}`, place, io);

  const site = siteOf(place);
  const { dialog } = io.actor;
  const asks = action === "add" && names.length === 0 && !options.yes && dialog;
  const chosen = namesOf(asks ? ((await choosePacks(asks, availableIn(site))) ?? []) : packsNamed(names));
  const ours = chosen.filter((name) => installedIn(site).includes(name));
  const yours = standingsIn(site).filter(
    ({ pack, state }) => action === "remove" && state === "yours" && chosen.includes(pack.name),
  );
  const remark = yours
    .map(
      ({ pack }) =>
        `Belay did not add ${pack.name}, so it stays. Remove it with \`pi ${pack.server ? "mcp " : ""}remove\`.`,
    )
    .join("\n");
  const request = action === "add" ? { put: chosen, take: [] } : { put: [], take: ours };
  const command = commandLine(`packs ${action} ${chosen.join(" ")}`, options);
  const done = action === "add" ? "Added." : "Removed.";
  return change(place, { ...request, offline: options.skipPackageInstall }, { command, done, remark }, options, io);
}

function list(place: Place): Answer {
  const standings = standingsIn(siteOf(place));
  const row = (name: string, state: string, cost: string, what: string): string =>
    `${name.padEnd(13)}${state.padEnd(10)}${cost.padStart(10)}  ${what}`;
  const lines = [
    row("Pack", "State", "Characters", "Does"),
    ...standings.map(({ pack, state }) =>
      row(pack.name, state, costOf(pack), `${pack.summary} (${pack.package} ${pack.version})`),
    ),
    "",
    `The characters are added to every request. To add a pack to ${place.root}, run \`belay packs add <name>${flagOf(place)}\`.`,
  ];
  const rows = standings.map(({ pack: { name, package: id, version, characters, summary }, state }) => ({
    name,
    package: id,
    version,
    characters,
    summary,
    state,
  }));
  return { code: 0, text: lines.join("\n"), json: { root: place.root, packs: rows } };
}
