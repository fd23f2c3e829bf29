/** The packs, whose pins are in packs.json, and a person's choice among them. */
import { readFileSync } from "node:fs";
import type { Dialog } from "../system/dialog.ts";
import { Fault } from "../system/fault.ts";

export interface Pack {
  name: string;
  package: string;
  version: string;
  /** What it adds to every request. */
  characters: number;
  summary: string;
  ticked?: boolean;
  /**
   * For a package that is an MCP server. In `args`, `{downloads}` is the folder that Pi installs into.
   * `output` is the folder in there that holds what the server saved for the user.
   */
  server?: { name: string; entry: string; args: string[]; output?: string };
  advice?: string;
}

const DATA: Record<string, Omit<Pack, "name">> = JSON.parse(
  readFileSync(new URL("packs.json", import.meta.url), "utf8"),
);

export const PACKS: readonly Pack[] = Object.entries(DATA).map(([name, pack]) => ({ name, ...pack }));
export const TICKED = PACKS.filter(({ ticked }) => ticked);

export const sourceOf = (pack: Pack): string => `npm:${pack.package}@${pack.version}`;
export const namesOf = (packs: readonly Pack[]): string[] => packs.map(({ name }) => name);
export const costOf = ({ characters }: Pack): string => `+${characters.toLocaleString("en")}`;

/** Names or package names, parted by commas or spaces; or `all`, or `none`. */
export function packsNamed(words: readonly string[]): Pack[] {
  const names = words
    .join(",")
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  if (names.join() === "none") return [];
  const unknown = names.find((word) => word !== "all" && !PACKS.some((pack) => isCalled(pack, word)));
  if (unknown || names.length === 0)
    throw new Fault(
      `${unknown ? `There is no pack "${unknown}"` : "No pack was named"}. Choose from ${namesOf(PACKS).join(", ")}; or all, or none.`,
    );
  return PACKS.filter((pack) => names.some((word) => word === "all" || isCalled(pack, word)));
}

const isCalled = (pack: Pack, word: string): boolean => word === pack.name || word === pack.package;

/** Undefined is no answer. */
export async function choosePacks(dialog: Dialog, offered: readonly Pack[], hint = ""): Promise<Pack[] | undefined> {
  let chosen = offered.filter(({ ticked }) => ticked);
  for (;;) {
    const rows = offered.map((pack) => [
      pack.name,
      `[${chosen.includes(pack) ? "x" : " "}] ${pack.name.padEnd(12)}${costOf(pack).padStart(7)}  ${pack.summary}`,
    ]);
    const answer = await dialog.choose<string>({
      title: "Add packs to Pi?",
      body: `They are other people's packages, and run with your rights. Choose one to tick or untick it. The figure is the characters that it adds to every request. ${hint}`.trim(),
      options: {
        ...(chosen.length > 0 && { add: `Add ${namesOf(chosen).join(", ")}` }),
        none: "No packs",
        ...Object.fromEntries(rows),
      },
    });
    if (answer === undefined) return undefined;
    if (answer === "add" || answer === "none") return answer === "add" ? chosen : [];
    chosen = offered.filter((pack) => chosen.includes(pack) !== (pack.name === answer));
  }
}
