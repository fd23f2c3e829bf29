/** The page's link to Belay. */
import { h } from "./dom.ts";

const ROOT = new URL("..", import.meta.url);
const OVER = "Belay is no longer waiting for this page. You can close it.";
const presence = new EventSource(new URL("presence", ROOT));
const notice = h("div", { class: "notice", role: "alert", hidden: true });
let sent = false;

export function tell(text: string): void {
  notice.textContent = text;
  notice.hidden = !text;
  document.body.append(notice);
}

// What was typed stays on the page, to be copied.
presence.addEventListener("over", () => {
  presence.close();
  if (!sent) tell(OVER);
});
presence.addEventListener("error", () => sent || tell(OVER));
presence.addEventListener("open", () => notice.textContent === OVER && tell(""));

/** A question that was answered elsewhere leaves no dead window behind, unless that holds the person's words. */
export function leaveWhenOver(): void {
  presence.addEventListener("over", () => {
    if (![...document.querySelectorAll("textarea")].some(({ value }) => value.trim())) closeAppWindow();
  });
}

function closeAppWindow(): void {
  if (matchMedia("(display-mode: standalone)").matches) window.close();
}

async function call<T>(path: string, init?: RequestInit): Promise<T> {
  const response = await fetch(new URL(path, ROOT), init).catch(() => {
    throw new Error(OVER);
  });
  const body: unknown = await response.json();
  if (!response.ok) throw new Error((body as { error: string }).error);
  return body as T;
}

export function read<T>(key: string, query: Record<string, string> = {}): Promise<T> {
  return call<T>(`api/${key}?${new URLSearchParams(query)}`);
}

/** Reads now and then again and again, and calls back when the answer has changed. */
export async function watch<T>(key: string, changed: (value: T) => void, everyMs = 1_500): Promise<void> {
  let last = "";
  let problem = "";
  while (!sent && presence.readyState !== EventSource.CLOSED) {
    const began = Date.now();
    const value =
      document.hidden && last
        ? undefined
        : await read<T>(key).catch(({ message }: Error) => {
            problem = message;
            if (!sent) tell(message);
          });
    if (value !== undefined && notice.textContent === problem) tell("");
    const text = value === undefined ? last : JSON.stringify(value);
    if (value !== undefined && text !== last && !sent) changed(value);
    last = text;
    // In a huge repository a look is slow, and is made that much less often.
    await new Promise((resolve) => setTimeout(resolve, Math.max(everyMs, 5 * (Date.now() - began))));
  }
}

/** Sends the person's answer, and says whether it was taken. If not, the reason is shown and the page stays. */
export async function answer(body: object, thanks: string): Promise<boolean> {
  if (sent) return false;
  sent = true;
  try {
    await call("answer", { method: "POST", body: JSON.stringify(body) });
  } catch (cause) {
    sent = false;
    tell((cause as Error).message);
    return false;
  }
  presence.close();
  document.body.replaceChildren(
    h(
      "main",
      { class: "ending", role: "status" },
      h("h1", {}, thanks),
      h("p", { class: "muted" }, "You can close this window."),
    ),
  );
  closeAppWindow();
  return true;
}

window.addEventListener("unhandledrejection", ({ reason }) =>
  tell(reason instanceof Error ? reason.message : String(reason)),
);
