/** The web app, as the workflow's way to a person. */
import { errorText } from "../../system/fault.ts";
import { lazily } from "../../system/lazily.ts";
import type { Browser } from "../../work/approval/browser.ts";
import type { Page } from "./page.ts";

/** `say` tells the person. Nothing of the app is loaded until a page is wanted. */
export function webBrowser(say: (text: string) => void): Browser {
  const show = async <T>(what: string, page: () => Promise<Page<T>>, signal: AbortSignal): Promise<T | undefined> => {
    try {
      const { showPage } = await lazily(() => import("./server.ts"));
      const { invitation } = await lazily(() => import("./open.ts"));
      const answer = await showPage(await page(), {
        signal,
        announce: (url, opened) => say(invitation(what, url, opened)),
      });
      if (answer === undefined && !signal.aborted)
        say("The page was closed with no answer. You can still answer here.");
      return answer;
    } catch (cause) {
      say(`${what} cannot be shown in a browser, so answer here. ${errorText(cause)}`);
      return undefined;
    }
  };
  return {
    reviewPlan: (current, signal) =>
      show("The plan", async () => (await lazily(() => import("./plan-page.ts"))).planPage("Plan", current), signal),
    fillIn: (form, signal) =>
      show("The question", async () => (await lazily(() => import("./form-page.ts"))).formPage(form), signal),
  };
}
