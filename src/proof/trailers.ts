import { gitList } from "../system/git.ts";
import type { Project } from "../system/project.ts";

export const MAX_MESSAGE_CHARS = 20_000;

export interface Trailers {
  work?: string | undefined;
  slice?: string | undefined;
  checks: string;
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
}

/** Joins the trailers that the message ends with, if it has any, since git reads only the last paragraph. */
export function withTrailers(message: string, { work, slice, checks, review }: Trailers): string {
  const trailers = [
    ...(work && slice ? [`Belay-Work: ${work}`, `Belay-Slice: ${slice}`] : []),
    `Belay-Checks: ${checks}`,
    ...(review ? [`Belay-Review: ${review}`] : []),
  ];
  const [, ...body] = message.split(/\n{2,}/);
  const endsInTrailers = body
    .at(-1)
    ?.split("\n")
    .every((line) => /^[\w-]+: /.test(line));
  return `${message}\n${endsInTrailers ? "" : "\n"}${trailers.join("\n")}\n`;
}

/** Progress is recovered from trailers, so only Belay may write its own. */
export function withoutTrailers(message: string): string {
  return message
    .replaceAll("\0", "")
    .split(/\r\n?|[\n\u2028\u2029]/)
    .filter((line) => !/^\s*Belay-(Work|Slice|Checks|Review)\s*:/i.test(line))
    .join("\n")
    .trim();
}

/** The commits that Belay made between two points, newest first. Null is the start of history. */
export async function belayCommits(
  project: Project,
  since: string | null,
  head: string | null,
): Promise<BelayCommit[]> {
  if (!head) return [];
  const args = ["log", "-z", "--no-show-signature", "--format=%H %P%n%B", "--fixed-strings", "--grep=Belay-Checks: "];
  const records = await gitList(project.repo, [...args, since ? `${since}..${head}` : head, "--"]);
  return records.map((record) => {
    const [commit = "", parent] = record.slice(0, record.indexOf("\n")).split(" ");
    const values = (key: string): string[] =>
      [...record.matchAll(new RegExp(`^[ \\t]*Belay-${key}: (.+)$`, "gm"))].map((match) => match[1]?.trim() ?? "");
    const works = new Set(values("Work"));
    return {
      commit,
      parent: parent || null,
      work: works.size === 1 ? [...works][0] : undefined,
      slices: values("Slice"),
      subject: record.split("\n", 2)[1] ?? "",
      checks: values("Checks").at(-1),
    };
  });
}
