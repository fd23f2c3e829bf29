import { type ExtensionAPI, type ExtensionContext, ExtensionSelectorComponent } from "@earendil-works/pi-coding-agent";
import type { Dialog, Question } from "../../../system/dialog.ts";
import { printable } from "../../../system/text/wording.ts";
import { tell } from "./display.ts";

/** Without a UI, Pi's dialogs answer "no" at once, which is not a person's answer. So there is no dialog at all. */
export function dialogOf(pi: ExtensionAPI, ctx: ExtensionContext, outer: AbortSignal | undefined): Dialog | undefined {
  if (!ctx.hasUI) return undefined;
  // Over RPC a client sees only the dialog, so what is being decided must be in it.
  let shown = "";
  const orOuter = (own?: AbortSignal): AbortSignal | undefined =>
    own && outer ? AbortSignal.any([own, outer]) : (own ?? outer);
  return {
    show(text) {
      if (ctx.mode === "tui") tell(pi, ctx, text);
      else shown = text;
    },
    async choose<T extends string>({ title, body, options, signal: own }: Question<T>): Promise<T | undefined> {
      const signal = orOuter(own);
      const answers = Object.keys(options) as T[];
      const labels = answers.map((answer) => printable(options[answer] ?? ""));
      const detail = printable([shown, body].filter(Boolean).join("\n\n"));
      shown = "";
      const picked = await (ctx.mode === "tui"
        ? select(ctx, printable(title), detail, labels, signal)
        : withdrawing(
            ctx,
            title,
            signal,
            ctx.ui.select(`${printable(title)}\n\n${detail}`.trim(), labels, { signal }),
          ));
      return picked === undefined ? undefined : answers[labels.indexOf(picked)];
    },
    input(title, own) {
      const whole = [title, shown].filter(Boolean).join("\n\n");
      shown = "";
      const signal = orOuter(own);
      return withdrawing(ctx, title, signal, ctx.ui.input(printable(whole), undefined, { signal }));
    },
    edit: (title, text) => ctx.ui.editor(printable(title), text),
  };
}

/**
 * Pi tells an RPC client nothing when a signal takes a dialog away. So Belay clears a status named after the dialog,
 * which a client that does not know the name never shows.
 */
function withdrawing<T>(
  ctx: ExtensionContext,
  title: string,
  signal: AbortSignal | undefined,
  asked: Promise<T>,
): Promise<T> {
  if (ctx.mode !== "rpc") return asked;
  const { ui } = ctx;
  const withdraw = (): void => ui.setStatus(`belay-question:${printable(title)}`, undefined);
  signal?.addEventListener("abort", withdraw);
  return asked.finally(() => signal?.removeEventListener("abort", withdraw));
}

/** Pi's own selector, with the details in plain text under the title. */
function select(
  ctx: ExtensionContext,
  title: string,
  description: string,
  labels: string[],
  signal: AbortSignal | undefined,
): Promise<string | undefined> {
  if (signal?.aborted) return Promise.resolve(undefined);
  return ctx.ui.custom<string | undefined>(
    (_tui, _theme, _keys, done) => {
      const close = (label?: string): void => {
        signal?.removeEventListener("abort", dismiss);
        done(label);
      };
      const dismiss = (): void => close();
      signal?.addEventListener("abort", dismiss);
      return new ExtensionSelectorComponent(title, labels, close, dismiss, { description });
    },
    { blocked: { kind: "question", message: title } },
  );
}
