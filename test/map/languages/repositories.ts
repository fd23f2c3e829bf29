interface Repository {
  /** Files whose text does not matter. */
  empty: string;
  written: Record<string, string>;
  cases: [path: string, text: string, targets: string][];
}

export const REPOSITORIES: Record<string, Repository> = {
  "TypeScript projects": {
    empty: `src/b.ts src/b.js src/m.mts src/view.tsx src/dir.ts src/dir/index.ts src/user.model.ts src/data.json
      src/types.d.ts src/lib/x.ts src/special/x.ts index.js web/app/page.ts old/code/x.js own/src/x.ts`,
    written: {
      "tsconfig.json": '{ // shared\n "extends": ["./config/base"], }',
      "config/base.json":
        '{ "compilerOptions": { "paths": { "@/*": ["../gone/*", "../src/*"], "@/lib/*": ["../src/special/*"] } } }',
      "web/tsconfig.json": '{ "references": [{ "path": "./tsconfig.app.json" }] }',
      "web/tsconfig.app.json": '{ "compilerOptions": { "baseUrl": "app", "paths": { "home": ["page.ts"] } } }',
      "old/jsconfig.json": '{ "compilerOptions": { "baseUrl": "code" } }',
      "own/tsconfig.json": '{ "extends": "../config/template.json" }',
      "config/template.json": `{ "compilerOptions": { "paths": { "~/*": ["\${configDir}/src/*"] } } }`,
    },
    cases: [
      ["src/a.ts", 'import "./b.js"', "src/b.ts"],
      ["src/a.ts", 'import "./m.mjs"; import "./view.js"', "src/m.mts src/view.tsx"],
      ["src/a.ts", 'import "./dir"', "src/dir.ts"],
      ["src/a.ts", 'import "./dir/"', "src/dir/index.ts"],
      ["src/a.ts", 'import "./user.model"; import "./types"', "src/types.d.ts src/user.model.ts"],
      ["src/a.ts", 'import "./data.json?raw"', "src/data.json"],
      ["src/a.js", 'require("..")', "index.js"],
      ["test/a.js", 'require("../dist/view.js")', "src/view.tsx"],
      ["src/a.ts", 'import "../../index.js"; import "react"; import "node:fs"; import "constructor"', ""],
      ["src/a.ts", 'import "@/view"', "src/view.tsx"],
      ["src/a.ts", 'import "@/lib/x"', "src/special/x.ts"],
      ["web/a.ts", 'import "home"', "web/app/page.ts"],
      ["old/a.js", 'import "x"', "old/code/x.js"],
      ["own/a.ts", 'import "~/x"', "own/src/x.ts"],
    ],
  },
  "npm workspaces": {
    empty: `packages/core/src/index.ts packages/core/src/tools/saw.ts packages/core/src/env.ts packages/old/lib/main.js
      packages/old/lib/extra.js packages/skipped/index.js fixtures/react/index.js local/index.js apps/ui/src/main.tsx
      apps/ui/dist/main.js packages/old/alias.ts`,
    written: {
      "package.json":
        '{ "workspaces": ["./packages/*", "!packages/skipped"], "dependencies": { "near": "file:local" } }',
      "pnpm-workspace.yaml": "packages:\n  # apps\n  - 'apps/**'\nonlyBuiltDependencies:\n  - fixtures/react\n",
      "packages/core/package.json": `{ "name": "@w/core", "imports": { "#env": { "node": "./dist/env.js" } },
        "exports": { ".": { "types": "./dist/index.d.ts" }, "./t/*": "./dist/esm/tools/*.js" } }`,
      "packages/old/package.json": '{ "name": "old", "main": "lib/main" }',
      "packages/old/base.json": '{ "compilerOptions": { "paths": { "alias": ["./alias.ts"] } } }',
      "packages/skipped/package.json": '{ "name": "skipped" }',
      "fixtures/react/package.json": '{ "name": "react" }',
      "apps/ui/package.json": '{ "name": "ui", "exports": "./dist/main.js" }',
      "apps/ui/tsconfig.json": '{ "extends": "old/base.json" }',
    },
    cases: [
      ["a.ts", 'import "@w/core"', "packages/core/src/index.ts"],
      ["a.ts", 'import "@w/core/t/saw"', "packages/core/src/tools/saw.ts"],
      ["packages/core/src/a.ts", 'import "#env"', "packages/core/src/env.ts"],
      ["a.ts", 'import "old"; import "old/lib/extra"', "packages/old/lib/extra.js packages/old/lib/main.js"],
      ["a.ts", 'import "./packages/old"', "packages/old/lib/main.js"],
      ["a.ts", 'import "ui"', "apps/ui/src/main.tsx"],
      ["a.ts", 'import "near"', "local/index.js"],
      ["apps/ui/a.ts", 'import "alias"', "packages/old/alias.ts"],
      ["a.ts", 'import "react"; import "skipped"', ""],
    ],
  },
  "Go modules": {
    empty: "root.go gear/a.go gear/b.go gear/a_test.go gear/notes.md tools/lint/l.go forks/rope/knot/k.go",
    written: {
      "go.mod": "module example.com/crag // main\n\nreplace (\n\texample.org/rope v1.0.0 => ./forks/rope\n)\n",
      "tools/go.mod": 'module "example.com/tools"\n',
    },
    cases: [
      ["cmd/m.go", 'package m\nimport "example.com/crag/gear"', "gear/a.go gear/b.go"],
      ["cmd/m.go", 'package m\nimport "example.com/crag"', "root.go"],
      ["cmd/m.go", 'package m\nimport "example.com/tools/lint"', "tools/lint/l.go"],
      ["cmd/m.go", 'package m\nimport "example.org/rope/knot"', "forks/rope/knot/k.go"],
      ["cmd/m.go", 'package m\nimport ("gear"; "example.com/craggear")', ""],
    ],
  },
  "Python packages": {
    empty: `src/crag/__init__.py src/crag/json.py src/crag/wall/__init__.py src/crag/wall/holds.py scripts/shared.py
      libs/rope/src/rope/__init__.py libs/rope/src/rope/knot.py src/space/part.py fixtures/os/__init__.py`,
    written: { "libs/rope/pyproject.toml": '[project]\nname = "rope"\n' },
    cases: [
      ["tests/t.py", "import crag.wall.holds", "src/crag/wall/holds.py"],
      ["tests/t.py", "from crag.wall import holds, Wall", "src/crag/wall/__init__.py src/crag/wall/holds.py"],
      ["src/crag/wall/a.py", "from . import holds", "src/crag/wall/holds.py"],
      ["src/crag/wall/a.py", "from .. import VERSION", "src/crag/__init__.py"],
      ["src/crag/wall/a.py", "from ..json import load", "src/crag/json.py"],
      ["src/crag/a.py", "import json, os\nfrom ..... import x", ""],
      ["scripts/run.py", "import shared", "scripts/shared.py"],
      ["tests/t.py", "from space import part", "src/space/part.py"],
      ["tests/t.py", "from rope.knot import tie", "libs/rope/src/rope/knot.py"],
    ],
  },
  "Rust crates": {
    empty: `wall/src/lib.rs wall/src/holds.rs wall/src/holds/jug.rs wall/src/net/mod.rs wall/src/net/tcp.rs
      wall/src/sys/unix.rs wall/tests/common/mod.rs gear/code/root.rs gear/code/cam.rs rope/src/lib.rs`,
    written: {
      "Cargo.toml": '[workspace.dependencies]\nlong-rope = { path = "rope" }\n',
      "wall/Cargo.toml":
        '[package]\nname = "the-wall"\n[dependencies]\ngear = { path = "../gear" }\nlong-rope.workspace = true\n',
      "gear/Cargo.toml": '[package]\nname = "gear"\n[lib]\npath = "code/root.rs"\n',
    },
    cases: [
      ["wall/src/lib.rs", "mod holds; mod net;", "wall/src/holds.rs wall/src/net/mod.rs"],
      ["wall/src/holds.rs", "mod jug;", "wall/src/holds/jug.rs"],
      ["wall/src/lib.rs", "mod sys { mod unix; }", "wall/src/sys/unix.rs"],
      ["wall/src/lib.rs", '#[path = "sys/unix.rs"] mod os;', "wall/src/sys/unix.rs"],
      ["wall/src/holds.rs", "use crate::{net::tcp, Wall};", "wall/src/lib.rs wall/src/net/tcp.rs"],
      ["wall/src/holds.rs", "fn f() { crate::net::tcp::Stream::new(); }", "wall/src/net/tcp.rs"],
      ["wall/src/holds/jug.rs", "use super::{Hold, super::Wall};", "wall/src/holds.rs wall/src/lib.rs"],
      ["wall/src/net/mod.rs", "use tcp::Stream; use std::net;", "wall/src/net/tcp.rs"],
      ["wall/tests/t.rs", "mod common; use the_wall::holds::Hold;", "wall/src/holds.rs wall/tests/common/mod.rs"],
      ["wall/src/lib.rs", "use gear::cam::Cam; use long_rope::Rope;", "gear/code/cam.rs rope/src/lib.rs"],
      ["gear/code/cam.rs", "use crate::Gear;", "gear/code/root.rs"],
    ],
  },
  "declared namespaces": {
    empty: "php/boot.php",
    written: {
      "main/Cam.java": "package gear; public class Cam { public static class Lobe {} }",
      "main/Nut.java": "package gear; public class Nut {}",
      "copy/Nut.java": "package gear; public class Nut {}",
      "cs/Route.cs": "namespace Crag.Wall { partial class Route {} }",
      "cs/Route.Bolts.cs": "namespace Crag.Wall { partial class Route {} }",
      "cs/Shapes.cs": "namespace Crag; class Jug {}",
      "php/Cam.php": "<?php namespace Crag\\Gear; class Cam {}",
      "php/Nut.php": "<?php namespace Crag\\Gear; class Nut {}",
    },
    cases: [
      ["A.java", "import gear.Cam; import java.util.List; import gear.Missing;", "main/Cam.java"],
      ["A.java", "import static gear.Cam.Lobe.size;", "main/Cam.java"],
      ["A.java", "import gear.*; class A { Cam cam; }", "main/Cam.java"],
      ["main/A.java", "package gear; class A { Nut nut; }", "main/Nut.java"],
      ["A.cs", "using Crag.Wall; class A { Route r; }", "cs/Route.Bolts.cs cs/Route.cs"],
      ["A.cs", "namespace Crag.Tests; class A { Jug j; }", "cs/Shapes.cs"],
      ["A.cs", "namespace Crag.Tests; class A { int Size = Wall; }", ""],
      ["a.php", "<?php use Crag\\Gear\\Cam;", "php/Cam.php"],
      ["a.php", "<?php namespace Crag\\Gear; new Nut();", "php/Nut.php"],
      ["php/a.php", "<?php require __DIR__ . '/boot.php';", "php/boot.php"],
    ],
  },
  "search paths": {
    empty: `include/crag.h include/crag/wall.h src/time.h src/unix/os.h src/win/os.h lib/crag/gear.rb lib/crag/json.rb
      spec/spec_helper.rb gems/rope/lib/rope.rb`,
    written: { Makefile: 'CFLAGS = "-Iinclude"\n' },
    cases: [
      ["src/win/a.c", '#include "os.h"\n#include "../time.h"', "src/time.h src/win/os.h"],
      ["src/a.c", '#include "crag/wall.h"\n#include <crag.h>', "include/crag.h include/crag/wall.h"],
      ["src/a.c", "#include <time.h>\n#include <sys/time.h>", ""],
      ["lib/crag/a.rb", 'require_relative "gear"\nrequire "json"', "lib/crag/gear.rb"],
      ["spec/a_spec.rb", 'require "spec_helper"\nrequire "crag/gear"', "lib/crag/gear.rb spec/spec_helper.rb"],
      ["lib/a.rb", 'require "rope"', "gems/rope/lib/rope.rb"],
    ],
  },
};
