import { known, type Sketch } from "./sketch.ts";
import { type Sighting, walkScript } from "./walk.ts";

export { quoteShell } from "./sketch.ts";

export interface SimpleCommand {
  /** Undefined for a word that only run time knows. Empty for a bare redirection; `[[` and `((` stand alone. */
  argv: readonly (string | undefined)[];
  /** The variables that the script itself puts in this command's environment. */
  env: Readonly<Record<string, string | undefined>>;
  /** Absolute, after any `cd` before it; undefined when only run time knows. */
  cwd: string | undefined;
  /** Output is redirected to a file other than /dev/null or a descriptor. */
  writes: boolean;
  /** The programs that were unwrapped to reach it, outermost first. */
  wrappers: readonly string[];
  /** It calls a function of the script, whose commands are listed after it. */
  callsFunction: boolean;
  /** The same words, variables and folder, with gaps in place of only the unknown parts. */
  sketch: { argv: readonly Sketch[]; env: Readonly<Record<string, Sketch>>; cwd: Sketch };
}

export interface ParsedShell {
  commands: SimpleCommand[];
  /** The first syntax error or exceeded limit. `commands` still holds whatever could be read. */
  error?: string;
}

/** Lists every simple command that a Bash script may run, in order, without running anything. */
export function parseShell(script: string, cwd: string): ParsedShell {
  const { sightings, error } = walkScript(script, cwd);
  const commands = sightings.map(toCommand);
  return error === undefined ? { commands } : { commands, error };
}

function toCommand({ argv, env, cwd, ...facts }: Sighting): SimpleCommand {
  return {
    argv: argv.map(known),
    env: Object.fromEntries(Object.entries(env).map(([name, value]) => [name, known(value)])),
    cwd: known(cwd),
    ...facts,
    sketch: { argv, env, cwd },
  };
}
