/** Finds the credentials in a text. Both the gate on commits and the redactor ask here. */
import { posix } from "node:path";
import { envSecrets, isEnvFile, isEnvTemplate } from "./env-files.ts";
import { isPlaceholder } from "./placeholders.ts";
import { type Match, secretlintMatches } from "./secretlint.ts";

const KEY_STORE = /\.(?:p12|pfx|jks|jceks|keystore|bks|kdbx|keytab|ppk)$/i;
/** These hold certificates, or the key that every Android project shares. */
const PUBLIC_STORE = /trust|cacerts|^debug\.keystore$/i;

/** A file whose keys cannot be read as text. */
export function isKeyStore(path: string): boolean {
  const name = posix.basename(path);
  return KEY_STORE.test(name) && !PUBLIC_STORE.test(name);
}

const ESCAPES = /\p{Cc}\[[\d;]{0,30}m|\\[nrt]/gu;

/** In order of place, and none inside another. */
export function findCredentials(text: string, path = ""): Match[] {
  const inTemplate = isEnvTemplate(path);
  // The rules want no letter before a token, and a colour or an escaped line break ends in one.
  const spaced = text.replace(ESCAPES, ({ length }) => " ".repeat(length));
  const known = secretlintMatches(spaced, path).flatMap((match) => {
    // Of a connection string only the password is secret, and a line about another database is no new one.
    if (!/connection string|basic auth/.test(match.kind)) return isPlaceholder(match.value) ? [] : [match];
    return urlPasswords(spaced.slice(match.start, match.end + 100), inTemplate)
      .filter(({ start }) => match.start + start < match.end)
      .slice(0, 1)
      .map(({ value, start, end }) => ({ ...match, value, start: match.start + start, end: match.start + end }));
  });
  const assigned = isEnvFile(path)
    ? [
        ...envSecrets(text, path).map(({ key, ...place }) => ({ kind: `value for ${key}`, ...place })),
        ...urlPasswords(text, inTemplate),
      ]
    : [];
  return apart([...privateKeys(text), ...known, ...assigned]);
}

/** Where two overlap, the first to start takes in the other. */
export function apart<T extends { start: number; end: number }>(spans: readonly T[]): T[] {
  const kept: T[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    const last = kept.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else kept.push({ ...span });
  }
  return kept;
}

const USER_AND_PASSWORD = /(?<=\w):\/\/([^\s:/"'`]{0,100}):([^\s/"`]{1,200})@/g;
const EXAMPLE_HOST = /^(?:localhost|127\.0\.0\.1|(?:[\w-]+\.)*example\.(?:com|org|net))(?![\w.-])/;

export function urlPasswords(text: string, inTemplate = false): Match[] {
  return [...text.matchAll(USER_AND_PASSWORD)].flatMap(({ 0: whole, 1: user, 2: value = "", index }) => {
    const end = index + whole.length - 1;
    const isExample = inTemplate || EXAMPLE_HOST.test(text.slice(end + 1, end + 100));
    if (value === user || isPlaceholder(value, isExample)) return [];
    return [{ kind: "password in a URL", value, start: end - value.length, end }];
  });
}

export const PRIVATE_KEY = "private key";
const KEY_BEGINS = /-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g;
const MOST_KEY_CHARACTERS = 20_000;
/** Room for the headers of an encrypted key, or for the quotes, escapes and indentation between two lines of source. */
const MOST_BETWEEN_LINES = 200;
/** The shortest private key there is, an Ed25519 one. */
const LEAST_KEY_CHARACTERS = 64;

/** PEM blocks of any algorithm, however their lines are quoted or prefixed, and also when the end is cut off. */
function privateKeys(text: string): Match[] {
  return [...text.matchAll(KEY_BEGINS)].flatMap(({ 0: header, index }) => {
    const from = index + header.length;
    const window = text.slice(from, from + MOST_KEY_CHARACTERS);
    const closed = window.search(/-----(?:END|BEGIN) /);
    const body = (closed < 0 ? window : window.slice(0, closed)).replace(/\\[nr]/g, "  ");
    const lines: RegExpExecArray[] = [];
    let end = 0;
    for (const line of body.matchAll(/[A-Za-z\d+/]{40,}={0,2}/g)) {
      if (line.index - end > MOST_BETWEEN_LINES) break;
      lines.push(line);
      end = line.index + line[0].length;
    }
    const value = lines.map(([line]) => line).join("\n");
    const abridged = value.length < 200 && /\.{3}|…/.test(body.slice(0, end + 10));
    if (value.length < LEAST_KEY_CHARACTERS || abridged || /^[xX\n]+$/.test(value)) return [];
    // The last line is shorter than the others.
    if (closed >= 0 && closed - end <= MOST_BETWEEN_LINES) end += body.slice(end).search(/[^A-Za-z\d=]*$/);
    return [{ kind: PRIVATE_KEY, value, start: from + (lines[0]?.index ?? 0), end: from + end }];
  });
}

const KEY_ENDS = /-----END [A-Z\d ]{0,20}PRIVATE KEY/g;

/** The last lines of a key whose start is cut off, as in a hunk or at the end of a log. */
export function keyEndings(text: string): Omit<Match, "value">[] {
  return [...text.matchAll(KEY_ENDS)].flatMap(({ index: end }) => {
    const body =
      text
        .slice(Math.max(0, end - MOST_KEY_CHARACTERS), end)
        .split(/-----(?:BEGIN|END) /)
        .at(-1) ?? "";
    let start = body.length;
    for (const line of [...body.replace(/\\[nr]/g, "  ").matchAll(/[A-Za-z\d+/]{40,}/g)].reverse()) {
      if (start - line.index - line[0].length > MOST_BETWEEN_LINES) break;
      start = line.index;
    }
    return start < body.length ? [{ kind: PRIVATE_KEY, start: end - body.length + start, end }] : [];
  });
}
