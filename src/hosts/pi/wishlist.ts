import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Project } from "../../system/project.ts";
import type { Runtime } from "./runtime.ts";

export function registerWishlist(
  _pi: ExtensionAPI,
  _projectOf: (ctx: ExtensionContext) => Promise<Project>,
  _load: (ctx: ExtensionContext) => Promise<Runtime>,
): void {}
