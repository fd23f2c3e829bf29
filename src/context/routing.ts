/** Which module a path belongs to, in EDC's order: exact file, longest prefix, glob. */
import { type PathMatcher, pathMatcher } from "../system/globs.ts";
import { shellMatcher } from "./globs.ts";
import type { Manifest, Module } from "./manifest.ts";
import { isToolOutput } from "./places.ts";

export type Tier = "exact file" | "prefix" | "glob";

export interface Claim {
  module: string;
  tier: Tier;
  pattern: string;
  priority: number;
}

/** `claims` holds every rule that matches, the strongest first. */
export type Routing =
  | { kind: "module"; module: string; claims: Claim[] }
  | { kind: "ambiguous"; modules: string[]; claims: Claim[] }
  | { kind: "unmapped"; allowed: boolean; pattern?: string };

export type Router = (path: string) => Routing;

export function routerOf(manifest: Manifest): Router {
  const claimsOf = (tier: Tier, key: keyof NonNullable<Module["match"]>): Claim[] =>
    manifest.modules
      .flatMap(({ name, priority = 0, match }) =>
        (match?.[key] ?? []).map((written) => ({ module: name, tier, pattern: plain(written), priority })),
      )
      .sort((a, b) => b.priority - a.priority);
  const exact = Map.groupBy(claimsOf("exact file", "exactFiles"), ({ pattern }) => pattern);
  const prefixes = Map.groupBy(claimsOf("prefix", "prefixes"), ({ pattern }) => pattern);
  const lengths = [...new Set([...prefixes.keys()].map(({ length }) => length))].sort((a, b) => b - a);
  const globs = claimsOf("glob", "globs").filter(({ pattern }) => pattern && !pattern.startsWith("!"));
  const allowed = [
    ...(manifest.unmapped?.allowedGlobs ?? []),
    ...(manifest.contextless?.entries ?? []).flatMap((entry) => entry.globs ?? []),
  ].flatMap((written) => plain(written) || []);

  // EDC has two routers, and `*` crosses `/` in one. In its manifests that reading catches what the other leaves.
  const fromEdc = manifest.edcVersion !== undefined;
  const usual = (pattern: string): PathMatcher => pathMatcher([pattern]);
  const readings = (fromEdc ? [usual, shellMatcher] : [usual]).map((read) =>
    globs.map((claim) => ({ claim, matches: read(claim.pattern) })),
  );
  const allowances = allowed.map((pattern) => ({ pattern, matches: (fromEdc ? shellMatcher : usual)(pattern) }));

  return (path) => {
    const byGlob = readings.map((rules) => rules.flatMap(({ claim, matches }) => (matches(path) ? claim : [])));
    const ranks = [
      exact.get(path) ?? [],
      ...lengths.map((length) => (length <= path.length && prefixes.get(path.slice(0, length))) || []),
      byGlob.find(({ length }) => length > 0) ?? [],
    ].filter(({ length }) => length > 0);
    const [best] = ranks;
    if (!best?.[0]) {
      const pattern = allowances.find(({ matches }) => matches(path))?.pattern;
      const free = manifest.policy?.unmatchedPathPolicy === "allow" || isToolOutput(path);
      return { kind: "unmapped", allowed: free || pattern !== undefined, pattern };
    }
    const { priority, module } = best[0];
    const modules = [...new Set(best.filter((claim) => claim.priority === priority).map((claim) => claim.module))];
    const claims = ranks.flat();
    return modules.length > 1 ? { kind: "ambiguous", modules, claims } : { kind: "module", module, claims };
  };
}

export function ownersOf(routing: Routing): string[] {
  return routing.kind === "module" ? [routing.module] : routing.kind === "ambiguous" ? routing.modules : [];
}

function plain(pattern: string): string {
  return pattern.replace(/^\.?\//, "");
}
