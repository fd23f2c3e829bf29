/** EDC's manifest, schema 2. Keys that are not named here are carried along untouched. */
import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { type Static, Type } from "typebox";
import { Fault } from "../system/fault.ts";
import { firstProblem } from "../system/schema.ts";

export const MODES = ["advisory", "inject"] as const;
export type Mode = (typeof MODES)[number];

const Patterns = Type.Optional(Type.Array(Type.String({ maxLength: 4_096 })));
const Text = Type.Optional(Type.String());

const ModuleSchema = Type.Object({
  name: Type.String({ minLength: 1 }),
  doc: Text,
  summary: Text,
  priority: Type.Optional(Type.Number()),
  match: Type.Optional(Type.Object({ exactFiles: Patterns, prefixes: Patterns, globs: Patterns })),
});

/** What Belay knew when it wrote a module's note. */
const StampSchema = Type.Object({
  name: Type.String(),
  /** The digest of the module's files; empty when the note is due whatever they hold. */
  content: Type.String(),
  /** Marks of the lines and the summary that Belay wrote. All others are a person's. */
  lines: Text,
  summary: Text,
  uses: Type.Optional(Type.Array(Type.String())),
});

const ManifestSchema = Type.Object({
  schemaVersion: Type.Enum([2]),
  edcVersion: Type.Optional(Type.Unknown()),
  repoContextFile: Text,
  policy: Type.Optional(
    Type.Object({
      defaultMode: Type.Optional(Type.Enum([...MODES])),
      unmatchedPathPolicy: Type.Optional(Type.Enum(["warn-allow", "allow", "fail"])),
    }),
  ),
  modules: Type.Array(ModuleSchema),
  unmapped: Type.Optional(Type.Object({ allowedGlobs: Patterns })),
  contextless: Type.Optional(Type.Object({ entries: Type.Optional(Type.Array(Type.Object({ globs: Patterns }))) })),
  generatedAt: Type.Optional(Type.Unknown()),
  sourceCommit: Type.Optional(Type.Unknown()),
  coverage: Type.Optional(Type.Object({})),
  belay: Type.Optional(
    Type.Object({ v: Type.Enum([1]), ignore: Patterns, index: Text, modules: Type.Array(StampSchema) }),
  ),
});

export type Module = Static<typeof ModuleSchema>;
export type Stamp = Static<typeof StampSchema>;
export type Manifest = Static<typeof ManifestSchema>;

export class BrokenManifest extends Fault {
  constructor(where: string, cause: string) {
    super(`${where}: ${cause}. Repair it, or run \`belay context build --force\`, which keeps a copy.`);
  }
}

export function parseManifest(path: string, written: string): Manifest {
  const text = written.replace(/^\uFEFF/, "");
  const errors: ParseError[] = [];
  const value = parse(text, errors, { allowTrailingComma: true, disallowComments: true });
  if (errors[0]) {
    const cause = /^<{7} /m.test(text) ? "it holds a merge conflict" : printParseErrorCode(errors[0].error);
    const line = text.slice(0, errors[0].offset).split("\n").length;
    throw new BrokenManifest(`${path}:${line}`, `not valid JSON (${cause})`);
  }
  if (value?.belay?.v > 1) throw new Fault(`${path} was written by a later Belay. Update Belay.`);
  const problem = firstProblem(ManifestSchema, value);
  if (problem) throw new BrokenManifest(path, problem.cause);
  const manifest: Manifest = value;
  for (const [name, same] of Map.groupBy(manifest.modules, ({ name }) => name))
    if (same.length > 1) throw new BrokenManifest(path, `two modules are called ${JSON.stringify(name)}`);
  return manifest;
}

export function renderManifest(manifest: Manifest): string {
  return `${JSON.stringify(manifest, null, 2)}\n`;
}

export function modeOf(manifest: Manifest): Mode {
  return manifest.policy?.defaultMode ?? "advisory";
}

export function stampsOf(manifest: Manifest): Map<string, Stamp> {
  return new Map(manifest.belay?.modules.map((stamp) => [stamp.name, stamp]));
}

/** A name that is safe as a file's, on any system. */
export function slugOf(name: string): string {
  const words = name.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? ["module"];
  return [...words.join("-")]
    .slice(0, 60)
    .join("")
    .replace(/^(?:con|prn|aux|nul|com\d|lpt\d)$/, "$&-module");
}
