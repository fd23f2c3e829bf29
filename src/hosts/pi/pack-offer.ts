import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Project } from "../../system/project.ts";

export function registerPackOffer(_pi: ExtensionAPI, _projectOf: (ctx: ExtensionContext) => Promise<Project>): void {}
