/** Two branches, or two clones, each add notes that share many lines. */
import { expect, test } from "vitest";
import { asEdited, readCatalogue } from "../../src/memory/catalogue.ts";
import { bodyOf } from "../../src/memory/entries.ts";
import { addNote } from "../../src/memory/notes.ts";
import { findProject, type Project } from "../../src/system/project.ts";
import { type Sandbox, sandbox } from "../support/sandbox.ts";

const bodyFor = (who: string): string => `${who} says:\n\n- one\n- two\n- three\n- four\n- five\n\nSo says ${who}.`;
const COMMIT = "git add -A; git commit -q --allow-empty -m Notes";

async function addBoth(project: Project, who: string): Promise<void> {
  for (const type of ["DECISION", "INBOX"]) await addNote(project, { type, title: who, body: bodyFor(who) });
}

async function started(earlier: boolean): Promise<{ box: Sandbox; project: Project }> {
  const box = await sandbox();
  const project = await findProject(box.dir, box.agentDir);
  if (earlier) await addBoth(project, "Earlier");
  box.sh(COMMIT);
  return { box, project };
}

function expectWhole(project: Project, writers: string[]): void {
  const notes = readCatalogue(project).notes.filter(({ title }) => title !== "Earlier");
  const read = notes.map((note) => [note.type, note.title, bodyOf(note), bodyOf(asEdited(note)), note.copies.length]);
  const written = writers.flatMap((who) => [
    ["DECISION", who, bodyFor(who), bodyFor(who), 1],
    ["INBOX", who, bodyFor(who), bodyFor(who), 0],
  ]);
  expect(read.sort()).toEqual(written.sort());
}

test.each([false, true])("branches merge on a host that has no merge drivers; earlier notes: %s", async (earlier) => {
  const { box, project } = await started(earlier);
  box.sh("git branch Ana; git branch feature/Ben");
  for (const branch of ["Ana", "feature/Ben", "main"]) {
    box.git("switch", "--quiet", branch);
    await addBoth(project, branch);
    box.sh(COMMIT);
  }
  expect(box.read(".belay/DECISIONS.md")).toContain(bodyFor("main"));
  box.sh(`git clone -q . ../host; cd ../host; mkdir -p .git/info; echo '* merge=text' > .git/info/attributes
    git merge -q origin/Ana; git merge -q origin/feature/Ben`);
  expectWhole(await findProject(`${box.root}/host`, box.agentDir), ["Ana", "feature/Ben", "main"]);
});

test.each([
  ["--no-rebase", false],
  ["--no-rebase", true],
  ["--rebase", true],
])("two clones of the base branch stay whole in `git pull %s`; earlier notes: %s", async (how, earlier) => {
  const { box, project } = await started(earlier);
  box.sh("git clone -q . ../other");
  await addBoth(project, "Ana");
  await addBoth(await findProject(`${box.root}/other`, box.agentDir), "Ben");
  box.sh(`(cd ../other; ${COMMIT}); ${COMMIT}; git pull -q ${how} ../other`);
  expectWhole(project, ["Ana", "Ben"]);
});

test("a sparse checkout that leaves .belay out still adds to the notes that were committed", async () => {
  const { box, project } = await started(false);
  await addBoth(project, "Ana");
  box.sh(`${COMMIT}; git sparse-checkout set src`);
  await addBoth(project, "Ben");
  expectWhole(project, ["Ana", "Ben"]);
});

test.skipIf(process.platform === "win32")(
  "a note that fits in the log and not in DECISIONS.md is in neither",
  async () => {
    const files = { ".belay/LOG.md": "# Log\n", ".belay/DECISIONS.md": `- ${"Tea. ".repeat(400_000)}\n` };
    const box = await sandbox({ files: { ...files, ".belay/VERSION": "1\n" } });
    const script = `const [{ addNote }, { findProject }] = process.argv.slice(1).map(require);
    process.on("SIGXFSZ", () => {});
    findProject(".").then((project) => addNote(project, { type: "DECISION", title: "Full", body: "" }))`;
    const modules = ["memory/notes", "system/project"].map((name) => `${import.meta.dirname}/../../src/${name}.ts`);
    const { stderr } = await box.run("sh", ["-c", 'ulimit -f 1000; exec node -e "$0" "$@"', script, ...modules]);
    expect([stderr, box.git("status", "--porcelain")]).toEqual([expect.stringMatching(/Cannot write .*DECISIONS/), ""]);
  },
);
