/** Runs at every start. While the wishlist is off, it looks for one file and does nothing else. */
import { join } from "node:path";
import { type ExtensionAPI, type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import { lazily } from "../../../system/lazily.ts";
import { workerSlice } from "../../../system/package.ts";
import type { Project } from "../../../system/project.ts";
import { isCollecting, wishlistFolder } from "../../../wishlist/places.ts";
import type { Runtime } from "./runtime.ts";
import type { WishlistSession } from "./wishlist-session.ts";

export function registerWishlist(
  pi: ExtensionAPI,
  projectOf: (ctx: ExtensionContext) => Promise<Project>,
  load: (ctx: ExtensionContext) => Promise<Runtime>,
): void {
  let session: Promise<WishlistSession> | undefined;
  /** The tool list changes only here: between requests, and when the user has switched the wishlist. */
  const follow = async (): Promise<void> => {
    const folder = wishlistFolder({ userSettings: join(getAgentDir(), "belay", "settings.json") });
    const on = !workerSlice() && isCollecting(folder);
    if (on)
      session ??= lazily(() => import("./wishlist-session.ts")).then(
        ({ WishlistSession }) => new WishlistSession(pi, projectOf, load),
      );
    (await session)?.switch(on);
  };
  pi.on("session_start", follow);
  pi.on("input", (_event, ctx) => (ctx.isIdle() ? follow() : undefined));
}
