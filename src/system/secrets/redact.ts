/** The one redactor, for what Belay records and what it gathers for a model or a page. Lines keep their numbers. */
import { readFile, stat } from "node:fs/promises";
import { join, posix } from "node:path";
import { tryGit } from "../git/git.ts";
import type { Project } from "../project.ts";
import { listFolder } from "../storage/files.ts";
import { apart, findCredentials, isKeyStore, keyEndings, PRIVATE_KEY, urlPasswords } from "./credentials.ts";
import { type Assignment, envSecrets, isEnvFile, isEnvTemplate, secretsAmong, withoutValues } from "./env-files.ts";

export const REDACTED = "[redacted]";

/** `path` names the file that the text is from, or a part of. */
export type Redact = (text: string, path?: string) => string;

const KEY_FILE = /\.(?:pem|key|p8)$|^id_(?:rsa|dsa|ecdsa|ed25519)$/i;

/** Withholds what its shape or its file gives away. `known` matches further values. */
export function redact(text: string, path = "", known?: RegExp): string {
  const name = posix.basename(path);
  // An .envrc is a script, and a reviewer has to see what it runs.
  if (isEnvFile(path) && !isEnvTemplate(path) && !name.startsWith(".envrc")) return withoutValues(text, REDACTED);
  // A few lines from the middle of a key have no header to be known by.
  const whole = KEY_FILE.test(name) || isKeyStore(path);
  const matches = [...(whole ? text.matchAll(/^[A-Za-z\d+/=]{16,}/gm) : []), ...(known ? text.matchAll(known) : [])];
  const spans = apart<{ start: number; end: number; kind?: string }>([
    ...findCredentials(text, path),
    ...keyEndings(text),
    ...urlPasswords(text, isEnvTemplate(path)),
    ...matches.map(({ 0: value, index }) => ({ start: index, end: index + value.length })),
  ]);
  let from = 0;
  const parts = spans.map(({ start, end, kind }) => {
    // The quotes and escapes between the lines of a key stay, so that source still parses.
    const pieces = kind === PRIVATE_KEY ? /(?:(?<=\\[nr])|(?<![\\A-Za-z\d+/]))[A-Za-z\d+/=]{2,}/g : /[^\r\n]+/g;
    const part = text.slice(from, start) + text.slice(start, end).replace(pieces, REDACTED);
    from = end;
    return part;
  });
  return parts.join("") + text.slice(from);
}

/** Whether one text could be the other redacted. Which values are known differs from one machine to the next. */
export function sameOnceRedacted(a: string, b: string): boolean {
  const fits = (shown: string, text: string): boolean => {
    const [first = "", ...rest] = shown.split(REDACTED);
    const last = rest.pop();
    if (last === undefined || !text.startsWith(first)) return false;
    let at = first.length;
    for (const piece of rest) {
      at = text.indexOf(piece, at + 1);
      if (at < 0) return false;
      at += piece.length;
    }
    return text.endsWith(last) && text.length - last.length > at;
  };
  return a === b || fits(a, b) || fits(b, a);
}

/** Also withholds the secrets in the project's env files and in the environment, whatever their shape. */
export async function redactorFor(project: Pick<Project, "root" | "repo">): Promise<Redact> {
  const known = await knownSecrets(project);
  return (text, path) => redact(text, path, known);
}

export async function knownSecrets(project: Pick<Project, "root" | "repo">): Promise<RegExp | undefined> {
  const inFiles = await Promise.all((await envFilesOf(project)).map(secretsInEnvFile));
  const patterns = [...inFiles.flat(), ...secretsAmong(process.env, true)]
    .sort((a, b) => b.value.length - a.value.length)
    .flatMap(patternsOf);
  return patterns.length > 0 ? new RegExp([...new Set(patterns)].join("|"), "g") : undefined;
}

const escaped = (text: string): string => text.replace(/[^\w ]/g, "\\$&");

/** A short value or a plain word would match all over the source, so it is withheld only right after its key. */
function patternsOf({ key, value }: Assignment): string[] {
  const lines = value.split(/\r?\n/).filter((line) => line.trim() && !line.startsWith("-----"));
  return lines.flatMap((line) => {
    if (line.length < 6 || /^(?:[a-z]{0,11}|\d{0,7})$/.test(line)) {
      return key ? [`(?<=${escaped(key)}["']?[ \\t]{0,3}[=:][ \\t]{0,3}["']?)${escaped(line)}(?!\\w)`] : [];
    }
    return [line, JSON.stringify(line).slice(1, -1), encodeURIComponent(line.toWellFormed())].map(escaped);
  });
}

const MAX_ENV_BYTES = 1024 * 1024;

/** One that cannot be read, such as a folder or a pipe of that name, has no values to give away. */
async function secretsInEnvFile(file: string): Promise<Assignment[]> {
  const stats = await stat(file).catch(() => undefined);
  if (!stats?.isFile() || stats.size > MAX_ENV_BYTES) return [];
  const text = await readFile(file, "utf8").catch(() => "");
  return [...envSecrets(text, file), ...urlPasswords(text).map(({ value }) => ({ key: "", value }))];
}

/** Tracked, untracked or ignored. An ignored folder, such as that of the dependencies, is not entered. */
async function envFilesOf({ root, repo }: Pick<Project, "root" | "repo">): Promise<string[]> {
  const listed = await Promise.all(
    [["--cached"], ["--ignored", "--directory"]].map(async (which) => {
      const args = ["ls-files", "-z", "--others", "--exclude-standard", ...which, "--", "*.env*"];
      return (await tryGit(repo, args)).stdout.toString().split("\0");
    }),
  );
  const wanted = (path: string): boolean => isEnvFile(path) && !isEnvTemplate(path);
  const under = (folder: string, paths: string[]): string[] => paths.filter(wanted).map((path) => join(folder, path));
  return [...new Set([...under(root, listFolder(root)), ...under(repo.top, listed.flat())])];
}
