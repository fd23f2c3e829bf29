/** Reads rule files, each once, and none outside the project without consent. */
import { existsSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { errorCode, Fault, ifPossible } from "../system/fault.ts";
import { type Project, relativePosix } from "../system/project.ts";
import { readOptional } from "../system/storage/files.ts";
import { plainText } from "./frontmatter.ts";

const MAX_RULE_BYTES = 256 * 1024;
/** Pi loads the first of these in the working folder, and in each folder above it. */
const PI_NAMES = ["AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"];

export interface RuleFile {
  real: string;
  outside: boolean;
  /** Absent while a file outside the project lacks consent. */
  text?: string;
}

export class RuleFiles {
  readonly problems = new Set<string>();
  readonly #project: Project;
  readonly #consent: ReadonlyMap<string, boolean>;
  readonly #read = new Map<string, RuleFile | undefined>();

  constructor(project: Project, consent: ReadonlyMap<string, boolean>) {
    this.#project = project;
    this.#consent = consent;
  }

  /** Undefined when there is no such file, or when it is among the problems. */
  read(file: string): RuleFile | undefined {
    if (!this.#read.has(file)) this.#read.set(file, this.#open(file));
    return this.#read.get(file);
  }

  /** The path as it is shown and listed. */
  nameOf(file: string): string {
    return this.#leaves(file) ? file : relativePosix(this.#project.root, file).normalize();
  }

  #leaves(file: string): boolean {
    const way = relativePosix(this.#project.repo.top, file);
    return /^\.\.(?:\/|$)|(?:^|\/)\.git(?:\/|$)/i.test(way) || isAbsolute(way);
  }

  #open(file: string): RuleFile | undefined {
    const name = this.nameOf(file);
    try {
      if (/\p{Cc}|<!--|-->/u.test(name))
        throw new Fault(`${JSON.stringify(name)} has a name that cannot be listed. Rename it.`);
      const real = realpathSync.native(file);
      if (statSync(real).isDirectory()) return undefined;
      const outside = this.#leaves(real);
      if (outside && !this.#consent.get(real)) return { real, outside };
      const text = readOptional(file, MAX_RULE_BYTES) ?? "";
      if (text.includes("\0")) throw new Fault(`${name} is not UTF-8 text. Save it as UTF-8.`);
      return { real, outside, text: plainText(text) };
    } catch (cause) {
      const code = errorCode(cause);
      if (cause instanceof Fault) this.problems.add(cause.message.replaceAll(file, name));
      else if (code === undefined) throw cause;
      else if (code === "EACCES") this.problems.add(`Cannot read ${name}: permission denied.`);
      else if (isLink(file)) this.problems.add(`${name} is a link that leads nowhere.`);
      return undefined;
    }
  }
}

function isLink(file: string): boolean {
  return Boolean(ifPossible(() => readlinkSync(file)));
}

/** The files of this repository that Pi loads when it starts in `cwd`. */
export function filesOfPi(project: Project, cwd: string): string[] {
  const files: string[] = [];
  for (let folder = realpathSync.native(cwd); ; folder = dirname(folder)) {
    const first = PI_NAMES.map((name) => join(folder, name)).find(
      (file) => existsSync(file) && statSync(file).isFile(),
    );
    if (first) files.unshift(first);
    if (folder === project.repo.top || folder === dirname(folder)) return files;
  }
}
