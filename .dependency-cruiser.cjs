/** Each capability, with the others it may import. All may import system, and hosts may import anything. */
const CAPABILITIES = {
  proof: [],
  evidence: ["proof", "map"],
  scope: ["proof"],
  map: ["proof"],
  memory: [],
  standards: ["memory"],
  skills: ["memory"],
  roles: ["map", "scope", "proof"],
  plan: ["proof"],
  work: ["proof", "evidence", "plan", "scope", "map", "memory", "skills", "standards", "roles"],
  session: ["proof", "evidence", "plan", "scope", "memory", "skills", "standards", "roles", "work", "context"],
  publish: ["proof", "evidence", "plan", "memory", "work"],
  preferences: ["proof", "evidence", "roles", "work"],
  context: ["proof", "map", "memory", "roles"],
  review: ["proof", "evidence", "map", "standards", "roles", "context"],
  audit: ["proof", "map", "roles", "context"],
  trace: ["proof", "evidence", "plan", "memory", "work", "publish"],
  runner: ["proof", "evidence", "plan", "scope", "memory", "roles", "work"],
  setup: [],
  wishlist: ["proof", "plan", "scope", "memory", "work", "session"],
  importers: ["plan", "memory", "roles", "standards", "skills", "work", "wishlist"],
};

const folders = (names) => `^src/(${names.join("|")})/`;

const layer = (name, allowed) => ({
  name: `${name}-imports`,
  comment: `src/${name} may import only: ${allowed.join(", ")}.`,
  from: { path: folders([name]) },
  to: { path: "^(src|bin)/", pathNot: [folders(allowed), "^bin/subcommands\\.js$"] },
});

const rules = [
  layer("system", ["system"]),
  ...Object.entries(CAPABILITIES).map(([name, uses]) => layer(name, [name, ...uses, "system"])),
  {
    name: "unlisted-folder",
    comment: "Add the capability to the graph in .dependency-cruiser.cjs.",
    module: {
      path: "^src/",
      pathNot: folders(["hosts", "system", ...Object.keys(CAPABILITIES)]),
      // A rule about modules needs a condition. This one always holds.
      numberOfDependentsLessThan: 100,
    },
    from: {},
  },
  { name: "no-cycles", from: {}, to: { circular: true } },
  {
    name: "pi-only-in-its-host",
    comment: "Hand the capability a small interface instead.",
    from: { path: "^src/", pathNot: "^src/hosts/pi/" },
    to: { path: "(^|/)@earendil-works/" },
  },
  {
    name: "only-shipped-dependencies",
    comment: "An installed copy has no development dependencies, and may not have those of other packages.",
    from: { path: "^src/" },
    to: {
      dependencyTypes: ["npm-dev", "npm-no-pkg", "npm-unknown"],
      // Pi supplies its own packages to extensions, and types are gone at run time.
      pathNot: "(^|/)node_modules/(@earendil-works|@types)/",
    },
  },
  {
    name: "only-shipped-files",
    comment: "Tests, scripts and benchmarks are not in the package.",
    from: { path: "^(src|bin)/" },
    to: { dependencyTypes: ["local"], pathNot: "^(src/|bin/|package\\.json$)" },
  },
  {
    name: "launcher-stays-light",
    comment: "The launcher runs on Node 20 and before every start of Pi.",
    from: { path: "^bin/", pathNot: "^bin/probes/" },
    to: { pathNot: "^bin/", dependencyTypesNot: ["core", "dynamic-import"] },
  },
  { name: "unresolved", from: {}, to: { couldNotResolve: true } },
];

module.exports = {
  forbidden: rules.map((rule) => ({ severity: "error", ...rule })),
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default"] },
  },
};
