/** Secrets that open nothing. They are put together at run time, so that no file of the tests trips a scanner. */
import { createHash, generateKeyPairSync } from "node:crypto";

/** The same letters and digits for the same seed. */
export function noise(length: number, seed = ""): string {
  const bytes = createHash("shake256", { outputLength: length * 2 }).update(seed);
  return bytes.digest("base64").replace(/\W/g, "").slice(0, length);
}

export const githubToken = (seed = ""): string => ["ghp", noise(36, seed)].join("_");

/** It has no shape that a rule could know. */
export const PASSWORD = `w${noise(13, "password")}7`;

export const databaseUrl = (scheme = "postgres", password = PASSWORD): string =>
  [`${scheme}://shop`, `${password}@db.internal/orders`].join(":");

export function privateKey(kind: "rsa" | "ec" | "ed25519" | "encrypted" = "ec"): string {
  if (kind === "ed25519") return `${generateKeyPairSync(kind).privateKey.export({ type: "pkcs8", format: "pem" })}`;
  if (kind === "rsa") {
    return `${generateKeyPairSync(kind, { modulusLength: 1024 }).privateKey.export({ type: "pkcs1", format: "pem" })}`;
  }
  const cipher = kind === "encrypted" ? { cipher: "aes-128-cbc", passphrase: PASSWORD } : {};
  const pair = generateKeyPairSync("ec", { namedCurve: "P-256" });
  return `${pair.privateKey.export({ type: "sec1", format: "pem", ...cipher })}`;
}
