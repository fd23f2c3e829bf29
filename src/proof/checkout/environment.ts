/** Inherited variables that lead to the user's files, such as VIRTUAL_ENV or an entry of PATH. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter } from "node:path";
import { isShallow, type Relocation } from "./relocation.ts";

/** These say where Belay, Pi and the user are, and not where the project is. */
const OWN = /^(?:HOME|USERPROFILE|TMPDIR|TEMP|TMP|SHELL|PWD|OLDPWD|_|(?:PI|BELAY|XDG)_.*|GIT_CEILING_DIRECTORIES)$/i;
const OF_PATHS = /PATH$|_(?:DIR|HOME|ROOT|PREFIX|ENV|ENVIRONMENT|OPTIONS|TREE)$/i;

/** The variables that change, with their values for the checkout. */
export function redirectVariables(
  env: Readonly<Record<string, string | undefined>>,
  relocation: Relocation,
): Record<string, string> {
  const shallow = relocation.moves.some(({ from }) => isShallow(from));
  // A repository of dotfiles holds the user's tools too, and the checkout has only those that are tracked.
  const atHome = relocation.path(homedir()) !== undefined;
  const redirect = (entry: string): string => {
    const moved = relocation.text(entry);
    return atHome && !existsSync(moved) ? entry : moved;
  };
  const changed: Record<string, string> = {};
  for (const [name, value] of Object.entries(env)) {
    if (!value || OWN.test(name) || (shallow && !OF_PATHS.test(name))) continue;
    const moved = atHome ? value.split(delimiter).map(redirect).join(delimiter) : redirect(value);
    if (moved !== value) changed[name] = moved;
  }
  return changed;
}
