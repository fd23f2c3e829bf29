/** `belay serve`: the tools and the workflows, over MCP on stdio. */

import { Console } from "node:console";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { RequestHandlerExtra } from "@modelcontextprotocol/sdk/shared/protocol.js";
import {
  CallToolRequestSchema,
  ErrorCode,
  GetPromptRequestSchema,
  ListPromptsRequestSchema,
  ListToolsRequestSchema,
  McpError,
  type ServerNotification,
  type ServerRequest,
} from "@modelcontextprotocol/sdk/types.js";
import { settingsIfOn } from "../../proof/trust.ts";
import type { Arrival } from "../../session/arrival.ts";
import { hostOfClient } from "../../session/guests.ts";
import { WORKTREE_ARGUMENT } from "../../session/tools/specs.ts";
import { errorText } from "../../system/fault.ts";
import { packageVersions } from "../../system/package.ts";
import type { Project } from "../../system/project.ts";
import { prompt } from "../../system/prompts.ts";
import { printable } from "../../system/text/wording.ts";
import { inTurn } from "../../system/turns.ts";
import { dialogOf } from "./dialog.ts";
import { checkIn, McpSession } from "./mcp-session.ts";
import { getPrompt, isPromptName, PROMPTS } from "./prompts.ts";
import { projectAtStart, projectOfClient, worktreeOf } from "./root.ts";
import { failure, listTools, ToolRuns } from "./tool-runs.ts";

/** Clients give up on a call that is silent for long, as one is while a person reads a plan. */
const PULSE_MS = 10_000;

export interface ServeOptions {
  cwd: string;
  root: string | undefined;
  auto: boolean;
  signal: AbortSignal | undefined;
}

interface Served {
  project: Project;
  runs: ToolRuns;
}

/** Serves until the client goes away. */
export async function serveMcp({ cwd, root, auto, signal }: ServeOptions): Promise<void> {
  // Stdout carries the protocol, and the roles load the user's Pi extensions.
  globalThis.console = new Console(process.stderr);
  const known = await projectAtStart(cwd, root);
  // Taken before the client is answered, so that its agent cannot have edited yet.
  const arrival = known && (await checkIn(known, auto));
  const server = new Server(
    { name: "belay", version: packageVersions().belay },
    {
      capabilities: { tools: {}, prompts: {} },
      instructions: `${prompt("session/system")}\n${prompt("hosts/guests/rules")}`,
    },
  );

  const serving = (project: Project, since?: Arrival): Served => {
    const host = hostOfClient(server.getClientVersion()?.name ?? "");
    return { project, runs: new ToolRuns(new McpSession(project, host, since)) };
  };
  let settling: Promise<Served> | undefined;
  const settled = (): Promise<Served> =>
    (settling ??= (async () => {
      const project = known ?? (await projectOfClient(server, cwd));
      return serving(project, known ? arrival : await checkIn(project, auto));
    })());
  const worktrees = new Map<string, Served>();
  async function inWorktree(folder: string): Promise<Served> {
    const project = await worktreeOf((await settled()).project, folder);
    const served = worktrees.get(project.root) ?? serving(project);
    worktrees.set(project.root, served);
    return served;
  }
  server.oninitialized = () => void settled().catch(() => {});

  server.setRequestHandler(ListToolsRequestSchema, async () => {
    const project = (await settled().catch(() => undefined))?.project;
    return { tools: listTools(!!project && !!settingsIfOn(project)?.roles.enabled) };
  });
  const turn = inTurn();
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, extra) => {
    const { requestId, signal } = extra;
    const progress = progressOf(extra);
    const pulse = setInterval(progress, PULSE_MS);
    try {
      const { [WORKTREE_ARGUMENT]: worktree, ...input } = params.arguments ?? {};
      const { project, runs } = await (typeof worktree === "string" ? inWorktree(worktree) : settled());
      const dialog = dialogOf(server, project, { relatedRequestId: requestId, signal });
      const actor = { kind: "model", auto, signal, progress, dialog } as const;
      return await turn(async () =>
        signal.aborted ? failure("Cancelled.") : runs.run(String(requestId), params.name, input, actor),
      );
    } catch (fault) {
      if (fault instanceof McpError) throw fault;
      return failure(errorText(fault));
    } finally {
      clearInterval(pulse);
    }
  });
  server.setRequestHandler(ListPromptsRequestSchema, () => ({ prompts: PROMPTS }));
  server.setRequestHandler(GetPromptRequestSchema, async ({ params: { name, arguments: given } }) => {
    if (!isPromptName(name)) throw new McpError(ErrorCode.InvalidParams, `There is no prompt ${name}.`);
    return getPrompt((await settled()).project, name, given?.text?.trim() ?? "");
  });

  const ended = Promise.withResolvers<unknown>();
  server.onclose = () => ended.resolve(undefined);
  process.stdin.on("end", ended.resolve);
  signal?.addEventListener("abort", ended.resolve);
  for (const name of ["SIGTERM", "SIGHUP"]) process.once(name, ended.resolve);
  await server.connect(answeringTransport());
  await ended.promise;
  // Closing cancels the call that is under way. If leaving fails, the lock is recovered once this process is gone.
  await server.close();
  for (const served of [settling, ...worktrees.values()])
    await turn(async () => (await served)?.runs.close()).catch(() => {});
}

/** The SDK drops a line that it cannot read, and its sender would wait for ever. */
function answeringTransport(): StdioServerTransport {
  const transport = new StdioServerTransport();
  transport.onerror = (cause) => {
    const error =
      cause instanceof SyntaxError
        ? { code: ErrorCode.ParseError, message: `That line is not JSON: ${cause.message}` }
        : { code: ErrorCode.InvalidRequest, message: cause.name === "ZodError" ? NOT_JSON_RPC : cause.message };
    process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", id: null, error })}\n`);
  };
  return transport;
}

const NOT_JSON_RPC = "That line is not a JSON-RPC 2.0 message.";

function progressOf(extra: RequestHandlerExtra<ServerRequest, ServerNotification>): (line?: string) => void {
  const progressToken = extra._meta?.progressToken;
  let progress = 0;
  let last = "Working";
  return (line) => {
    last = line ?? last;
    if (progressToken === undefined) return;
    const params = { progressToken, progress: ++progress, message: printable(last) };
    extra.sendNotification({ method: "notifications/progress", params }).catch(() => {});
  };
}
