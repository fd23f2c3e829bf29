/**
 * Other users of the machine can list a browser's command line. So the browser is started with a ticket, which it
 * exchanges once for the page's token.
 */
import { randomBytes, timingSafeEqual } from "node:crypto";
import { readFileSync } from "node:fs";
import type { Socket } from "node:net";
import { ifPossible } from "../../system/fault.ts";

const GOOD_FOR_MS = 120_000;

export function newSecret(): string {
  return randomBytes(24).toString("base64url");
}

export function isSame(given: string, secret: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(secret)];
  return a.length === b.length && timingSafeEqual(a, b);
}

export class Ticket {
  readonly code: string = newSecret();
  #goodUntil = Date.now() + GOOD_FOR_MS;

  redeem(given: string, socket: Socket): boolean {
    if (Date.now() > this.#goodUntil || !isSame(given, this.code) || isOfAnotherUser(socket)) return false;
    this.#goodUntil = 0;
    return true;
  }
}

/** Only Linux tells whose a connection is. Root's may be a relay, as under WSL, and root can read the token anyway. */
function isOfAnotherUser({ remotePort = 0, localPort = 0 }: Socket): boolean {
  if (process.platform !== "linux") return false;
  const tables = ["tcp", "tcp6"].map((name) => ifPossible(() => readFileSync(`/proc/net/${name}`, "utf8")) ?? "");
  return ownersOf(tables.join("\n"), remotePort, localPort).some((uid) => uid !== 0 && uid !== process.getuid?.());
}

/** The users who hold a connection between two ports, by the kernel's table. */
export function ownersOf(table: string, from: number, to: number): number[] {
  const portOf = (address = ""): number => Number.parseInt(address.split(":")[1] ?? "", 16);
  return table
    .split("\n")
    .map((line) => line.trim().split(/\s+/))
    .flatMap((fields) => (portOf(fields[1]) === from && portOf(fields[2]) === to ? Number(fields[7]) : []));
}
