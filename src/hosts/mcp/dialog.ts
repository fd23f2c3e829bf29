/** Reaches the person through elicitation. */
import { randomUUID } from "node:crypto";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Server } from "@modelcontextprotocol/sdk/server/index.js";
import type { PrimitiveSchemaDefinition, RequestId } from "@modelcontextprotocol/sdk/types.js";
import type { Dialog, Question } from "../../system/dialog.ts";
import { type Project, relativePosix } from "../../system/project.ts";
import { readOptional } from "../../system/storage/files.ts";
import { printable } from "../../system/text/wording.ts";

const PATIENCE_MS = 24 * 60 * 60_000;
const MAX_EDIT_BYTES = 16 * 1024 * 1024;
/** As much of a message as Claude Code shows. */
const SHOWN = { lines: 3, columns: 76 };

interface Request {
  relatedRequestId: RequestId;
  signal: AbortSignal;
}

/** Undefined where the client cannot ask. To decline, to cancel and to fail are all "no answer", never "no". */
export function dialogOf(server: Server, project: Project, request: Request): Dialog | undefined {
  if (!server.getClientCapabilities()?.elicitation?.form) return undefined;
  let shown = "";

  async function send(
    message: string,
    field: PrimitiveSchemaDefinition,
    own?: AbortSignal,
  ): Promise<string | undefined> {
    const signal = own ? AbortSignal.any([own, request.signal]) : request.signal;
    const reply = await server
      .elicitInput(
        { message, requestedSchema: { type: "object", properties: { answer: field }, required: ["answer"] } },
        { ...request, timeout: PATIENCE_MS, signal },
      )
      .catch(() => undefined);
    const answer = reply?.action === "accept" ? reply.content?.answer : undefined;
    return typeof answer === "string" ? answer : undefined;
  }

  /** Nobody should agree to what they cannot read, so a message that may be cut names a file that has all of it. */
  function elicit(
    title: string,
    body: string,
    field: PrimitiveSchemaDefinition,
    own?: AbortSignal,
  ): Promise<string | undefined> {
    const text = printable([title, shown, body].filter(Boolean).join("\n"));
    shown = "";
    const [first, ...rest] = text.split("\n");
    if (rest.length < SHOWN.lines && text.split("\n").every(({ length }) => length <= SHOWN.columns))
      return send(text, field, own);
    return withFile(project, text, (name) => send([first, `In full: ${name}`, ...rest].join("\n"), field, own));
  }

  return {
    show(text) {
      shown = text;
    },
    async choose<T extends string>({ title, body = "", options, signal }: Question<T>): Promise<T | undefined> {
      const answers = Object.keys(options) as T[];
      const labels = answers.map((answer) => printable(options[answer] ?? ""));
      const picked = await elicit(title, body, choice(labels), signal);
      return picked === undefined ? undefined : answers[labels.indexOf(picked)];
    },
    input: (title, signal) => elicit(title, "", { type: "string", title: "Answer" }, signal),
    edit(title, text) {
      // A form's field holds one line.
      if (!text.includes("\n")) return elicit(title, "", { type: "string", title: "Text", default: text });
      return withFile(project, text, async (name, path) => {
        const saved = await send(`${printable(title)}\nEdit and save ${name}`, choice(["It is saved"]));
        return saved && readOptional(path, MAX_EDIT_BYTES);
      });
    },
  };
}

const choice = (labels: string[]): PrimitiveSchemaDefinition => ({ type: "string", title: "Answer", enum: labels });

async function withFile<T>(
  project: Project,
  text: string,
  job: (name: string, path: string) => Promise<T>,
): Promise<T> {
  const path = join(project.local, "tmp", `ask-${randomUUID().slice(0, 8)}.md`);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  const name = relativePosix(project.root, path);
  return job(name.startsWith("..") ? path : name, path).finally(() => rmSync(path, { force: true }));
}
