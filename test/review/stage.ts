import { sandbox } from "../support/sandbox.ts";

export const LEDGER = `export function lend(stock, count) {
  if (count > stock) throw new Error("Too few packets");
  return stock - count;
}
`;
export const CARELESS = LEDGER.replace(/ {2}if .*\n/, "");

export const finding = (changes = {}) => ({
  path: "loans/ledger.js",
  line: 2,
  severity: "high",
  title: "Stock can go negative",
  quote: "return stock - count;",
  why: "Lending nine of five leaves minus four.",
  fix: "Put the check back.",
  ...changes,
});

export function commit(box, message, files = {}) {
  for (const [path, text] of Object.entries(files)) box.write(path, text);
  box.git("add", "--all");
  box.git("commit", "--quiet", "--allow-empty", "--message", message);
  return box.git("rev-parse", "HEAD");
}

/** The branch `lend-more` takes out a check that a fix on main put in. */
export async function seedShelf(files = {}) {
  const box = await sandbox({
    files: {
      "loans/ledger.js": CARELESS,
      "desk/main.js": 'import { lend } from "../loans/ledger.js";\nconsole.log(lend(5, 2));\n',
      ...files,
    },
  });
  commit(box, "Fix negative bean count", { "loans/ledger.js": LEDGER });
  box.git("switch", "--quiet", "--create", "lend-more");
  commit(box, "Lend whatever is asked for", { "loans/ledger.js": CARELESS });
  return box;
}
