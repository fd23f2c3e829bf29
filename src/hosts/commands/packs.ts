import { Fault } from "../../system/fault.ts";
import type { Answer, Console, Invocation } from "./console.ts";

export async function packs(_invocation: Invocation, _io: Console): Promise<Answer> {
  throw new Fault("Not built yet.");
}
