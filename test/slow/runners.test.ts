/** Runners of other languages. `.ci/run` installs them. */

import { expect, test } from "vitest";
import { runIn } from "../proof/run-tests.ts";
import { has } from "../support/programs.ts";
import { sandbox } from "../support/sandbox.ts";

test.runIf(has("pytest")).each(["pytest -q", "pytest -v | cat"])("pytest, as %s", async (run) => {
  const source = `import pytest\ndef test_c1_rings(): pass\n@pytest.mark.skip\ndef test_hums(): pass\nclass TestBell:\n    def test_swings(self): assert 0\n`;
  const { tests, ran } = await runIn(await sandbox({ files: { "test_bell.py": source } }), run);
  expect([tests.map((line) => line.replace(/\.py/, "").replace("l.TestBell", "l > TestBell")), ran]).toEqual([
    ["passed test_bell > test_c1_rings", "skipped test_bell > test_hums", "failed test_bell > TestBell > test_swings"],
    2,
  ]);
});

test.runIf(has("go")).each(["go test ./...", "go test -json ./..."])("Go, as %s", async (run) => {
  const source = `package tea\nimport "testing"\nfunc TestC1Rings(t *testing.T) {}\nfunc TestHums(t *testing.T) { t.Skip() }\nfunc TestSwings(t *testing.T) { t.Fail() }\n`;
  const box = await sandbox({ files: { "go.mod": "module tea\n\ngo 1.19\n", "tea_test.go": source } });
  expect((await runIn(box, run)).tests).toEqual([
    "passed tea > TestC1Rings",
    "skipped tea > TestHums",
    "failed tea > TestSwings",
  ]);
});

test.runIf(has("cargo"))("Cargo", async () => {
  const source =
    "mod tests {\n#[test] fn c1_rings() {}\n#[test] #[ignore] fn hums() {}\n#[test] fn swings() { panic!() }\n}\n";
  const box = await sandbox({
    files: { "Cargo.toml": '[package]\nname = "tea"\nversion = "0.1.0"\n', "src/lib.rs": source },
  });
  expect((await runIn(box, "cargo test --offline")).tests.sort()).toEqual([
    "failed tests > swings",
    "passed tests > c1_rings",
    "skipped tests > hums",
  ]);
});
