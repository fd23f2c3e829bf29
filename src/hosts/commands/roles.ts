/** `belay roles`. */

import {
  applyChanges,
  type Change,
  type Configuration,
  changesFor,
  placesOf,
  readConfiguration,
  settingsPath,
} from "../../roles/configure.ts";
import { setUp } from "../../roles/setup.ts";
import { Fault } from "../../system/fault.ts";
import { needPerson } from "../../system/package.ts";
import type { Project } from "../../system/project.ts";
import { ROLES } from "../../system/settings/roles.ts";
import { claimSettings } from "../../work/approval/acts.ts";
import type { Answer, Console, Invocation } from "./console.ts";

export async function roles({ words, options }: Invocation, io: Console): Promise<Answer> {
  const project = await io.project();
  const action = words.join(" ").toLowerCase();
  if (action === "" || action === "status") return show(project, io, []);
  needPerson("Changing the roles", "Use your own terminal, or /belay roles inside Pi.");

  const changes = action === "setup" ? await ask(project, io) : changesFor(words, io.models?.());
  if (!changes) return { code: 1, text: "Nothing was changed.", json: { ok: false } };
  const [place, other] = options.project ? (["project", "user"] as const) : (["user", "project"] as const);
  const overridden = applyChanges(project, place, changes);
  if (place === "project") await claimSettings(project);
  const notes = [`Saved in ${settingsPath(project, place)}.`];
  if (overridden.length > 0) {
    const remedy = options.project ? "Leave out --project" : "Add --project";
    notes.push(
      `Here it is overridden: ${settingsPath(project, other)} sets ${overridden.join(", ")}. ${remedy} to change that.`,
    );
  }
  return show(project, io, notes, overridden);
}

function ask(project: Project, { models, actor: { dialog } }: Console): Promise<Change[] | undefined> {
  const instead = "name a model, as in `belay roles verifier provider/id`";
  if (!models) throw new Fault(`Setup needs Pi's list of models. Use /belay roles setup inside Pi, or ${instead}.`);
  if (!dialog) throw new Fault(`Setup asks questions, and nobody is there to answer. Instead ${instead}.`);
  return setUp(dialog, models(), readConfiguration(project).roles);
}

function show(project: Project, io: Console, notes: string[], overridden: string[] = []): Answer {
  const configuration = readConfiguration(project);
  const { enabled, critique } = configuration.roles;
  const from = (key: "enabled" | "critique"): string =>
    (["project", "user"] as const).find((place) => configuration.files[place][key] !== undefined) ?? "default";
  const state = enabled
    ? `on (${from("enabled")})`
    : `off (${from("enabled")}); \`${io.name} roles on\` switches them on`;
  const files = { user: settingsPath(project, "user"), project: settingsPath(project, "project") };
  const rows = ROLES.map((role) => ({ role, ...configuration.roles[role], setIn: placesOf(configuration, role) }));
  const text = [
    notes.join("\n"),
    `Roles are ${state}. Critique is ${critique} (${from("critique")}).`,
    table(configuration),
    notes.length === 0 ? `user: ${files.user}\nproject: ${files.project}` : "",
  ];
  const json = { ok: true, enabled, critique, roles: rows, files, overridden };
  return { code: 0, text: text.filter(Boolean).join("\n\n"), json };
}

function table(configuration: Configuration): string {
  const header = ["Role", "State", "Model", "Thinking", "Turns", "Seconds", "Cost", "Set in"];
  const rows = ROLES.flatMap((role) => {
    const { enabled, model = "main", thinking = "main", fallback, ...most } = configuration.roles[role];
    const limits = [`${most.maxTurns}`, `${most.timeoutSeconds}`, `$${most.maxDollars}`];
    return [
      [role, enabled ? "on" : "off", model, thinking, ...limits, placesOf(configuration, role).join(", ") || "default"],
      ...fallback.map((next) => ["", "", `then ${next}`]),
    ];
  });
  const all = [header, ...rows];
  const widths = header.map((_, column) => Math.max(...all.map((row) => row[column]?.length ?? 0)));
  return all
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}
