import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { readCatalogue } from "../../src/memory/catalogue.ts";
import { bodyOf } from "../../src/memory/entries.ts";
import { addNote, withdrawNote } from "../../src/memory/notes.ts";
import { findProject } from "../../src/system/project.ts";
import { sandbox } from "../support/sandbox.ts";

async function notebook(files = {}) {
  const box = await sandbox({ files: { "tea.js": "one\ntwo\nthree\n", ...files } });
  const project = await findProject(box.dir, box.agentDir);
  const add = (type, title, more = {}, at = project) => addNote(at, { type, title, body: "Because.", ...more });
  return { box, project, add, notes: () => readCatalogue(project).notes };
}

test("a decision is numbered, quoted from the file, and reaches DECISIONS.md; superseding tags both copies", async () => {
  const { box, add, notes } = await notebook();
  await add("decision", "Use a kettle", { evidence: ["tea.js:2-9"] });
  expect(box.read(".belay/LOG.md")).toMatch(
    /^### \[LOG-001\] - \[DECISION\] - Use a kettle$.*`tea.js:2-3`\n\n```text\ntwo\nthree\n```/ms,
  );
  await add("DECISION", "Use an urn", { supersedes: ["log-1"], links: ["LOG-001"] });
  for (const file of ["LOG", "DECISIONS"]) {
    expect(box.read(`.belay/${file}.md`)).toMatch(
      /Use a kettle - \*\*SUPERSEDED BY: LOG-002\*\*\n.*Because.*\[LOG-002\]/s,
    );
  }
  expect(notes().map(({ closed }) => closed?.by)).toEqual(["LOG-002", undefined]);
});

test("an idea is parked in the inbox, and resolved by a later entry", async () => {
  const { box, add } = await notebook();
  expect(await add("INBOX", "Mugs?")).toMatchObject({ id: "LOOP-001", paths: [".belay/INBOX.md"] });
  expect(box.exists(".belay/LOG.md")).toBe(false);
  await add("DISCOVERY", "We have mugs", { supersedes: ["LOOP-001"] });
  expect(box.read(".belay/INBOX.md")).toContain("### [LOOP-001] - Mugs? - Status: Resolved by LOG-001\n");
});

test("a person's bytes survive adding, tagging and withdrawing", async () => {
  const { box, project, add } = await notebook({ ".belay/LOG.md": "" });
  const file = `${box.dir}/.belay/LOG.md`;
  const theirs = "\xEF\xBB\xBFMy caf\xE9  \r\n\r\n## [LOG-007] - [BUG] - Drips\r\n\r\n*  odd\tspacing\r\n";
  writeFileSync(file, theirs, "latin1");
  await addNote(project, { type: "EXEC", title: "Done", body: "" }, { key: "abc" });
  await withdrawNote(project, ".belay/LOG.md", "abc");
  expect(readFileSync(file, "latin1")).toBe(theirs);
  await add("BUG", "Fixed", { supersedes: ["LOG-007"] });
  const after = readFileSync(file, "latin1");
  expect(after.replace(" - **SUPERSEDED BY: LOG-009**", "").startsWith(theirs)).toBe(true);
  expect(after).not.toMatch(/[^\r]\n/);
});

test.each([
  [{ type: "MUSING" }, "must be one of DECISION"],
  [{ title: " " }, "needs a title"],
  [{ links: ["LOG-004"] }, "no entry LOG-004"],
  [{ evidence: ["tea.js"] }, "path:line"],
  [{ evidence: ["tea.js:4"] }, "tea.js has 3 lines"],
  [{ evidence: ["gone.js:1"] }, "no file gone.js"],
  [{ evidence: ["secret:1"] }, "Git ignores secret"],
  [{ evidence: ["../home/.gitconfig:1"] }, "leaves the project"],
])("%j is refused, and nothing is written", async (bad, cause) => {
  const { box, add } = await notebook({ ".gitignore": "secret\n", secret: "x" });
  await expect(add("DECISION", "Title", bad)).rejects.toThrow(cause);
  expect(box.exists(".belay")).toBe(false);
});

test("a newer format, a UTF-16 file and a link out of the project are named and left untouched", async () => {
  const { box, project, add } = await notebook({ ".belay/VERSION": "2\n", ".belay/INBOX.md": "- Mugs\n" });
  await expect(add("BUG", "Drips")).rejects.toThrow("uses format 2");
  expect(box.git("status", "--porcelain")).toBe("");
  box.write(".belay/VERSION", "1\r\n");
  box.write(".belay/DECISIONS.md", "h\0i\0");
  box.sh("ln -s ../../home/.gitconfig .belay/LOG.md");
  await expect(add("BUG", "Drips")).rejects.toThrow("leaves the project");
  expect(readCatalogue(project)).toMatchObject({
    notes: [{ title: "Mugs" }],
    problems: [expect.stringContaining("LOG.md"), ".belay/DECISIONS.md is not UTF-8 text. Save it as UTF-8."],
  });
});

test.each([0, 1])("two clones that each add notes to a log of %i merge with none lost", async (before) => {
  const { box, add, notes } = await notebook();
  if (before) await add("DECISION", "Shared");
  box.sh("git add -A; git commit -q --allow-empty -m Before; git clone -q . ../other");
  const other = await findProject(`${box.root}/other`, box.agentDir);
  for (const type of ["DECISION", "INBOX"]) {
    await add(type, `Our ${type}`);
    await add(type, `Their ${type}`, {}, other);
  }
  box.sh(
    "for at in . ../other; do git -C $at add -A; git -C $at commit -qm Notes; done; git pull -q --no-rebase ../other",
  );
  const merged = notes().filter(({ title }) => title !== "Shared");
  expect(merged.map(({ title }) => title).sort()).toEqual([
    "Our DECISION",
    "Our INBOX",
    "Their DECISION",
    "Their INBOX",
  ]);
  expect(new Set(merged.map(({ ref }) => ref)).size).toBe(4);
  for (const { source, start, end } of merged.flatMap((note) => [note, ...note.copies])) {
    expect(source.text.slice(start, end)).toMatch(/Timestamp.*\n\nBecause\./);
  }
});

test("two notes that quote the same lines merge with their own words", async () => {
  const { box, add, notes } = await notebook();
  box.sh("git clone -q . ../other");
  await add("DECISION", "Ours", { body: "Our reason.", evidence: ["tea.js:1-3"] });
  await add(
    "DECISION",
    "Theirs",
    { body: "Their reason.", evidence: ["tea.js:1-3"] },
    await findProject(`${box.root}/other`),
  );
  box.sh(
    "for at in . ../other; do git -C $at add -A; git -C $at commit -qm Notes; done; git pull -q --rebase ../other",
  );
  expect(
    notes()
      .map((note) => `${note.title}: ${bodyOf(note).split("\n")[0]}`)
      .sort(),
  ).toEqual(["Ours: Our reason.", "Theirs: Their reason."]);
});

test("two branches of one clone never share a number", async () => {
  const { box, add } = await notebook();
  await add("BUG", "One");
  box.sh("git switch -qc a; git add -A; git commit -qm One; git switch -q main");
  expect((await add("BUG", "Two")).id).toBe("LOG-002");
});
