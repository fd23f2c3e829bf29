/** Reads each file once, and keeps only what the rules need of it. */
import { resolverFor } from "../map/languages/resolve.ts";
import { fullName } from "../map/main-symbols.ts";
import type { Definition, Layout } from "../map/outline.ts";
import type { Watcher } from "../proof/checks/run.ts";
import { Fault } from "../system/fault.ts";
import { Clones } from "./clones.ts";
import { cycles } from "./cycles.ts";
import { entryPoints } from "./entries.ts";
import type { Finding } from "./finding.ts";
import { type Inventory, isCallable, layoutOf, looksMachineMade, type Source } from "./inventory.ts";
import { type Link, linksOf } from "./links.ts";
import { complex, oversized } from "./measures.ts";
import { Mentions } from "./mentions.ts";
import { isAnnotated, type Offer, offerOf } from "./offers.ts";
import { reachOf } from "./reach.ts";
import { between, type Token, tokensIn } from "./tokens.ts";
import { Uses } from "./unused.ts";
import { type Forwarder, forwarderOf, wrappers } from "./wrappers.ts";

const FILES_BETWEEN_PAUSES = 200;
/** Rust keeps its tests at the end of the file that they test. */
const INLINE_TESTS = /^#\[cfg\(test\)\]\s*(?:pub )?mod \w+ \{/m;

export async function examine(files: Inventory, read: Layout["read"], watcher: Watcher): Promise<Finding[]> {
  const layout = layoutOf(files, read);
  const resolve = resolverFor(layout);
  const mentions = new Mentions(files);
  const clones = new Clones();
  const links = new Map<string, Link[]>();
  const offers: Offer[] = [];
  const forwarders: Forwarder[] = [];
  const findings: Finding[] = [];
  let done = 0;

  for (const file of files.values()) {
    if (++done % FILES_BETWEEN_PAUSES === 0) {
      await new Promise(setImmediate);
      if (watcher.signal?.aborted) throw new Fault("Cancelled.");
      watcher.progress?.(`Auditing: ${Math.floor((100 * done) / files.size)}%`);
    }
    const { path, language } = file;
    const text = file.kind === "opaque" ? undefined : read(path)?.replace(/^\uFEFF|\r(?=\n)/g, "");
    if (text === undefined) continue;
    const tokens = language && tokensIn(language, text);
    mentions.add(file, text, tokens);
    if (!language || !tokens) continue;
    links.set(path, linksOf(file, text, tokens, files, resolve));
    if (!file.judged || looksMachineMade(text)) continue;

    const tests = language === "rust" ? text.search(INLINE_TESTS) : -1;
    const own = tests < 0 ? tokens : between(tokens, 1, text.slice(0, tests).split("\n").length);
    const lines = text.split("\n");
    offers.push(offerOf(file, text, tokens));
    findings.push(...oversized(path, own));
    for (const { symbol, body } of functionsOf(file, own)) {
      const place = { path, line: symbol.line, endLine: symbol.endLine, symbol: fullName(symbol) };
      clones.add(place, body);
      findings.push(...complex(place, language, body));
      const forwarder = forwarderOf(file, symbol, body);
      if (forwarder && !isAnnotated(symbol, lines)) forwarders.push(forwarder);
    }
  }

  const entries = entryPoints(files, layout, resolve);
  const uses = new Uses({ links, mentions, entries, reach: reachOf(files, layout) }, offers);
  const internal = forwarders.filter(({ file, symbol }) => !uses.isPublic(file, symbol));
  return [
    ...findings,
    ...clones.findings(),
    ...offers.flatMap((offer) => uses.findings(offer)),
    ...wrappers(files, internal),
    ...cycles(links, (path) => files.get(path)?.judged ?? false),
  ];
}

/** Each outermost function, with the tokens that follow its name. */
function* functionsOf(file: Source, tokens: readonly Token[]): Generator<{ symbol: Definition; body: Token[] }> {
  let reached = 0;
  for (const symbol of file.symbols) {
    if (!isCallable(symbol) || symbol.line <= reached) continue;
    reached = symbol.endLine;
    const whole = between(tokens, symbol.line, symbol.endLine);
    yield { symbol, body: whole.slice(whole.findIndex(({ text }) => text === symbol.name) + 1) };
  }
}
