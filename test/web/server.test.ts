import { chmodSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { formPage } from "../../src/hosts/web/form-page.ts";
import { pictureOf } from "../../src/hosts/web/graph.ts";
import { renderMarkdown } from "../../src/hosts/web/markdown.ts";
import { openerOf } from "../../src/hosts/web/open.ts";
import { showPage } from "../../src/hosts/web/server.ts";
import { ownersOf } from "../../src/hosts/web/ticket.ts";
import { formOf } from "../../src/work/approval/form.ts";
import { sandbox } from "../support/sandbox.ts";

async function serve(open = false) {
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const address = Promise.withResolvers();
  const ended = showPage(formPage(formOf({ question: "Which tea?" })), {
    signal: stop.signal,
    open,
    announce: address.resolve,
  });
  const { hostname, port, pathname: root, origin } = new URL(await address.promise);
  const ask = (path, { body, ...headers } = {}) =>
    new Promise((resolve, reject) => {
      const method = body === undefined ? "GET" : "POST";
      request({ hostname, port, path, method, headers }, async (reply) =>
        resolve([reply.statusCode, await text(reply)]),
      )
        .on("error", reject)
        .end(body);
    });
  return { ask, root, origin, hostname, ended, stop };
}

test("it is on loopback, and every route wants the token, its own host and its own origin", async () => {
  const { ask, root, hostname, stop, ended } = await serve();
  expect(hostname).toBe("127.0.0.1");
  for (const path of ["", "api/form", "client/form.ts", "styles/base.css"]) {
    const tries = [
      ask(root + path),
      ask(`/${path}`),
      ask(`/${"x".repeat(32)}/${path}`),
      ask(root + path, { host: "tea.example" }),
      ask(root + path, { origin: "http://tea.example" }),
    ];
    expect(
      (await Promise.all(tries)).map(([status]) => status),
      path,
    ).toEqual([200, 403, 403, 403, 403]);
  }
  for (const path of ["server.ts", "client/..%2Fserver.ts", "api/constructor"])
    expect((await ask(root + path))[0]).toBe(404);
  stop.abort();
  expect(await ended).toBeUndefined();
});

test("an answer that is from elsewhere or does not fit is refused, and the page still takes one", async () => {
  const { ask, root, origin, ended } = await serve();
  const body = '{"answers":["Green"]}';
  const refused = [
    { body },
    { body, origin: "null" },
    { body: "{", origin },
    { body: '{"answers":[1]}', origin },
    { body: '{"answers":[" "]}', origin },
  ];
  const statuses = [];
  for (const sent of [...refused, { body, origin }]) statuses.push((await ask(`${root}answer`, sent))[0]);
  expect([statuses, await ended]).toEqual([[403, 403, 400, 400, 400, 200], ["Green"]]);
});

test("Markdown loses no word, and makes no tag that could run or load anything", () => {
  const wrapped = fc.constantFrom(
    "<script>W</script>",
    "<!-- W -->",
    "[x](javascript:W)",
    "![W](x)",
    '[x]: y "W"',
    "<a hidden>W</a>",
    "# W",
    "`W`",
    "> W",
  );
  fc.assert(
    fc.property(fc.array(wrapped), fc.constantFrom(" ", "\n", "\r\n\r\n"), (pieces, gap) => {
      const html = renderMarkdown(pieces.map((piece, at) => piece.replace("W", `word${at}.`)).join(gap));
      for (const at of pieces.keys()) expect(html.replace(/<[^>]*>/g, "")).toContain(`word${at}.`);
      expect(html).not.toMatch(/<(?:script|img|a|!)/);
    }),
    { seed: 8 },
  );
});

test.skipIf(process.platform !== "linux")(
  "a page opens as an app window, else in the default browser, and never over SSH",
  async () => {
    const box = await sandbox({ git: false, files: { "bin/chromium": "" } });
    chmodSync(join(box.dir, "bin/chromium"), 0o755);
    const desk = { DISPLAY: ":0", PATH: join(box.dir, "bin") };
    const opener = (env) => openerOf("URL", env, "linux")?.slice(0, 2);
    expect(opener(desk)).toEqual([join(box.dir, "bin/chromium"), "--app=URL"]);
    expect(opener({ ...desk, PATH: box.home })).toEqual(["xdg-open", "URL"]);
    expect(opener({ ...desk, BROWSER: "firefox" })).toEqual(["firefox", "URL"]);
    expect(
      [
        { ...desk, SSH_CONNECTION: "a" },
        { ...desk, DISPLAY: "" },
        { ...desk, BROWSER: "none" },
      ].map(opener),
    ).toEqual([undefined, undefined, undefined]);
  },
);

test("slices that share a dependency are drawn from left to right", () => {
  const steps = ["S1", "S2", "S3", "S4"].map((id, at) => ({ id, title: "", dependsOn: at > 0 ? ["S1"] : [] }));
  const siblings = pictureOf(steps).boxes.slice(1);
  expect(siblings.toSorted((a, b) => a.x - b.x).map(({ id }) => id)).toEqual(["S2", "S3", "S4"]);
});

test.skipIf(process.platform === "win32")(
  "a browser is started with a ticket that works once, and not with the token",
  async () => {
    const box = await sandbox({
      git: false,
      files: { browser: '#!/bin/sh\necho "$@" > "$0.tmp"; mv "$0.tmp" "$0.args"\n' },
    });
    chmodSync(join(box.dir, "browser"), 0o755);
    vi.stubEnv("BROWSER", join(box.dir, "browser"));
    onTestFinished(() => void vi.unstubAllEnvs());
    const { root, ask } = await serve(true);
    await vi.waitUntil(() => box.exists("browser.args"), { timeout: 30_000 });
    const started = box.read("browser.args").trim();
    expect(started).not.toContain(root);
    const { pathname } = new URL(started);
    expect((await ask(pathname, { host: "tea.example" }))[0]).toBe(403);
    const page = await fetch(started);
    expect([page.status, new URL(page.url).pathname]).toEqual([200, root]);
    expect([(await ask(pathname))[0], (await ask(`${pathname}api/form`))[0]]).toEqual([403, 403]);
  },
);

test("the owner of a connection is read from its own end", () => {
  const row = (from: string, to: string, uid: number): string =>
    `   1: 0100007F:${from} 0100007F:${to} 01 00000000:00000000 00:00000000 00000000  ${uid}        0 7`;
  expect(
    ownersOf(["  sl  local_address", row("0050", "C000", 1000), row("C000", "0050", 1001)].join("\n"), 0xc000, 80),
  ).toEqual([1001]);
});
