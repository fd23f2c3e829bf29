/** Tells a name that asks for a secret, and a value that only stands in for one. */

const SECRET_WORD =
  /^(?:(?:db|pg|sql|smtp|mail|ftp|admin|root|user)?(?:pass|pwd)|pw|keys?|(?:api|access|app|auth|license|master|private|secret|signing)key)$/;
const SECRET_ENDING = /(?:password|passwd|passphrase|secrets?|token|credentials?)$/;
/** `TOKEN_URL` and `KEY_FILE` are about a secret, and hold none. */
const ABOUT =
  /^(?:url|uri|endpoint|host|path|file|dir|name|id|header|prefix|type|algorithm|alg|ttl|timeout|expiry|expires|expiration|lifetime|duration|length|size|limit|count|rounds|enabled|required|issuer|audience|region|version|provider|backend|policy|mode|field|arn|budget|hasher|location)$/;
const PUBLIC_KEY = /^(?:public|publishable|site)$/;
/** `CACHE_KEY` is a name, and `COSMOS_PRIMARY_KEY` a credential. Only the value tells. */
const LOOK_UP_KEY = /^(?:cache|primary|partition|sort|routing|project|storage)$/;
const LEAST_KEY_CHARACTERS = 20;

function wordsOf(text: string): string[] {
  return (text.replace(/([a-z])(?=[A-Z])/g, "$1 ").match(/[A-Za-z]+/g) ?? []).map((word) => word.toLowerCase());
}

export function namesSecret(key: string, value: string): boolean {
  if (key === "PWD") return false;
  const words = wordsOf(key);
  const at = words.findLastIndex((word) => SECRET_WORD.test(word) || SECRET_ENDING.test(word));
  if (at < 0 || words.slice(at + 1).some((word) => ABOUT.test(word))) return false;
  const onlyKey = !words.some((word) => SECRET_ENDING.test(word) || word === "private");
  if (onlyKey && words.some((word) => PUBLIC_KEY.test(word))) return false;
  const mayBeName = onlyKey && words.some((word) => LOOK_UP_KEY.test(word));
  return !mayBeName || (value.length >= LEAST_KEY_CHARACTERS && looksRandom(value));
}

/** A variable, a template's gap, a pointer into a vault, or a value that is encrypted. */
const REFERENCE =
  /^(?:\$[A-Z_]+[A-Z_\d]*$|\$[a-z_]+$|%\w+%$|%(?:\(\w+\))?s$|__\w+__$|<.*>$|\[.*\]$|\{.*\}$|(?:op|vault|ref\+\w+):\/\/|encrypted:|ENC[[(])|[$#{]\{ ?[\w.][^{}]{0,200}\}|\$\([\w./][^()]{0,200}\)/;
/** As in a syntax diagram, `user[:password]@host`. */
const OPTIONAL = /^<?[a-z_-]+>?\]$/i;
/** `TOKEN_MINUTES=30` is a setting. */
const AMOUNT = /^\d{1,5}(?:ms|[smhd])?$/;
const PATH = /^(?:\.{1,2}|~)?\/[a-z\d._/-]+$|^[\w./-]+\.(?:pem|key|json|p12|txt)$/;
const BLANKED = /^[\s*.…#?_x0-]*$|x{6}|X{6}|\*{3}|\.{3}|…|0{12}/;
const DEFAULT =
  /^(?:true|false|yes|no|on|off|null|nil|none|undefined|n\/a|(?:my|test|dev|db)?[_-]?(?:pass(?:word|wd)?|pwd?|secret|token|key|api[_-]?key)|test(?:ing)?|dev|local|root|admin|user|guest|postgres|mysql|mongo|redis|minioadmin|foo|bar|foobar|123456(?:78)?)$/i;
const ASKS_FOR_ONE =
  /change[\W_]?(?:me|this|it)|replace|placeholder|example|sample|dummy|fake|redacted|insecure|(?<![a-z])(?:your|todo|tbd|fixme|insert|here|xxx+|not[\W_]?(?:a[\W_]?)?(?:real|set|secret|used))/i;
const DESCRIBES_ONE = /^[a-z_-]*\d*$|secret|pass|token|key|test|dev|local|demo|random|generate|string|value|abc|123/i;

/** A stretch that no person would type as a word. */
function looksRandom(value: string): boolean {
  const runs = value.match(/[A-Za-z\d]{8,}/g) ?? [];
  return runs.some((run) => (run.match(/\d[A-Za-z]|[A-Za-z]\d|[a-z][A-Z](?![a-z]{2})/g)?.length ?? 0) >= 3);
}

/** In a template, such as `.env.example`, a plain word, or words that only describe a secret, are a placeholder too. */
export function isPlaceholder(value: string, inTemplate = false): boolean {
  if ([REFERENCE, OPTIONAL, AMOUNT, PATH, BLANKED, DEFAULT].some((kind) => kind.test(value))) return true;
  return (ASKS_FOR_ONE.test(value) || (inTemplate && DESCRIBES_ONE.test(value))) && !looksRandom(value);
}
