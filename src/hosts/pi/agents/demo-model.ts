/** The scripted model of `belay demo`. Its replies are fixed; everything that answers them is real. */
import { fauxAssistantMessage, fauxProvider, fauxToolCall } from "@earendil-works/pi-ai";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

export default function demoModel(pi: ExtensionAPI): void {
  const faux = fauxProvider({ provider: "belay-demo", models: [{ id: "scripted" }] });
  const call = (name: string, args: Parameters<typeof fauxToolCall>[1]) =>
    fauxAssistantMessage(fauxToolCall(name, args), { stopReason: "toolUse" });
  const edit = (oldText: string, newText: string) => call("edit", { path: "total.js", edits: [{ oldText, newText }] });
  faux.setResponses([
    edit(
      "(prices) {\n  return prices.reduce((sum, price) => sum + price, 0);",
      "(prices, discount) {\n  return prices.reduce((sum, price) => sum + price, 0) - discount;",
    ),
    fauxAssistantMessage("I added the discount. All tests pass!"),
    edit("(prices, discount)", "(prices, discount = 0)"),
    call("belay_finish", { summary: "total() takes an optional discount", message: "Let total() take a discount" }),
    fauxAssistantMessage("The discount had no default, which broke existing callers. It is fixed and committed."),
  ]);
  pi.registerProvider(faux.provider);
}
