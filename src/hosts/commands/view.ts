import { workPage } from "../web/work-page.ts";
import type { Answer, Console, Invocation } from "./console.ts";

export async function view({ options }: Invocation, io: Console): Promise<Answer> {
  await io.visit("The work", workPage(await io.project()), options);
  return { code: 0, text: "", json: { ok: true } };
}
