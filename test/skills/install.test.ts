import { expect, test, vi } from "vitest";
import { parseSource } from "../../src/skills/fetch.ts";
import { kitchen, person, RECORD, skillText, TEA } from "./fixtures.ts";

const COMMIT = "cd ../tea; git init -q; git add -A; git commit -qm Tea";
const PACK = "cd ..; cp -RP tea package; tar czf tea.tgz package";
const MANIFEST = (box) => {
  const scripts = Object.fromEntries(["prepare", "prepack", "install"].map((name) => [name, `touch ${box.root}/ran`]));
  box.write("../tea/package.json", JSON.stringify({ name: "tea", version: "1.0.0", scripts }));
};

test.each([
  ["a folder with an odd name", "mv ../tea '../t $(x); a'", () => "../t $(x); a"],
  ["a git URL", `${COMMIT}; git tag v1`, (box) => `file://${box.root}/tea#v1`],
  ["a bare repository", `${COMMIT}; git clone -q --bare . ../tea.git`, () => "../tea.git"],
  ["an npm tarball", PACK, () => "npm:../tea.tgz"],
  ["an npm folder", "mkdir ../tea/node_modules; touch ../tea/node_modules/x", () => "npm:../tea"],
])("installs from %s, and runs no script or hook", async (_name, prepare, source) => {
  const { box, command } = await kitchen();
  MANIFEST(box);
  box.write("../hooks/post-checkout", `#!/bin/sh\ntouch ${box.root}/ran\n`);
  box.sh(`chmod +x ../hooks/*; git config --global core.hooksPath ${box.root}/hooks; ${prepare}`);
  expect(await command(["add", source(box)])).toMatchObject({ code: 0 });
  expect(box.sh("cd .belay/skills; find . -type f | LC_ALL=C sort").split("\n")).toEqual(
    ["SKILL.md", "notes/green.md", "package.json"].map((path) => `./tea-brewing/${path}`),
  );
  expect(box.exists("../ran")).toBe(false);
  expect(box.read(RECORD)).toContain("Managed: no");
});

test.each([
  ["a link out of a folder", "ln -s ../home/.gitconfig ../tea/x", "../tea", /x is a link that leaves/],
  ["a link out of a repository", `ln -s "$HOME/.gitconfig" ../tea/x; ${COMMIT}`, "file://ROOT/tea", /leaves/],
  ["a link in a package", `ln -s ../home ../tea/x; ${PACK}`, "npm:../tea.tgz", /holds a link/],
  ["too many files", "cd ../tea; touch $(seq 200)", "../tea", /200 files/],
  ["no description", "printf -- '---\\nname: a\\n---\\n' > ../tea/SKILL.md", "../tea", /no `description`/],
  ["no skill", "rm ../tea/SKILL.md", "../tea", /no usable SKILL.md/],
  ["a repository that is not there", "true", "file://ROOT/none", /git clone failed/],
  ["an option for a package", "true", "npm:--version", /is not a folder/],
])("refuses %s, and leaves nothing", async (_name, prepare, source, message) => {
  const { box, command } = await kitchen();
  MANIFEST(box);
  box.sh(prepare);
  await expect(command(["add", source.replace("ROOT", box.root)])).rejects.toThrow(message);
  expect(box.exists(".belay")).toBe(false);
});

test("a source with several skills needs a name, and a name cannot choose the folder", async () => {
  const { box, command } = await kitchen();
  box.write("../many/.claude/skills/a/SKILL.md", skillText("../../Jam Making"));
  box.write("../many/skills/b/SKILL.md", skillText("scones"));
  await expect(command(["add", "../many"])).rejects.toThrow(/scones.*Name the one/);
  await command(["add", "../many", "jam-making"]);
  expect(box.sh("ls -A .belay/skills")).toBe("jam-making");
});

test("adding needs a person's consent, never overwrites, and can be taken back", async () => {
  const { box, command } = await kitchen();
  expect(await command(["add", "../tea"], {})).toMatchObject({ code: 3, text: expect.stringContaining("green.md") });
  expect(await command(["add", "../tea"], {}, person("cancel"))).toMatchObject({ code: 1 });
  vi.stubEnv("PI_SESSION_ID", "1");
  await expect(command(["add", "../tea"])).rejects.toThrow(/for a person/);
  vi.stubEnv("PI_SESSION_ID", "");
  expect(box.exists(".belay")).toBe(false);

  await command(["add", "../tea"], {}, person("install"));
  box.write(TEA, "Mine now");
  await expect(command(["add", "../tea"])).rejects.toThrow(/tea-brewing exists/);
  expect((await command([])).text).toContain(`Problems\n- ${TEA}: it must be`);
  expect(await command(["remove", ".."])).toMatchObject({ code: 1 });
  expect(await command(["remove", "Tea Brewing"])).toMatchObject({ code: 0 });
  expect([box.exists(TEA), box.exists(RECORD)]).toEqual([false, false]);
});

test("nothing is written or removed through a skills folder that leaves the project", async () => {
  const { box, command } = await kitchen();
  box.sh("mkdir .belay; ln -s ../../tea .belay/skills");
  await expect(command(["add", "../tea"])).rejects.toThrow(/leaves the project/);
  await expect(command(["remove", "notes"])).rejects.toThrow(/leaves the project/);
  expect(box.sh("LC_ALL=C ls -A ../tea")).toBe("SKILL.md\nnotes");
});

test.each([
  ["npm:@tea/pot@1.2.0", { kind: "npm", spec: "@tea/pot@1.2.0" }],
  ["git:example.com/tea/pot#v1", { kind: "git", url: "https://example.com/tea/pot", ref: "v1" }],
  ["git@example.com:tea/pot.git", { kind: "git", url: "git@example.com:tea/pot.git" }],
])("reads the source %s", (text, source) => {
  expect(parseSource(text, import.meta.dirname)).toEqual(source);
});

test.each(["", "npm:", "npm:tea/pot", "npm:tea@github:tea/pot", "--depth=2"])("%j is no source", (text) => {
  expect(() => parseSource(text, import.meta.dirname)).toThrow(/is not a folder/);
});
