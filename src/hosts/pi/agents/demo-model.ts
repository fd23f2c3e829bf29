/** The scripted model of `belay demo`. Its replies are fixed; everything that answers them is real. */
import { fauxAssistantMessage, fauxProvider, fauxToolCall } from "@earendil-works/pi-ai";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

const BODY = `  if (discount !== 0) {
    const full = total(prices, 0);
    return Math.max(full - discount, 0);
  }
  return prices.reduce((sum, price) => sum + price, 0);`;

const TEST = `test("takes off a discount, down to nothing", () => {
  assert.deepEqual([total([2, 3], 1), total([2, 3], 9)], [4, 0]);
});
`;

export default function demoModel(pi: ExtensionAPI): void {
  const faux = fauxProvider({ provider: "belay-demo", models: [{ id: "scripted" }] });
  const call = (name: string, args: Parameters<typeof fauxToolCall>[1]) =>
    fauxAssistantMessage(fauxToolCall(name, args), { stopReason: "toolUse" });
  const edit = (path: string, oldText: string, newText: string) =>
    call("edit", { path, edits: [{ oldText, newText }] });
  const finish = () =>
    call("belay_finish", { summary: "total() takes an optional discount", message: "Let total() take a discount" });
  faux.setResponses([
    edit(
      "total.js",
      "(prices) {\n  return prices.reduce((sum, price) => sum + price, 0);",
      `(prices, discount) {\n${BODY}`,
    ),
    fauxAssistantMessage("I added the discount. All tests pass!"),
    edit("total.js", "(prices, discount)", "(prices, discount = 0)"),
    finish(),
    edit("total.test.js", "5));\n", `5));\n${TEST}`),
    finish(),
    fauxAssistantMessage(
      "The discount had no default, which broke existing callers, and no test. It is fixed and committed.",
    ),
  ]);
  pi.registerProvider(faux.provider);
}
