/** Serves one page on loopback, for as long as somebody may answer it. */

import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json as readJson } from "node:stream/consumers";
import { errorText, Fault } from "../../system/fault.ts";
import { assetAt, shellOf } from "./assets.ts";
import { openWindow } from "./open.ts";
import type { Page, Visit } from "./page.ts";
import { isSame, newSecret, Ticket } from "./ticket.ts";

const MAX_BODY_BYTES = 2 * 1024 * 1024;
/** Long enough for a reload. */
const ABSENCE_MS = 3_000;
const HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "cache-control": "no-store",
};

interface Reply {
  status: number;
  type: string;
  body: string;
}

const json = (status: number, value: object): Reply => ({
  status,
  type: "application/json",
  body: JSON.stringify(value),
});
const refusal = (status: number, error: string): Reply => json(status, { error });

/** Undefined is no answer: the last tab was closed, or the visit was cancelled. */
export async function showPage<Answer>(page: Page<Answer>, visit: Visit): Promise<Answer | undefined> {
  if (visit.signal?.aborted) return undefined;
  const token = newSecret();
  const ticket = new Ticket();
  const { promise: ended, resolve: end } = Promise.withResolvers<Answer | undefined>();
  const tabs = new Set<ServerResponse>();
  let absence: NodeJS.Timeout | undefined;
  let answering = false;

  /** A tab holds this request open for as long as it lives. */
  const attend = (response: ServerResponse): void => {
    clearTimeout(absence);
    tabs.add(response);
    response.writeHead(200, { ...HEADERS, "content-type": "text/event-stream" }).write("retry: 500\n\n");
    response.on("close", () => {
      tabs.delete(response);
      if (tabs.size === 0) absence = setTimeout(() => answering || end(undefined), ABSENCE_MS).unref();
    });
  };
  const take = async (request: IncomingMessage, response: ServerResponse): Promise<Reply> => {
    const body = await readBody(request);
    if (!page.answer || answering) return refusal(409, "This page takes no further answer.");
    answering = true;
    try {
      const answer = await page.answer(body);
      if (response.closed) end(answer);
      else response.on("close", () => end(answer));
      return json(200, {});
    } catch (cause) {
      answering = false;
      throw cause;
    }
  };
  const route = async (request: IncomingMessage, response: ServerResponse): Promise<Reply | undefined> => {
    const { pathname, searchParams } = new URL(`http://127.0.0.1${request.url}`);
    const [, given = "", ...steps] = pathname.split("/");
    if (isFromHere(request) && request.method === "GET" && ticket.redeem(given, request.socket))
      return void response.writeHead(303, { ...HEADERS, location: `/${token}/` }).end();
    if (!isFromHere(request) || !isSame(given, token)) return refusal(403, "Use the address that Belay printed.");
    const path = steps.join("/");
    if (request.method === "POST" && path === "answer") return take(request, response);
    if (request.method !== "GET") return refusal(405, "That method is not served.");
    if (path === "") return { status: 200, type: "text/html", body: shellOf(page, `/${token}/`) };
    if (path === "presence") return void attend(response);
    const [folder, key = ""] = steps;
    const read = folder === "api" && Object.hasOwn(page.reads, key) ? page.reads[key] : undefined;
    const asset = read ? undefined : assetAt(path);
    return read
      ? json(200, await read(searchParams))
      : asset
        ? { status: 200, ...asset }
        : refusal(404, "There is no such page.");
  };

  const server = createServer(async (request, response) => {
    const reply = await route(request, response).catch((cause) =>
      refusal(cause instanceof Fault ? 400 : 500, errorText(cause)),
    );
    if (reply)
      response.writeHead(reply.status, { ...HEADERS, "content-type": `${reply.type}; charset=utf-8` }).end(reply.body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const cancel = (): void => end(undefined);
  visit.signal?.addEventListener("abort", cancel);
  if (visit.signal?.aborted) cancel();
  try {
    const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    visit.announce(`${origin}/${token}/`, visit.open !== false && (await openWindow(`${origin}/${ticket.code}/`)));
    return await ended;
  } finally {
    visit.signal?.removeEventListener("abort", cancel);
    for (const tab of tabs) tab.end("event: over\ndata:\n\n");
    server.close();
    // A moment for the last words to leave.
    setTimeout(() => server.closeAllConnections(), 200).unref();
  }
}

/** Another site can point a name of its own at this port, or post to it. A tunnel may change the port, so any will do. */
function isFromHere({ method, headers: { host = "", origin } }: IncomingMessage): boolean {
  const isLoopback = /^(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?$/.test(host);
  return isLoopback && (origin === undefined ? method === "GET" : origin === `http://${host}`);
}

async function readBody(request: IncomingMessage): Promise<unknown> {
  if (!(Number(request.headers["content-length"]) <= MAX_BODY_BYTES))
    throw new Fault("An answer may have at most 2 MB.");
  return readJson(request).catch(() => {
    throw new Fault("The answer is not JSON.");
  });
}
