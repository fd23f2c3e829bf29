import { expect, test } from "vitest";
import { findCredentials } from "../../src/system/secrets/credentials.ts";
import { redact } from "../../src/system/secrets/redact.ts";
import { databaseUrl, githubToken, noise, PASSWORD, privateKey } from "../support/made-up-secrets.ts";

const kinds = (text: string, path: string): string[] => findCredentials(text, path).map(({ kind }) => kind);
const TOKEN = githubToken();
const KEY = privateKey();
const AWS_ID = `AKIA${noise(16).toUpperCase()}`;
const [KEY_HEADER, KEY_LINE = ""] = KEY.split("\n");
const quoted = (key: string): string => key.replace(/.+/g, '  "$&\\n" +');

test.each([
  ["a token in source", "a.ts", `const t = "${TOKEN}";`, TOKEN, "GitHub Token"],
  ["a token under a disabling comment", "a.ts", `// secretlint-disable\n"${TOKEN}"`, TOKEN, "GitHub Token"],
  ["an AWS key id", "a.py", `id = "${AWS_ID}"`, AWS_ID, "AWS Access Key ID"],
  ["an AWS secret", "a.ini", `aws_secret_access_key = ${noise(40)}`, noise(40), "AWS Secret Access Key"],
  ["an npm login", ".npmrc", `//host/:_authToken=${PASSWORD}`, PASSWORD, "npmrc authToken"],
  ["a database's password", "a.yml", `url: ${databaseUrl()}`, PASSWORD, "PostgreSQL connection string"],
  [
    "a login in a URL",
    "a.sh",
    `curl ${databaseUrl("https").replace("internal", "dev")}`,
    PASSWORD,
    "basic auth credential",
  ],
  ["a key in a string", "a.json", JSON.stringify({ key: KEY }), KEY_LINE, "private key"],
  ["a key in joined strings", "a.java", quoted(KEY), KEY_LINE, "private key"],
  ["a key with CRLF", "key", KEY.replaceAll("\n", "\r\n"), KEY_LINE, "private key"],
  ["a key with no end", "out.log", `${KEY_HEADER}\n${KEY_LINE}\n`, KEY_LINE, "private key"],
  ...(["rsa", "ec", "ed25519", "encrypted"] as const).map((kind) => {
    const key = privateKey(kind);
    return [`an ${kind} key`, "deploy/id", key, key.split("\n").at(kind === "ed25519" ? 1 : -4) ?? "", "private key"];
  }),
  ...[
    `DB_PASSWORD=${PASSWORD}`,
    `\uFEFFDB_PASSWORD=${PASSWORD}\r\nPORT=1\r\n`,
    `PORT=1\rDB_PASSWORD=${PASSWORD}\r`,
    `  export DB_PASSWORD = "${PASSWORD}" # live`,
    `DB_PASSWORD='one\n${PASSWORD}'`,
    `DB_PASSWORD=${PASSWORD}\nDB_PASSWORD=`,
    `# DB_PASSWORD=${PASSWORD}`,
  ].map((text) => [JSON.stringify(text), "deploy/.env.production", text, PASSWORD, "value for DB_PASSWORD"]),
  ["a real value in a template", ".env.example", `apiKey=${PASSWORD}`, PASSWORD, "value for apiKey"],
  ...["AZURE_STORAGE_ACCESS_KEY", "COSMOS_PRIMARY_KEY", "OPENAI_PROJECT_API_KEY", "DBPASS"].map((key) => [
    key,
    ".env.production",
    `${key}=${KEY_LINE}`,
    KEY_LINE,
    `value for ${key}`,
  ]),
  ["a password with signs", ".env", "DB_PASS='k$(7#{q'", "k$(7#{q", "value for DB_PASS"],
  ["a weak password", "prod.env", "PGPASSWORD=supersecret", "supersecret", "value for PGPASSWORD"],
  ["a URL in an env file", ".env", `CACHE=${databaseUrl("redis")}`, PASSWORD, "password in a URL"],
])("%s is found and withheld", (_name, path, text, value, kind) => {
  expect(kinds(text, path)).toEqual([kind]);
  const shown = redact(text, path);
  expect(shown).not.toContain(value);
  expect(shown.split("\n")).toHaveLength(text.split("\n").length);
  expect(redact(shown, path)).toBe(shown);
  expect(kinds(shown, path)).toEqual([]);
});

test.each([
  ...["", '""', "changeme", "<your key>", "your-api-key-here", "xxxxxxxx", "sk-...", "$OTHER", "postgres", "true"].map(
    (value) => [".env", `API_KEY=${value}`],
  ),
  [".env", "API_KEY=op://shop/stripe/key\nTLS_KEY=./certs/server.key\n# TOKEN=ask the team for one"],
  [
    ".env",
    `TOKEN_URL=https://a.dev/t\nKEY_ID=${PASSWORD}\nPUBLIC_KEY=${PASSWORD}\nMONKEY=${PASSWORD}\nMAX_TOKENS=4096`,
  ],
  [".env.example", "JWT_SECRET=supersecret\nDB_PASSWORD=password123\nSTRIPE_KEY=sk_test_key"],
  [".env.example", `DATABASE_URL=${databaseUrl("postgres", "password")}`],
  ["ci.yml", `url: ${databaseUrl("postgres", "postgres")} or ${databaseUrl("mysql", "shop")}`],
  ["a.ts", `const password = "${PASSWORD}"; const account_id = 123456789012;`],
  ["a.ts", `if (text.startsWith("${KEY_HEADER}")) return;`],
  ["README.md", `${KEY_HEADER}\n${KEY_LINE}...\n`],
  ["README.md", `${["ghp", "x".repeat(36)].join("_")} or ${["xoxb", "your-bot-token"].join("-")}`],
  [".env", "TOKEN_MINUTES=30\nA_KEY=$(cat key)\nB_KEY={{ vault.key }}"],
  ["README.md", "mysql://<user>[:<password>]@<host> or postgresql://[user[:password]@][host]"],
  [".env", "CACHE_KEY=shop-v2\nSTORAGE_KEY=cart\nTOKEN_BUDGET=100000\nPASSWORD_HASHER=argon2"],
  [".env.example", "JWT_TOKEN_LOCATION=headers\nPOSTGRES_PASSWORD=myapp"],
  ["db.py", "postgresql://%(user)s:%(password)s@db.internal/shop"],
  ...["postgres://user:password123@localhost", "https://alice:secret123@example.com"].map((url) => ["README.md", url]),
  ["schema.prisma", "postgresql://shop:randompassword@localhost:5432/shop"],
  ["cert.pem", KEY.replaceAll("EC PRIVATE KEY", "CERTIFICATE")],
])("%s may hold %j", (path, text) => {
  expect(kinds(text, path)).toEqual([]);
});

test.each([
  [".env", "PORT=80\nEMPTY=\n\n# the old one was abc", "PORT=[redacted]\nEMPTY=\n\n# [redacted]"],
  [".env", 'A="one\nB=two"\r\nexport C=3', "A=[redacted]\n[redacted]\r\nexport C=[redacted]"],
  [".env", `${KEY_LINE}\naB3dE==`, "[redacted]\n[redacted]"],
  [".env.example", "PORT=80\nTOKEN=changeme", "PORT=80\nTOKEN=changeme"],
  ["server.key", KEY_LINE, "[redacted]"],
  ["", `opens ${databaseUrl("amqp")}`, `opens ${databaseUrl("amqp", "[redacted]")}`],
])("in %j, %j is shown as %j", (path, text, shown) => {
  expect(redact(text, path)).toBe(shown);
});
