import { keyText, type Theme, VERSION } from "@earendil-works/pi-coding-agent";
import { type Component, truncateToWidth, visibleWidth } from "@earendil-works/pi-tui";
import { packageVersions } from "../../../system/package.ts";
import { paint } from "./display.ts";

const GAP = "   ";

/** The name, and as many hints as fit on one line. */
export function header(theme: Theme): Component {
  const versions = `${packageVersions().belay} · Pi ${VERSION} · done means proven`;
  return {
    invalidate() {},
    render(width) {
      const hints = [
        ["/belay", "status"],
        [keyText("app.tools.expand"), "expand"],
        ["/hotkeys", "keys"],
        ["/belay settings", "preferences"],
        ["!", "shell"],
      ].flatMap(([key, does = ""]) => (key ? `${paint(theme, "muted", key)} ${paint(theme, "dim", does)}` : []));
      while (hints.length > 1 && visibleWidth(hints.join(GAP)) >= width) hints.pop();
      const name = `${paint(theme, "accent", theme.bold("belay"))} ${paint(theme, "dim", versions)}`;
      return [name, hints.join(GAP)].map((line) => truncateToWidth(` ${line}`, width, "…"));
    },
  };
}
