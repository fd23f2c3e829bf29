import { withFreshIndex } from "../../../src/map/access.ts";
import { corpusOf } from "../../../src/map/corpus.ts";
import { rank } from "../../../src/map/ranking/rank.ts";
import { findProject } from "../../../src/system/project.ts";
import type { Sandbox } from "../../support/sandbox.ts";

export const times = (count: number, entry) => Object.fromEntries(Array.from({ length: count }, (_, n) => entry(n)));

export const SHOP = {
  "src/money.ts": "export function roundCents(amount: number) {\n  return amount;\n}\n",
  "src/invoice.ts":
    'import { roundCents } from "./money.js";\n/** Pays the customer back. */\nexport function refundInvoice() {\n  return roundCents(1);\n}\n',
  "src/basket.ts": `import { roundCents } from "./money.js";\nexport class Basket {}\n${"// A discount on the total: roundCents(total), not refundInvoice.\n".repeat(30)}`,
  "src/delivery.ts": 'import "./money.js";\nexport function bookCourier() {} // A parcel, or not.\n',
  "src/labels.ts": "export const printSticker = 1;\n",
  "src/server.ts": "export function listen() {} // Thanks. Go on and fix it, please.\n",
  "src/a/settings.ts": "export const one = 1;\n",
  "src/b/settings.ts": "export const two = 2;\n",
  "src/ja.ts": "// 請求書の支払いを処理する\n",
  "src/zh.py": "# 给猫发送通知\n",
  "src/fr.rb": "# Le numéro de téléphone\n",
  "src/ru.go": "// Проверка пароля\npackage ru\n",
  "test/invoice.test.ts": 'import { refundInvoice } from "../src/invoice.js";\nrefundInvoice();\n',
  "apps/till/drawer.ts": "export const receipt = 1;\n",
  "apps/web/receipt.ts": "export const receipt = 1; // The receipt.\n",
  "README.md": "# Shop\n\nInstall it.\n",
  "CHANGELOG.md": "# Changes\n",
  "NEWS.md": "Giraffes come by courier.\n",
  Dockerfile: "FROM scratch\n",
  "config/limits.yaml": "throttle: 5\n",
  "logo.png": "refund\0\0",
  ...times(15, (n) => [`docs/stock-${n}.md`, "Count the warehouse shelves. The warehouse has shelves.\n"]),
  ...times(12, (n) => [`src/parts/part${n}.ts`, `export const part${n} = "warehouse";\n`]),
};

export function commit(box: Sandbox, count: number, subject: string, ...paths: string[]) {
  const touch = paths.map((path) => `echo >> ${path}`).join("; ");
  box.sh(`for n in $(seq ${count}); do ${touch}; git commit -qam '${subject}'; done`);
}

export async function withCorpus(box: Sandbox, read) {
  return withFreshIndex(await findProject(box.dir, box.agentDir), {}, (db) => read(corpusOf(db)));
}

export async function ranked(box: Sandbox, task: string, more = {}) {
  const found = await withCorpus(box, (corpus) => rank(corpus, { task, limit: 10, ...more }));
  return { ...found, paths: found.files.map(({ path }) => path) };
}
