import { realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { buildNotes } from "../../context/build.ts";
import { ailmentsOf } from "../../context/health.ts";
import { ignoreMatcher, ignorePatterns } from "../../context/ignore.ts";
import { type Mode, modeOf } from "../../context/manifest.ts";
import { setMode } from "../../context/mode.ts";
import { needNotes, openNotes } from "../../context/notes.ts";
import { settlePointer } from "../../context/pointer.ts";
import type { Routing } from "../../context/routing.ts";
import { standingIgnore, standingOf } from "../../context/staleness.ts";
import { updateNotes } from "../../context/update.ts";
import { leaves } from "../../roles/confine.ts";
import { Fault } from "../../system/fault.ts";
import { type Project, relativePosix } from "../../system/project.ts";
import { plural, printable, shorten } from "../../system/text/wording.ts";
import type { Answer, Console, Invocation } from "./console.ts";
import { readerChoice } from "./reader-choice.ts";

const MEANINGS: Record<Mode, string> = {
  advisory: "the agent is told where the index is",
  inject: "the agent gets the index, and a module's note when it first touches the module",
};

export async function context(invocation: Invocation, io: Console): Promise<Answer> {
  const project = await io.project();
  const { words, options } = invocation;
  const answer = await act(project, invocation, io);
  const offers = answer.code === 0 && (words[0] === "build" || (words[0] === "mode" && words.length > 1));
  const notes = options.pointer ? needNotes(project) : (offers || options.pointer === false) && openNotes(project);
  const dialog = options.json ? undefined : io.actor.dialog;
  const remark = notes ? await settlePointer(project, notes, options.pointer, dialog) : "";
  return { ...answer, text: printable(`${answer.text}\n${remark}`.trimEnd()) };
}

async function act(project: Project, { words: [action, ...rest], options }: Invocation, io: Console): Promise<Answer> {
  if (options.force && action !== "build") throw new Fault("--force goes with `belay context build`.");
  if (action === undefined || action === "status" || action === "list") return listing(project);
  if (action === "route") return route(project, io.cwd, rest, options.ignore);
  if (action === "mode") {
    if (rest.length > 0) await setMode(project, rest.join(" "), io.actor);
    const mode = modeOf(needNotes(project).manifest);
    return { code: 0, text: `${mode}: ${MEANINGS[mode]}.`, json: { mode } };
  }
  if (action !== "build" && action !== "update")
    throw new Fault(`"${action}" is not an action. Use build, update, mode or route.`);
  const stray = rest.find((word) => resolve(realpathSync.native(io.cwd), word) !== project.root);
  if (stray) throw new Fault(`\`context ${action}\` covers the whole project. For one module, use --focus ${stray}.`);
  const write = action === "build" ? buildNotes : updateNotes;
  const { model, agent } = readerChoice(options, "EDC_BUILD_MODEL");
  const { text, ...json } = await write(project, options, () => io.readers(model, agent), io.actor);
  return { code: json.ok ? 0 : 1, text, json };
}

async function listing(project: Project): Promise<Answer> {
  const notes = openNotes(project);
  if (!notes)
    return { code: 0, text: "No module notes yet. `belay context build` writes them.", json: { modules: [] } };
  const standing = await standingOf(project, notes);
  const mode = modeOf(notes.manifest);
  const modules = standing.modules.map(({ name, state, files }, at) => {
    const summary = notes.manifest.modules[at]?.summary ?? "";
    return { name, state, files: files.length, doc: notes.docs.get(name), summary };
  });
  const width = Math.min(30, Math.max(0, ...modules.map(({ name }) => name.length)));
  const rows = modules.map(({ name, state, files, summary }) =>
    `${name.padEnd(width)}  ${state.padEnd(9)}${plural(files, "file").padEnd(11)}${shorten(summary, 80)}`.trimEnd(),
  );
  const ailments = (await ailmentsOf(project, notes, standing)).map(
    ({ status, detail, fix }) => `\n${status}: ${detail}\n${fix}`,
  );
  const { orphans, ambiguous } = standing;
  return {
    code: 0,
    text: [`${plural(modules.length, "module")} in ${notes.folder}/, in ${mode} mode`, ...rows, ...ailments].join("\n"),
    json: { folder: notes.folder, index: notes.indexPath, mode, modules, orphans, ambiguous },
  };
}

function route(project: Project, cwd: string, written: readonly string[], ignore: readonly string[] = []): Answer {
  if (written.length === 0) throw new Fault("Give a path, as in `belay context route src/app.ts`.");
  const notes = needNotes(project);
  const ignored = ignoreMatcher(ignore.length > 0 ? ignorePatterns(project, ignore) : standingIgnore(project, notes));
  const routes = written.map((one) => {
    const file = resolve(realpathSync.native(cwd), one.replaceAll("\\", "/"));
    const inside = relativePosix(project.root, file);
    if (leaves(inside)) throw new Fault(`${one} is outside the project.`);
    const isFolder = one.endsWith("/") || statSync(file, { throwIfNoEntry: false })?.isDirectory();
    const path = isFolder ? `${inside || "."}/` : inside;
    const routing = notes.route(path);
    const doc = routing.kind === "module" ? notes.docs.get(routing.module) : undefined;
    return { path, ...routing, doc, ignored: ignored(path) };
  });
  const text = routes.map(
    (one) => `${one.path}: ${explain(one, one.doc)}${one.ignored ? "\n  It is ignored, so no note covers it." : ""}`,
  );
  return { code: 0, text: text.join("\n"), json: { routes } };
}

function explain(routing: Routing, doc: string | undefined): string {
  if (routing.kind === "unmapped") {
    if (!routing.allowed) return "no module. No exact file, prefix or glob matches";
    return `no module, which is allowed${routing.pattern ? ` by ${routing.pattern}` : ""}`;
  }
  const [best] = routing.claims;
  const claims = routing.claims.map(({ module, tier, pattern, priority }, at) => {
    const reason = (): string => {
      if (tier !== best?.tier) return `loses to the ${best?.tier}`;
      if (tier === "prefix" && pattern.length < best.pattern.length) return "loses to the longer prefix";
      if (priority < best.priority) return "loses on priority";
      return routing.kind === "ambiguous" ? "ties" : at === 0 ? "wins" : "agrees";
    };
    return `\n  ${module}: ${tier} ${pattern}, priority ${priority}, ${reason()}`;
  });
  const head =
    routing.kind === "module" ? `${routing.module} (${doc})` : `ambiguous between ${routing.modules.join(" and ")}`;
  return head + claims.join("");
}
