import { pushBranch } from "../../publish/push.ts";
import type { Answer, Console, Invocation } from "./console.ts";

export async function push({ options }: Invocation, io: Console): Promise<Answer> {
  const actor = { ...io.actor, dialog: options.json ? undefined : io.actor.dialog };
  const {
    result,
    code,
    text,
    target,
    commit,
    checks = [],
    evidence = [],
    rebased = false,
  } = await pushBranch(await io.project(), actor);
  return {
    code,
    text,
    json: {
      ok: code === 0,
      result,
      message: text,
      remote: target?.remote ?? null,
      ref: target?.ref ?? null,
      commit: commit ?? null,
      rebased,
      evidence,
      checks: checks.map(({ check, state, flaky, result }) => {
        return { name: check.name, result: state, flaky, log: result?.log ?? null };
      }),
    },
  };
}
