/** The MCP SDK's own client, connected to `belay serve` in a sandbox. */
import { PassThrough } from "node:stream";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { ElicitRequestSchema, ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { expect, onTestFinished } from "vitest";

/** The SDK's client transport insists on starting the process. Its server transport speaks the same over any streams. */
function transportTo({ child, done }) {
  const transport = new StdioServerTransport(child.stdout.pipe(new PassThrough()), child.stdin);
  const closed = done.then(transport.close.bind(transport));
  transport.close = () => {
    child.stdin.end();
    return closed;
  };
  return transport;
}

/** `answer` makes it a client with elicitation. It gets `{ message, options }`, and undefined declines. */
export async function serve(box, { args = ["--auto"], answer, cwd = ".", root, name = "test", env } = {}) {
  const capabilities = { ...(answer && { elicitation: { form: {} } }), ...(root && { roots: {} }) };
  const client = new Client({ name, version: "1" }, { capabilities });
  const asked: string[] = [];
  if (answer)
    client.setRequestHandler(ElicitRequestSchema, async ({ params: { message, requestedSchema } }) => {
      asked.push(message);
      const given = await answer({ message, options: requestedSchema.properties.answer.enum });
      return given === undefined ? { action: "decline" } : { action: "accept", content: { answer: given } };
    });
  if (root) client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: pathToFileURL(root).href }] }));
  await client.connect(transportTo(box.open(["serve", ...args], { cwd, env })));
  onTestFinished(() => client.close());

  /** Takes a step of test/support/steps.ts. */
  async function call({ tool, args }, options?) {
    const { content, isError } = await client.callTool({ name: tool, arguments: args }, undefined, options);
    return { ok: !isError, text: content.map(({ text }) => text).join("\n") };
  }
  /** Fails the test, with Belay's words, if the call is refused. */
  async function must(step) {
    const { ok, text } = await call(step);
    expect(ok, text).toBe(true);
    return text;
  }
  return { client, call, must, asked };
}

export const statusOf = (request?: string) => ({ tool: "belay_status", args: { request } });
