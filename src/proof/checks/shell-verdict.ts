import { HUMAN_COMMANDS } from "../../../bin/subcommands.js";
import { type Discard, discardOf } from "../../system/shell/discard.ts";
import {
  createdRepository,
  definedAliases,
  type GitCall,
  isGitBuiltin,
  makesCommit,
  mergeStep,
  readGitCall,
} from "../../system/shell/git.ts";
import { fromPowerShell, looksLikePowerShell } from "../../system/shell/powershell.ts";
import { isReadOnly } from "../../system/shell/read-only.ts";
import { mayActOn } from "../../system/shell/repository.ts";
import { programName, type Sketch } from "../../system/shell/sketch.ts";
import { type ParsedShell, parseShell, quoteShell, type SimpleCommand } from "../../system/shell/syntax.ts";

export interface GuardPlace {
  cwd: string;
  /** The real path of the worktree's root. With no repository, no commit is refused. */
  top: string | undefined;
  /** A merge, rebase, cherry-pick or revert is in progress. */
  concluding(): boolean;
  /** Looks up a git alias. Slow, so it is called only for words that are not git builtins. */
  alias(name: string): string | undefined;
}

export interface DiscardingCall {
  call: GitCall;
  discard: Discard;
}

export type ShellVerdict =
  | { kind: "commit" }
  | { kind: "human-act"; act: string }
  | { kind: "read" }
  /** `discards` are its git commands that may throw uncommitted work away, in order. */
  | { kind: "run"; discards?: DiscardingCall[] };

/** What the script has done so far that bears on a later commit. */
interface Trail {
  place: GuardPlace;
  created: Sketch[];
  aliases: Map<string, Sketch | undefined>;
  /** Overrides `place.concluding()` once the script has itself opened or ended a merge. */
  concluding?: boolean;
  expansions: number;
  discards: DiscardingCall[];
}

const BELAY = /^(pi-)?belay(\.js|@.*)?$/;
const LAUNCHERS = new Set(["node", "nodejs", "bun", "yarn", "pnpm"]);
const MAX_ALIAS_EXPANSIONS = 32;
const MAX_CREATED = 64;

/** Judges a command from the model's shell before it runs. It cannot see inside script files. */
export function judgeShell(command: string, place: GuardPlace): ShellVerdict {
  const readings: ParsedShell[] = [parseShell(command, place.cwd)];
  if (looksLikePowerShell(command)) readings.unshift(parseShell(fromPowerShell(command), place.cwd));
  const trail: Trail = { place, created: [], aliases: new Map(), expansions: 0, discards: [] };
  const refusal = judgeAll(readings[0]?.commands ?? [], trail);
  if (refusal) return refusal;
  if (trail.discards.length > 0) return { kind: "run", discards: trail.discards };
  const reads = readings.every(({ commands, error }) => error === undefined && commands.every(isReadOnly));
  return { kind: reads ? "read" : "run" };
}

function judgeAll(commands: readonly SimpleCommand[], trail: Trail): ShellVerdict | undefined {
  for (const { sketch } of commands) {
    const act = humanAct(sketch.argv);
    const verdict: ShellVerdict | undefined = act ? { kind: "human-act", act } : judgeGit(sketch, trail);
    if (verdict) return verdict;
  }
  return undefined;
}

function humanAct(argv: readonly Sketch[]): string | undefined {
  const at = argv.findIndex((word) => BELAY.test(programName(word)));
  if (at < 0 || (at > 0 && !launches(argv.slice(0, at)))) return undefined;
  const args = argv.slice(at + 1);
  if (args.includes("--help") || args.includes("-h")) return undefined;
  if (HUMAN_COMMANDS.includes(args[0] ?? "")) return args[0];
  return args.includes("--auto") ? "--auto" : undefined;
}

/** Whether the next word is what these words run: true of `node --import x`, false of `node lint.js`. */
function launches([program, ...args]: readonly Sketch[]): boolean {
  const isOption = (at: number): boolean => args[at]?.startsWith("-") === true;
  return (
    LAUNCHERS.has(programName(program)) && args.every((arg, at) => arg === "run" || isOption(at) || isOption(at - 1))
  );
}

function judgeGit(sketch: SimpleCommand["sketch"], trail: Trail): ShellVerdict | undefined {
  const call = readGitCall(sketch);
  const { top } = trail.place;
  if (!call || top === undefined) return undefined;
  for (const [name, value] of definedAliases(call)) trail.aliases.set(name, value);
  if (!isGitBuiltin(call.subcommand)) return judgeAlias(sketch, call, top, trail);

  const created = createdRepository(call);
  if (created !== undefined) trail.created = [...new Set(trail.created).add(created)].slice(-MAX_CREATED);
  const discard = discardOf(call);
  // A repository that the script itself makes holds nothing of the user's.
  const isNew = (): boolean => mayActOn(top, call, []) && !mayActOn(top, call, trail.created);
  if (discard && !isNew()) trail.discards.push({ call, discard });
  const step = mergeStep(call);
  if ((!step && !makesCommit(call)) || !mayActOn(top, call, trail.created)) return undefined;
  if (step) trail.concluding = step === "opens";
  else if (!(trail.concluding ?? trail.place.concluding())) return { kind: "commit" };
  else if (trail.concluding) trail.concluding = false;
  return undefined;
}

function judgeAlias(
  sketch: SimpleCommand["sketch"],
  call: GitCall,
  top: string,
  trail: Trail,
): ShellVerdict | undefined {
  const name = call.subcommand.toLowerCase();
  if (!/^\w[\w.-]*$/.test(name) || ++trail.expansions > MAX_ALIAS_EXPANSIONS) return undefined;
  if (!trail.aliases.has(name)) trail.aliases.set(name, trail.place.alias(name));
  const alias = trail.aliases.get(name);
  if (alias === undefined) return undefined;
  if (alias.startsWith("!")) {
    // Git runs a shell alias from the root of the repository it was called in.
    const script = [alias.slice(1), ...call.args.map(quoteShell)].join(" ");
    return mayActOn(top, call, trail.created) ? judgeAll(parseShell(script, top).commands, trail) : undefined;
  }
  const words = parseShell(`git ${alias}`, top).commands[0]?.sketch.argv.slice(1) ?? [];
  const before = sketch.argv.slice(0, -call.globals.operands.length);
  return judgeGit({ ...sketch, argv: [...before, ...words, ...call.args] }, trail);
}
