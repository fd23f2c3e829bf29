import { expect, test } from "vitest";
import { edc, MANIFEST } from "../context/shelf.ts";
import { sandbox } from "../support/sandbox.ts";
import { bash } from "../support/steps.ts";
import { textOf } from "../support/transcript.ts";

const read = (path) => ({ tool: "read", args: { path } });
const notesIn = (request) => request.messages.flatMap((message) => textOf(message).match(/NOTE-\w+/g) ?? []);

test("inject sends the index once and each note at the first touch, and advisory only a pointer", async () => {
  const box = await sandbox({ files: edc() });
  const steps = [read("src/cli/main.ts"), bash("ls src/loans"), read("src/loans/ledger.ts")];
  const { requests, told } = await box.agent(steps);
  const all = ["NOTE-INDEX", "NOTE-CLI", "NOTE-LOANS"];
  expect(requests.map(notesIn)).toEqual([all.slice(0, 1), all.slice(0, 2), all, all]);
  expect(told).toContain("may have changed");

  expect((await box.belay(["context", "mode", "advisory"])).stdout).toContain("--pointer");
  expect(box.git("diff", "--shortstat")).toBe("1 file changed, 1 insertion(+), 1 deletion(-)");
  const advised = await box.agent(steps);
  expect(advised.requests.flatMap(notesIn)).toEqual([]);
  expect(advised.told).toContain("edc-context/index.md");
});

test("route explains itself, and doctor names what is wrong", async () => {
  const twin = { name: "twin", priority: 100, match: { prefixes: ["src/loans/"] } };
  const box = await sandbox({ files: { ...edc({ modules: [...MANIFEST.modules, twin] }), "tools/x.py": "" } });
  const { stdout } = await box.belay(["context", "route", "loans/format.ts"], { cwd: "src" });
  expect(stdout).toContain("loans: prefix src/loans/, priority 100, loses to the exact file");
  const doctor = await box.belay(["doctor"]);
  expect(doctor.code).toBe(2);
  expect(doctor.stdout).toMatch(
    /missing notes: twin.*ambiguous path: src\/loans\/ledger.ts.*orphan.*tools\/x.py.*perhaps stale/s,
  );
});
