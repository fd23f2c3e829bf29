import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { installerWith } from "../../../setup/installer.ts";
import { acceptOffer, claimOffer } from "../../../setup/offer.ts";
import { choosePacks, namesOf } from "../../../setup/packs.ts";
import { errorText } from "../../../system/fault.ts";
import type { Project } from "../../../system/project.ts";
import { dialogOf } from "./dialog.ts";
import { tell } from "./display.ts";

const PASTE = "\x1b[200~";

/** Someone who is busy gets a line in place of the question, and typing puts the question away. */
export async function offerPacks(
  pi: ExtensionAPI,
  ctx: ExtensionContext,
  project: Project,
  isBusy: boolean,
  ending: AbortSignal,
): Promise<void> {
  const offered = claimOffer(project);
  if (offered.length === 0) return;
  const typing = new AbortController();
  const stop = ctx.ui.onTerminalInput((keys) => {
    if (/^[^\p{Cc} ]/u.test(keys) || keys.startsWith(PASTE)) typing.abort();
    return undefined;
  });
  const dialog = isBusy ? undefined : dialogOf(pi, ctx, AbortSignal.any([ending, typing.signal]));
  const chosen = dialog && (await choosePacks(dialog, offered, "Start typing to skip this."));
  stop();
  const say = (text: string, tone?: "warning"): undefined => (ending.aborted ? undefined : tell(pi, ctx, text, tone));
  if (!chosen?.length) return say(`Type /belay packs add whenever you want a pack: ${namesOf(offered).join(", ")}.`);
  say(`Adding ${namesOf(chosen).join(", ")} in the background.`);
  await acceptOffer(project, chosen, installerWith(process.argv[1] ?? "", { signal: ending })).then(say, (cause) =>
    say(`${errorText(cause)}\nType /belay packs add to try again.`, "warning"),
  );
}
