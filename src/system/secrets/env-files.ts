/** Env files: which they are, which of their values are secrets, and how they look with the values withheld. */
import { posix } from "node:path";
import { parseEnv } from "node:util";
import { isPlaceholder, namesSecret } from "./placeholders.ts";

const ENV_NAME = /^\.env(?:$|[._-])|^\.envrc(?:$|\.)|\.env(?:\.(?:example|sample|template|dist|local))?$/i;
const NOT_ASSIGNMENTS = /\.(?:[cm]?[jt]sx?|py|rb|go|php|md|json|ya?ml|toml)$/i;
const TEMPLATE = /(?:^|[._-])(?:example|sample|template|tmpl|tpl|dist|defaults?|schema|test|testing|ci)(?:$|[._-])/i;

export function isEnvFile(path: string): boolean {
  const name = posix.basename(path);
  return ENV_NAME.test(name) && !NOT_ASSIGNMENTS.test(name);
}

/** One that is meant to be committed, such as `.env.example`. */
export function isEnvTemplate(path: string): boolean {
  return isEnvFile(path) && TEMPLATE.test(posix.basename(path));
}

export interface Assignment {
  key: string;
  value: string;
}

export function secretsAmong(values: NodeJS.Dict<string>, inTemplate = false): Assignment[] {
  return Object.entries(values).flatMap(([key, value = ""]) => {
    const secret = namesSecret(key, value) && !isPlaceholder(value.trim(), inTemplate);
    return secret ? [{ key, value }] : [];
  });
}

const ASSIGNMENT = /^([\s#]*(?:export\s+)?([A-Za-z_][\w.-]*)\s*=[ \t]*)(.*)$/s;

/** With where each value is. One that is commented out, or set again further down, is in the file all the same. */
export function envSecrets(text: string, path: string): (Assignment & { start: number; end: number })[] {
  const inTemplate = isEnvTemplate(path);
  return [...text.matchAll(/[^\r\n]+/g)].flatMap(({ 0: line, index }) => {
    const [, head = "", key = "", rest = ""] = ASSIGNMENT.exec(line) ?? [];
    if (!namesSecret(key, rest)) return [];
    const start = index + head.length;
    const closing = /^["'`]/.test(rest) ? text.indexOf(rest.charAt(0), start + 1) : -1;
    const written = text.slice(start, Math.max(closing + 1, start + rest.length));
    // "# TOKEN=ask the team for one" is a remark.
    if (head.includes("#") && closing < 0 && /^[^#]*\S\s+[^\s#]/.test(rest)) return [];
    const end = start + written.length;
    return secretsAmong(parseEnv(`${key}=${written}`), inTemplate).map((secret) => ({ ...secret, start, end }));
  });
}

/** Works line by line, so that it also serves for a few lines cut from a file. Comments go too. */
export function withoutValues(text: string, mark: string): string {
  let openQuote = "";
  return text.replace(/[^\r\n]+/g, (line) => {
    const [, head, key = "", value = ""] = ASSIGNMENT.exec(line) ?? [];
    const endOfBase64 = /^=?$/.test(value) && /[a-z]/.test(key) && /[A-Z\d]/.test(key);
    if (openQuote || head === undefined || endOfBase64) {
      const comment = !openQuote && line.trimStart().startsWith("#");
      if (line.includes(openQuote)) openQuote = "";
      return /^[\s#]*$/.test(line) ? line : comment ? `# ${mark}` : mark;
    }
    if (/^["'`]/.test(value) && !value.includes(value.charAt(0), 1) && !head.includes("#")) openQuote = value.charAt(0);
    return value.trim() ? head + mark : line;
  });
}
