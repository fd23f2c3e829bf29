/** The secrets in files as git stores them. A blob is read once: what was found is cached, without the values. */
import { join, posix } from "node:path";
import { type Static, Type } from "typebox";
import { MAX_TEXT_BYTES } from "../../proof/snapshot/texts.ts";
import { privateStore } from "../../proof/snapshot/trees.ts";
import { digest } from "../../system/digest.ts";
import { Fault } from "../../system/fault.ts";
import { git, tryGit } from "../../system/git/git.ts";
import type { Project } from "../../system/project.ts";
import { findCredentials, isKeyStore } from "../../system/secrets/credentials.ts";
import { readCache, writeCache } from "../../system/storage/cache-file.ts";

export interface Blob {
  path: string;
  id: string;
}

const FoundSchema = Type.Object({ kind: Type.String(), line: Type.Optional(Type.Integer()), digest: Type.String() });

/** `digest` is that of the value. */
export type Found = Static<typeof FoundSchema>;

const CacheSchema = Type.Array(Type.Tuple([Type.String(), Type.Array(FoundSchema)]));
/** Raise this when the rules change, so that nothing passes on an older scan. */
const RULES = 1;
const MOST_CACHED = 25_000;
const BATCH_BYTES = 32 * 1024 * 1024;

const caches = new Map<string, Map<string, Found[]>>();

/** One list for each question. `ask` is given only the questions that were never answered. */
export async function remembered<Q>(
  project: Project,
  questions: readonly Q[],
  nameOf: (question: Q) => unknown,
  ask: (open: Q[]) => Promise<Found[][]>,
): Promise<Found[][]> {
  const file = join(project.local, "secret-scans.json");
  const cache = caches.get(file) ?? new Map(readCache(file, CacheSchema));
  caches.set(file, cache);
  const asked = questions.map((question) => {
    const key = digest([RULES, nameOf(question)]);
    return { question, key, answer: cache.get(key) };
  });
  const open = asked.filter(({ answer }) => !answer);
  if (open.length > 0) {
    const answers = await ask(open.map(({ question }) => question));
    for (const [at, one] of open.entries()) {
      one.answer = answers[at] ?? [];
      cache.set(one.key, one.answer);
    }
    for (const key of [...cache.keys()].slice(0, -MOST_CACHED)) cache.delete(key);
    writeCache(file, [...cache]);
  }
  return asked.map(({ answer }) => answer ?? []);
}

/** One list for each blob. */
export function secretsInBlobs(project: Project, blobs: readonly Blob[]): Promise<Found[][]> {
  const scan = async (open: Blob[]): Promise<Found[][]> =>
    (await readSecrets(project, open)).map((all) => all.map(({ value: _, ...found }) => found));
  return remembered(project, blobs, ({ path, id }) => [id, posix.basename(path)], scan);
}

/** With their values, and so never from the cache. */
export async function readSecrets(project: Project, blobs: readonly Blob[]): Promise<(Found & { value: string })[][]> {
  const repo = privateStore(project);
  const ids = (some: readonly Blob[]): string => some.map(({ id }) => `${id}\n`).join("");
  const sizes = (await git(repo, ["cat-file", "--batch-check=%(objectsize)"], { input: ids(blobs) })).split("\n");
  const unread = blobs.map((blob, at) => ({ ...blob, size: Number(sizes[at]) }));
  const missing = unread.find(({ size }) => Number.isNaN(size));
  if (missing) throw new Fault(`Cannot look for secrets in ${missing.path}: git does not have its content.`);

  const found: (Found & { value: string })[][] = [];
  while (unread.length > 0) {
    let total = 0;
    const over = unread.findIndex(({ size }) => {
      total += size;
      return total > BATCH_BYTES;
    });
    const batch = unread.splice(0, over < 0 ? unread.length : Math.max(over, 1));
    const { ok, stdout, stderr } = await tryGit(repo, ["cat-file", "--batch"], { input: ids(batch) });
    if (!ok) throw new Fault(`git cat-file failed: ${stderr}`);
    let offset = 0;
    for (const blob of batch) {
      const start = stdout.indexOf("\n", offset) + 1;
      const secrets = secretsInBytes(blob, stdout.subarray(start, start + blob.size));
      found.push(secrets.map((secret) => ({ ...secret, digest: digest(secret.value) })));
      offset = start + blob.size + 1;
    }
  }
  return found;
}

const PIECE_BYTES = 8 * 1024 * 1024;
/** Longer than any one secret. */
const OVERLAP_BYTES = 32 * 1024;

function secretsInBytes({ path, id }: Blob, bytes: Buffer): { kind: string; line?: number; value: string }[] {
  // git-crypt commits the file encrypted.
  if (bytes.length === 0 || bytes.subarray(0, 10).toString() === "\0GITCRYPT\0") return [];
  if (isKeyStore(path)) return [{ kind: "key store", value: id }];
  if (bytes.length > MAX_TEXT_BYTES && bytes.subarray(0, 8_000).includes(0)) return [];
  const secrets = new Map<string, { kind: string; line: number; value: string }>();
  let firstLine = 1;
  for (let from = 0; from < bytes.length; from += PIECE_BYTES) {
    // What is left of UTF-16, or of a small binary file, is its plain text.
    const text = bytes.toString("utf8", from, from + PIECE_BYTES + OVERLAP_BYTES).replace(/[\0\uFFFD]+/g, "");
    let line = firstLine;
    let counted = 0;
    for (const { kind, value, start } of findCredentials(text, path)) {
      line += lineEnds(text.slice(counted, start));
      counted = start;
      if (!secrets.has(value)) secrets.set(value, { kind, line, value });
    }
    if (bytes.length > PIECE_BYTES) firstLine += lineEnds(bytes.toString("latin1", from, from + PIECE_BYTES));
  }
  return [...secrets.values()];
}

function lineEnds(text: string): number {
  return text.match(/\n/g)?.length ?? 0;
}
