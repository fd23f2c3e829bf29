/** The only part of the user's setup that reaches a trial: what Pi needs to call their model. */
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { errorText, Fault } from "../src/system/fault.ts";
import { readOptional } from "../src/system/storage/files.ts";
import { PACKAGE_ROOT } from "../test/support/environment.ts";

type Environment = Record<string, string | undefined>;

const MAX_BYTES = 16 * 1024 * 1024;
/** Pi exports no list of the variables that its providers read, but it ships the page that names them. */
const PROVIDERS_PAGE = join(PACKAGE_ROOT, "node_modules/@earendil-works/pi-coding-agent/docs/providers.md");
const CONNECTION =
  /^(?:(?:https?|no|all)_proxy|NODE_EXTRA_CA_CERTS|SSL_CERT_FILE|AWS_(?:CONFIG_FILE|SHARED_CREDENTIALS_FILE|CONTAINER_\w+|ROLE_ARN))$/i;

/** Fills the scratch agent folder from the user's, and returns the variables to add to the scratch environment. */
export function carryCredentials(user: Environment, agentDir: string): Environment {
  const own = agentFolder(user);
  const models = readOptional(join(own, "models.json"), MAX_BYTES);
  const auth = readOptional(join(own, "auth.json"), MAX_BYTES);
  if (models !== undefined) writeFileSync(join(agentDir, "models.json"), models, { mode: 0o600 });
  if (auth !== undefined && /"type"\s*:\s*"oauth"/.test(auth)) shareLogin(own, agentDir);
  else if (auth !== undefined) writeFileSync(join(agentDir, "auth.json"), auth, { mode: 0o600 });

  const documented = readFileSync(PROVIDERS_PAGE, "utf8").match(/\b(?!PI_)[A-Z][A-Z0-9]*_[A-Z0-9_]+\b/g) ?? [];
  const interpolated = [...`${models} ${auth}`.matchAll(/\$\{?(\w+)/g)].map(([, name]) => name);
  const wanted = new Set([...documented, ...interpolated]);
  return Object.fromEntries(Object.entries(user).filter(([name]) => wanted.has(name) || CONNECTION.test(name)));
}

function agentFolder({ PI_CODING_AGENT_DIR, HOME }: Environment): string {
  const home = HOME ?? homedir();
  return resolve(PI_CODING_AGENT_DIR?.replace(/^~(?=$|[\\/])/, () => home) || join(home, ".pi", "agent"));
}

/**
 * A refresh may retire the old token, so refreshing a copy would sign the user out. Pi locks the file that a link leads
 * to and writes it in place, so with a link the trials and the user's own Pi keep one valid login between them.
 */
function shareLogin(own: string, agentDir: string): void {
  const target = join(own, "auth.json");
  try {
    symlinkSync(target, join(agentDir, "auth.json"));
  } catch (cause) {
    throw new Fault(`Cannot link to ${target}: ${errorText(cause)}\nAllow symbolic links, or use an API key.`, {
      cause,
    });
  }
}
