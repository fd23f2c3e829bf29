// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are shell scripts
import { homedir } from "node:os";
import { resolve } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseShell, quoteShell } from "../../src/system/shell/syntax.ts";

const CWD = resolve("/repo");
const last = (script: string) => parseShell(script, CWD).commands.at(-1);
const listed = (script: string): string[] =>
  parseShell(script, CWD).commands.map(({ argv }) => argv.map((word) => word ?? "?").join(" "));

describe("listing commands", () => {
  test.each<[string, string, string[]]>([
    ["lists and pipes", "a; b && c || d | e &\nf", ["a", "b", "c", "d", "e", "f"]],
    ["branches", "if a; then b; elif c; then d; else e; fi; case x in x) f;; esac", ["a", "b", "c", "d", "e", "f"]],
    ["loops", "while a; do b; done; for x in 1 2; do c $x; done", ["a", "b", "c 1", "c 2"]],
    ["substitutions", 'a "$(b)" `c` <(d) ${x:-$(e)} $(( $(f) ))', ["b", "c", "d", "e", "f", "a ? ? ? ? ?"]],
    ["substitutions in assignments, tests and targets", "x=$(a); [[ $(b) ]]; c < $(d)", ["a", "b", "[[", "d", "c"]],
    ["an unquoted here-doc", "cat <<E\n$(a)\nE", ["a", "cat"]],
    ["a quoted here-doc is text", "cat <<'E'\n$(a)\nE", ["cat"]],
    ["a function, with its arguments", 'f() { a "$@"; }; f 1 2', ["f 1 2", "a 1 2"]],
    ["a function nobody calls", "f() { a; }", ["a"]],
    ["a recursive function", "f() { f; }; f", ["f", "f"]],
    ["stacked wrappers", "sudo -u me env -u A B=1 nice -n 5 timeout -s INT 3 stdbuf -oL a -x", ["a -x"]],
    ["env -S", "env -S 'a -x' y", ["a -x y"]],
    ["package runners", "npx -y -p x a; pnpm exec b; npm exec -- c; uv run d", ["a", "b", "c", "d"]],
    ["command -v runs nothing", "command -v git", ["command -v git"]],
    ["xargs", "xargs -n1 a; xargs -I{} b {} c", ["a ?", "b ? c"]],
    ["find -exec", "find . -exec a {} \\; -exec b {} +", ["find . -exec a {} ; -exec b {} +", "a ?", "b ?"]],
    ["shell -c", "bash -o pipefail -lc 'a; sh -c \"b\"'", ["a", "b"]],
    ["shell -c with parameters", "sh -c 'a $1' _ x", ["a x"]],
    ["a script with a gap keeps its shell", 'sh -c "a $x"', ["sh -c ?", "a ?"]],
    ["a script file", "bash run.sh", ["bash run.sh"]],
    ["eval and trap", "eval a 'b;' c; trap d EXIT", ["a b", "c", "d"]],
    ["text fed to a shell", "sh <<E\na\nE\nsh <<< b; echo c | sh", ["a", "b", "echo c", "c"]],
    ["variables, split unless quoted", 'x="a b"; $x; y=(c "d"); "${y[@]}"', ["a b", "c d"]],
    ["a prefix does not reach its own words", "x=1 a $x", ["a ?"]],
    ["a variable set in a subshell or branch", "(x=1); a $x; y=1; if b; then y=2; fi; a $y", ["a ?", "b", "a ?"]],
    ["a variable that is read anew", "x=1; read x; a $x", ["read x", "a ?"]],
    ["globs", "a *.ts '*.ts'", ["a ? *.ts"]],
  ])("%s", (_, script, commands) => expect(listed(script)).toEqual(commands));
});

test.each<[string, string | undefined]>([
  ["cd a && cd ../b; x", "/repo/b"],
  ["(cd a); cd b | cat; cd c & x", "/repo"],
  ["pushd a; pushd b; popd; x", "/repo/a"],
  ["cd a; cd -; x", "/repo"],
  ["cd a || exit; x", "/repo/a"],
  ["CDPATH= builtin cd a; x", "/repo/a"],
  ["eval cd a; sh -c 'cd b'; x", "/repo/a"],
  ["env -C a x", "/repo/a"],
  [`cd ${"a/".repeat(600)}; x`, undefined],
  ["cd ~; x", homedir()],
  ['here=$(pwd); cd /; cd "$here"; x', "/repo"],
  ['cd "$D"; x', undefined],
  ['cd "$D/.."; x', undefined],
  ['cd "$D"; cd /a; x', "/a"],
  ["if y; then cd a; fi; x", undefined],
])("the folder after %j", (script, cwd) => expect(last(script)?.cwd).toBe(cwd && resolve(cwd)));

test.each<[string, boolean]>([
  ["a > f", true],
  ["a &>> f", true],
  ["a >& f", true],
  ["a <> f", true],
  ["> f", true],
  ["{ a; } > f", true],
  ["{ x=1; } > f", true],
  ["sh -c a > $f", true],
  ["a < f > /dev/null 2>&1 3>&-", false],
])("whether %s writes", (script, writes) => expect(last(script)?.writes).toBe(writes));

test("the environment holds prefixes and exports, not plain variables", () => {
  expect(last("A=1; export B=2 C=3; Z=1 y; D=$x env -u C E=5 x")?.env).toStrictEqual({ B: "2", D: undefined, E: "5" });
});

test("a syntax error keeps the commands before it", () => {
  expect(parseShell("a\nif (", CWD)).toMatchObject({ commands: [{ argv: ["a"] }], error: expect.any(String) });
  expect(parseShell("sh -c 'if'", CWD).error).toBeDefined();
});

test.each([
  ["nesting", `${"$(".repeat(5000)}a${")".repeat(5000)}`],
  ["wrappers", `${"env ".repeat(5000)}a`],
  ["a doubling variable", `a=x;${"a=$a$a;".repeat(100)}`],
  ["a script that evaluates itself", "a='eval $a'; eval $a"],
  ["length", `a ${"x".repeat(1_000_000)}`],
])("bounds %s", (_, script) => expect(parseShell(script, CWD).error).toBeDefined());

test("quoted words survive any number of shells", () => {
  fc.assert(
    fc.property(fc.array(fc.string()), fc.nat(3), (words, depth) => {
      let script = ["x", ...words].map(quoteShell).join(" ");
      for (let level = 0; level < depth; level++) script = `sh -c ${quoteShell(script)}`;
      expect(last(script)?.argv).toEqual(["x", ...words]);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("never throws", () => {
  const token = fc.constantFrom(
    ..."( ) { } $( ${ ` ' \" \\ ; && | < << > \n if for do env sh -c cd x= x [[ ((".split(" "),
    " ",
  );
  fc.assert(
    fc.property(fc.array(token, { maxLength: 30, size: "max" }), (tokens) => void parseShell(tokens.join(""), CWD)),
    { seed: 1, numRuns: 2000 },
  );
});
