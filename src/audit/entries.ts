/** The JavaScript and TypeScript that is used from outside: entry points, and whatever they pass on. */
import { posix } from "node:path";
import { parse } from "jsonc-parser";
import type { Layout } from "../map/outline.ts";
import { pathMatcher } from "../system/globs.ts";
import type { Inventory } from "./inventory.ts";
import type { Link, Resolver } from "./links.ts";
import { isScript } from "./tokens.ts";

const FIELDS = ["main", "module", "browser", "bin", "exports", "types", "typings", "source", "pi"];
const BUILT = /^(?:dist|build|out|lib)\/(?:(?:esm?|cjs|mjs|types|src)\/)*/;
const EXTENSION = /(?:\.d)?\.[cm]?[jt]sx?$/;
/** From a package's folder: what runtimes and tools load unasked. */
const USUAL = /^(?:(?:src|lib)\/)?(?:index|main|mod|cli|app|server|worker|extension|handler)\.\w+$|^(?:bin|scripts)\//;
const CONFIGURATION = /(?:^|\/)(?:\.[^/]+\/|\.[^/]+$|[^/]*\.(?:config|conf|setup)\.\w+$|(?:gulp|grunt)file\.|gatsby-)/i;
const ROUTED =
  /(?:^|\/)(?:pages|app|routes|api|functions|layouts|composables|plugins|middleware|server|utils)\/|(?:^|\/)(?:middleware|proxy|instrumentation|hooks\.\w+)\.\w+$/;
const ROUTERS =
  /"(?:next|nuxt|astro|gatsby|expo-router|vercel|ember-source|@(?:sveltejs|remix-run|react-router|solidjs|vercel|netlify)\/[\w-]+)"\s*:/;

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

export function entryPoints(files: Inventory, layout: Layout, resolve: Resolver): Set<string> {
  const entries = new Set<string>();
  const rules = new Map<string, (path: string) => boolean>([["", (path) => USUAL.test(path)]]);
  for (const manifest of ["package.json", "deno.json", "jsr.json"].flatMap(layout.named)) {
    const home = posix.parse(manifest).dir;
    const text = layout.read(manifest) ?? "";
    const fields: Record<string, unknown> = Object(parse(text));
    const targets = FIELDS.flatMap((field) => stringsIn(fields[field])).map((target) => target.replace(/^\.\//, ""));
    const forms = targets.flatMap((target) => [
      target,
      target.replace(BUILT, "src/"),
      target.replace(BUILT, ""),
      target.replace(/^.*\/(?=src\/)/, ""),
    ]);
    for (const form of new Set(forms))
      for (const from of [form, form.replace(EXTENSION, "")])
        for (const path of resolve(posix.join(home, "_.js"), { from: `./${from}`, names: [] })) entries.add(path);
    // A star in `exports` crosses folders.
    const stars = forms.filter((form) => form.includes("*")).map((form) => form.replace(EXTENSION, ""));
    const starred = pathMatcher(stars.flatMap((form) => [form, form.replace("*", "**/*")]));
    const routed = ROUTERS.test(text);
    const other = rules.get(home);
    rules.set(
      home,
      (path) =>
        other?.(path) || USUAL.test(path) || starred(path.replace(EXTENSION, "")) || (routed && ROUTED.test(path)),
    );
  }
  for (const { path, language } of files.values()) {
    if (!isScript(language)) continue;
    let home = posix.parse(path).dir;
    while (!rules.has(home)) home = posix.parse(home).dir;
    if (CONFIGURATION.test(path) || rules.get(home)?.(path.slice(home ? home.length + 1 : 0))) entries.add(path);
  }
  return entries;
}

/** These files, and those that they pass on whole. A name that is passed on singly is mentioned, and so used. */
export function withPassedOn(open: Iterable<string>, links: ReadonlyMap<string, readonly Link[]>): Set<string> {
  const all = new Set(open);
  for (const path of all)
    for (const { target, names, passedOn } of links.get(path) ?? [])
      if (passedOn && names.includes("*")) all.add(target);
  return all;
}
