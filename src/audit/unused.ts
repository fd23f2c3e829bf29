/** Exports and files that nothing uses. Any doubt counts as a use. */
import { posix } from "node:path";
import { fullName } from "../map/main-symbols.ts";
import type { Definition } from "../map/outline.ts";
import { listOf } from "../system/text/wording.ts";
import { withPassedOn } from "./entries.ts";
import type { Finding } from "./finding.ts";
import type { Source } from "./inventory.ts";
import type { Link } from "./links.ts";
import { isProse, type Mentions } from "./mentions.ts";
import type { Offer } from "./offers.ts";
import type { Reach } from "./reach.ts";
import { isScript } from "./tokens.ts";

export interface Usage {
  links: ReadonlyMap<string, readonly Link[]>;
  mentions: Mentions;
  entries: ReadonlySet<string>;
  reach: Reach;
}

export class Uses {
  readonly #usage: Usage;
  readonly #users = new Map<string, { all: Set<string>; borrowers: Source[] }>();
  readonly #incoming = new Map<string, (Link & { from: string })[]>();
  /** Scripts of which every export is public, and those of which it may be used unseen. */
  readonly #public: Set<string>;
  readonly #open: Set<string>;

  constructor(usage: Usage, offers: readonly Offer[]) {
    this.#usage = usage;
    const { links, entries, mentions } = usage;
    for (const [from, all] of links)
      for (const link of all) {
        const known = this.#incoming.get(link.target) ?? [];
        known.push({ ...link, from });
        this.#incoming.set(link.target, known);
      }
    const paths = offers.map(({ file }) => file.path);
    const unseen = paths.filter(
      (path) =>
        mentions.mayBeComputed(path) ||
        (this.#incoming.get(path)?.some(({ whole }) => whole) ?? mentions.namesFile(path)),
    );
    this.#public = withPassedOn(entries, links);
    const byConvention = loadedByConvention(offers, (path) => !this.#incoming.has(path));
    this.#open = withPassedOn([...entries, ...unseen, ...byConvention], links);
  }

  isPublic(file: Source, symbol: Definition): boolean {
    if (!symbol.exported) return false;
    const byName = this.#incoming
      .get(file.path)
      ?.some(({ from, names, passedOn }) => (passedOn || from.endsWith("__init__.py")) && names.includes(symbol.name));
    return byName || (isScript(file.language) ? this.#public.has(file.path) : this.#usage.reach(file, symbol));
  }

  findings({ file, exports, runs }: Offer): Finding[] {
    const { path } = file;
    const script = isScript(file.language);
    const incoming = this.#incoming.get(path) ?? [];
    const starred = incoming.some(({ from, names }) => from.endsWith("__init__.py") && names.includes("*"));
    if (this.#open.has(path) || starred) return [];
    const unused = exports.filter(({ symbol, isDefault }) => {
      if (isDefault && incoming.some(({ names }) => names.includes("default") || names.includes("*"))) return false;
      return !this.#isNamedElsewhere(file, symbol.name) && !this.isPublic(file, symbol);
    });
    const findings = unused.flatMap(({ symbol, usedHere }): Finding | [] => {
      // A type that its own file uses is usually part of a signature that others need.
      if (usedHere && (!script || symbol.kind === "type" || symbol.kind === "class")) return [];
      const name = fullName(symbol);
      const message = `${name} is exported, but ${usedHere ? "used only in its own file" : "nothing uses it"}`;
      const { line, endLine } = symbol;
      return {
        kind: "unused-export",
        path,
        line,
        endLine,
        symbol: name,
        message,
        size: usedHere ? 0 : endLine - line + 1,
      };
    });
    const offered = file.symbols.filter(({ exported, owner }) => exported && !owner);
    const allUnused = offered.length > 0 && unused.filter(({ symbol }) => !symbol.owner).length === offered.length;
    // In other languages a file needs no import to be used, and may hold more than its outline shows.
    const mayStandAlone = script || file.language === "python" || file.language === "java";
    if (!mayStandAlone || !allUnused || incoming.length > 0 || runs) return findings;
    const message = `Nothing imports this file or uses ${listOf(offered.map(fullName), 3)}`;
    return [{ kind: "unused-file", path, line: 1, message, size: offered.length }, ...findings];
  }

  #isNamedElsewhere(file: Source, name: string): boolean {
    if (name === "default") return false;
    const users = this.#usage.mentions.usersOf(name);
    if (!isScript(file.language)) return users.some((user) => user !== file);
    const known = this.#users.get(name) ?? {
      all: new Set(users.map(({ path }) => path)),
      borrowers: users.filter((user) => borrows(user, name)),
    };
    this.#users.set(name, known);
    const importers = this.#incoming.get(file.path) ?? [];
    return known.borrowers.some((user) => user !== file) || importers.some(({ from }) => known.all.has(from));
  }
}

/** Where nearly nothing in a folder is imported and its files offer the same name, something loads the folder. */
function loadedByConvention(offers: readonly Offer[], isAlone: (path: string) => boolean): string[] {
  const modules = offers.filter(({ file }) => isScript(file.language) || file.language === "python");
  const namesOf = ({ exports }: Offer): string[] =>
    exports.map(({ symbol, isDefault }) => (isDefault ? "default" : symbol.name));
  return [...Map.groupBy(modules, ({ file }) => posix.dirname(file.path)).values()].flatMap((all) => {
    const alone = all.filter(({ file }) => isAlone(file.path));
    if (alone.length < 3 || alone.length < 0.7 * all.length) return [];
    const offered = Map.groupBy(alone.flatMap(namesOf), (name) => name);
    const conforms = (offer: Offer): boolean => namesOf(offer).some((name) => (offered.get(name)?.length ?? 0) >= 3);
    return alone.filter(conforms).map(({ file }) => file.path);
  });
}

/** Whether a file that holds a script's name may mean another file's, through a re-export or an unknown alias. */
function borrows({ path, language, imports, symbols }: Source, name: string): boolean {
  // A package's manifest says what is public. In other languages, the documentation does.
  if (!isScript(language)) return !isProse(path);
  return imports.some(({ names }) => names.includes(name)) || !symbols.some((own) => own.name === name);
}
