/** Files that load each other. Each tangle is one finding, shown by a shortest loop through its first file. */
import type { Finding } from "./finding.ts";
import type { Link } from "./links.ts";

type Graph = ReadonlyMap<string, readonly Link[]>;

export function cycles(links: Graph, isJudged: (path: string) => boolean): Finding[] {
  const graph: Graph = new Map(
    [...links]
      .filter(([path]) => isJudged(path))
      .map(([path, all]) => [path, all.filter(({ line, target }) => line !== undefined && isJudged(target))]),
  );
  return tangles(graph).map((members) => {
    const inside = new Set(members);
    const [path = "", ...others] = members.sort();
    const loop = shortestLoop(graph, path, inside);
    const lineOf = (from: string, to: (target: string) => boolean): number =>
      graph.get(from)?.find(({ target }) => to(target))?.line ?? 1;
    const shown = loop.length > 9 ? [...loop.slice(0, 8), "…", path] : loop;
    const more = members.length >= loop.length ? `; ${members.length} files are tangled in all` : "";
    return {
      kind: "import-cycle",
      path,
      line: lineOf(path, (target) => target === loop[1]),
      message: `${shown.join(" → ")}${more}`,
      size: members.length,
      related: others.map((other) => ({ path: other, line: lineOf(other, (target) => inside.has(target)) })),
    };
  });
}

/** The strongly connected components, by Kosaraju's two passes. Neither recurses, since chains can be long. */
function tangles(graph: Graph): string[][] {
  const seen = new Set<string>();
  const finished: string[] = [];
  const importers = new Map<string, string[]>([...graph.keys()].map((path) => [path, []]));
  const stack = [...graph.keys()].map((path) => ({ path, leaving: false }));
  for (let step = stack.pop(); step; step = stack.pop()) {
    const { path, leaving } = step;
    if (leaving) finished.push(path);
    if (seen.has(path)) continue;
    seen.add(path);
    stack.push({ path, leaving: true });
    for (const { target } of graph.get(path) ?? []) {
      importers.get(target)?.push(path);
      if (!seen.has(target)) stack.push({ path: target, leaving: false });
    }
  }
  return finished.reverse().flatMap((root) => {
    const members = seen.delete(root) ? [root] : [];
    for (const member of members)
      for (const other of importers.get(member) ?? []) if (seen.delete(other)) members.push(other);
    return members.length > 1 ? [members] : [];
  });
}

function shortestLoop(graph: Graph, start: string, inside: ReadonlySet<string>): string[] {
  const cameFrom = new Map<string, string>();
  const queue = [start];
  for (const path of queue) {
    for (const { target } of graph.get(path) ?? []) {
      if (!inside.has(target) || cameFrom.has(target)) continue;
      cameFrom.set(target, path);
      queue.push(target);
    }
  }
  const loop = [start];
  for (let at = cameFrom.get(start); at !== undefined && at !== start; at = cameFrom.get(at)) loop.push(at);
  return [...loop, start].reverse();
}
