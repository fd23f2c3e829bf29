import { gitList } from "../../system/git/git.ts";
import type { Project } from "../../system/project.ts";
import { plainText } from "../../system/text/plain-text.ts";

export const MAX_MESSAGE_CHARS = 20_000;

/** The longest line that commitlint allows by default. */
const MAX_LINE_CHARS = 100;

/** One of Belay's trailers, with the lines that continue it. `git merge --squash` indents them all. */
const trailerPattern = (key: string): RegExp =>
  new RegExp(`^([ \\t]*)Belay-${key}: (.+(?:\\n\\1[ \\t]+(?!Belay-)\\S.*)*)$`, "gm");

export interface Trailers {
  work?: string | undefined;
  slice?: string | undefined;
  checks: string;
  evidence?: string | undefined;
  /** Who accepted the slice's plan. */
  accepted?: "person" | "policy" | undefined;
  review?: string | undefined;
}

export interface BelayCommit {
  commit: string;
  parent: string | null;
  work: string | undefined;
  /** More than one when commits were squashed together. */
  slices: string[];
  subject: string;
  checks: string | undefined;
  evidence: string | undefined;
  byPolicy: boolean;
}

/** Joins the trailers that the message ends with, if it has any, since git reads only the last paragraph. */
export function withTrailers(written: string, { work, slice, checks, evidence, accepted, review }: Trailers): string {
  const message = withoutTrailers(written);
  const trailers = [
    ...(work && slice ? [trailer("Work", work), trailer("Slice", slice)] : []),
    ...(accepted ? [trailer("Accepted", accepted)] : []),
    trailer("Checks", checks),
    ...(evidence ? [trailer("Evidence", evidence)] : []),
    ...(review ? [trailer("Review", review)] : []),
  ];
  const [, ...body] = message.split(/\n{2,}/);
  const endsInTrailers = body
    .at(-1)
    ?.split(/\n(?![ \t])/)
    .every((line) => /^[\w-]+: /.test(line));
  return `${message}\n${endsInTrailers ? "" : "\n"}${trailers.join("\n")}\n`;
}

/** A long value goes on in indented lines, as git folds a trailer: after a comma if it can, else at a space. */
function trailer(key: string, value: string): string {
  const lines: string[] = [];
  let rest = `Belay-${key}: ${plainText(value).replace(/\s*\n\s*/g, " ")}`;
  while (rest.length > MAX_LINE_CHARS) {
    const room = rest.slice(0, MAX_LINE_CHARS + 1);
    const breaks = key === "Work" ? [] : [room.lastIndexOf(", ") + 1, room.lastIndexOf(" ")];
    const at = breaks.find((offset) => offset > `Belay-${key}: `.length) ?? MAX_LINE_CHARS;
    lines.push(rest.slice(0, at));
    rest = ` ${rest.slice(at).trimStart()}`;
  }
  return [...lines, rest].join("\n");
}

/** The message of one of Belay's commits, with other results in it. Passing again does not make a change tested, or its packages declared. */
export function withChecksTrailer(message: string, checks: string): string {
  return message.replace(trailerPattern("Checks"), (_all, _indent, old: string) =>
    trailer("Checks", checks.replace(/^exact\b/, /^(?:untested|local)\b/.exec(old)?.[0] ?? "exact")),
  );
}

/** A message as plain text. Progress is recovered from trailers, so only Belay may write its own. */
export function withoutTrailers(message: string): string {
  return plainText(message)
    .replace(trailerPattern("(?:Checks|Evidence|Review|Work)"), "Belay-Checks:")
    .split("\n")
    .filter((line) => !/^\s*Belay-(Work|Slice|Accepted|Checks|Evidence|Review)\s*:/i.test(line))
    .join("\n")
    .trim();
}

/** The commits that Belay made between two points, newest first. Null is the start of history. A branch that is not there has none. */
export async function belayCommits(
  project: Project,
  since: string | null,
  head: string | null,
): Promise<BelayCommit[]> {
  if (!head) return [];
  const args = ["log", "-z", "--no-show-signature", "--format=%H %P%n%B", "--fixed-strings", "--grep=Belay-Checks: "];
  const records = await gitList(project.repo, [
    ...args,
    "--ignore-missing",
    head,
    ...(since ? [`^${since}`] : []),
    "--",
  ]);
  return records.map((record) => {
    const [commit = "", parent] = record.slice(0, record.indexOf("\n")).split(" ");
    const text = plainText(record);
    const values = (key: string, joint = " "): string[] =>
      [...text.matchAll(trailerPattern(key))].map(([, , value = ""]) => value.replace(/\n\s+/g, joint).trim());
    const works = new Set(values("Work", ""));
    return {
      commit,
      parent: parent || null,
      work: works.size === 1 ? [...works][0] : undefined,
      slices: values("Slice"),
      subject: text.split("\n", 2)[1] ?? "",
      checks: values("Checks").at(-1),
      evidence: values("Evidence").at(-1),
      byPolicy: values("Accepted").includes("policy"),
    };
  });
}
