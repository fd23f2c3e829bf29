/** The isolated checkout. Nothing that is done in it reaches the user's files, dependencies or repositories. */

import { appendFileSync, lstatSync, mkdirSync, mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Project } from "../../system/project.ts";
import { isEnvFile } from "../../system/secrets/env-files.ts";
import { listFolder } from "../../system/storage/files.ts";
import { listOf } from "../../system/text/wording.ts";
import type { Watcher } from "../checks/run.ts";
import { commandEnvironment, copyDependencies, type Defect, findDependencies, type Wanted } from "./dependencies.ts";
import { discard, giveBack, pruneCheckouts, take } from "./pool.ts";
import { remove } from "./remove.ts";
import { type Layout, readLayout, repositoryAt } from "./repositories.ts";
import { redirectLinks, sweep, trackedIn, writeRepository } from "./source.ts";

export interface CheckoutOrder extends Watcher {
  /** A tree or a commit, in the repository or in Belay's private store. */
  tree: string;
  /** Null is no commit at all. Without it, HEAD is a new commit that holds the tree. */
  head?: string | null;
  /** Copies the installed dependencies and `.env` files. Such a checkout is kept, and the next job reuses it. */
  dependencies?: Wanted;
}

/** A project in its own right. Commands that run in it need its `commandEnv`. */
export interface Checkout extends Project {
  layout: Layout;
  defects: Defect[];
  /** When each of the user's dependencies and `.env` files was last written, by its real path. */
  written: ReadonlyMap<string, number>;
  /** The `.env` files that it has from the user, and from no commit. Paths are from the top. */
  envFiles: string[];
}

export async function withCheckout<T>(
  project: Project,
  order: CheckoutOrder,
  job: (checkout: Checkout) => Promise<T>,
): Promise<T> {
  const layout = await readLayout(project, order.tree);
  if (order.dependencies !== true) {
    const folder = realpathSync.native(mkdtempSync(join(tmpdir(), "belay-checkout-")));
    try {
      return await job((await prepare(project, folder, layout, order)).checkout);
    } finally {
      remove(folder);
    }
  }

  const attempt = async (fresh: boolean): Promise<Prepared & { folder: string }> => {
    const folder = take(project, { fresh });
    const reused = listFolder(folder).length > 1;
    try {
      return { folder, ...(await prepare(project, folder, layout, order)) };
    } catch (cause) {
      discard(folder);
      // An earlier job may have left it beyond repair.
      if (reused && !order.signal?.aborted) return attempt(true);
      throw cause;
    }
  };
  const { folder, checkout, bytes } = await attempt(false);
  try {
    return await job(checkout);
  } finally {
    giveBack(project, folder, bytes);
    pruneCheckouts(project);
  }
}

interface Prepared {
  checkout: Checkout;
  bytes: number;
}

async function prepare(project: Project, folder: string, layout: Layout, order: CheckoutOrder): Promise<Prepared> {
  const { head, signal } = order;
  const place = { top: join(folder, "checkout"), state: folder, indexes: join(folder, "indexes") };
  const { top } = place;
  const local = join(folder, "local");
  // Objects are named by their content, and this process may remember trees that it wrote there.
  for (const name of listFolder(local)) if (name !== "objects") remove(join(local, name));
  if (!lstatSync(top, { throwIfNoEntry: false })?.isDirectory()) remove(top);
  mkdirSync(top, { recursive: true });

  const tracked = trackedIn(layout);
  const dependencies = await findDependencies(project, place, { layout, tracked }, order.dependencies ?? false);
  sweep(top, tracked, dependencies.paths);
  for (const repository of layout.repositories)
    await writeRepository(repository, place, repository.path ? repository.revision : head, signal);
  redirectLinks(layout, top, dependencies.relocation);
  for (const path of dependencies.paths) {
    const owner = layout.repositories.findLast((repository) => path.startsWith(repository.path))?.path ?? "";
    const pattern = path.slice(owner.length).replace(/[\\*?[ ]/g, "\\$&");
    appendFileSync(join(top, owner, ".git", "info", "exclude"), `\n/${pattern}\n`);
  }
  const root = join(top, project.prefix).replace(/[\\/]$/, "");
  mkdirSync(root, { recursive: true });

  if (dependencies.copies.length > 0) order.progress?.("Copying dependencies to an isolated checkout");
  const copied = await copyDependencies(place, dependencies, signal);
  const { commandEnv, defects: leaks } = await commandEnvironment(project, dependencies);
  const defects = [...missingSubmodules(layout), ...copied.defects, ...leaks];
  const gitDir = join(top, ".git");
  const own = { root, repo: repositoryAt(top), hasGit: true, gitDir, commonDir: gitDir, local };
  const links = layout.repositories.flatMap(({ path, entries }) =>
    entries.flatMap((one) => (one.mode === "120000" ? path + one.path : [])),
  );
  const envFiles = [...dependencies.paths, ...links].filter(isEnvFile);
  return {
    checkout: { ...project, ...own, commandEnv, layout, defects, written: copied.written, envFiles },
    bytes: copied.bytes,
  };
}

export function missingSubmodules({ missing }: Layout): Defect[] {
  const reason = `the commit of the submodule ${listOf(missing, 3)} is not on this machine`;
  return missing.length > 0 ? [{ reason, leaks: false }] : [];
}

/** Why a result from this checkout says nothing about its content. */
export function doubtAbout({ defects }: Pick<Checkout, "defects">, passed: boolean): string | undefined {
  return defects.find(({ leaks }) => leaks || !passed)?.reason;
}
