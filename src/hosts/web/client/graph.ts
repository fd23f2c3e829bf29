import type { Picture } from "../graph.ts";
import { card, h, svg } from "./dom.ts";

const SIDE_WIDTH = 330;
/** Below this the words cannot be read, and the picture scrolls instead. */
const LEAST_SCALE = 0.7;

/** Too wide for the side column. */
export function isWide({ width }: Picture): boolean {
  return width > SIDE_WIDTH;
}

export function drawSlices({ width, height, boxes, arrows }: Picture): HTMLElement {
  const head = svg(
    "marker",
    { id: "head", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 7, markerHeight: 7, orient: "auto" },
    svg("path", { d: "M0 0L8 4L0 8z" }),
  );
  const picture = svg(
    "svg",
    {
      width,
      viewBox: `0 0 ${width} ${height}`,
      role: "img",
      "aria-label": "The slices, with an arrow to each from those that it depends on",
    },
    head,
    ...arrows.map((points) => svg("polyline", { class: "edge", points, "marker-end": "url(#head)" })),
    ...boxes.map(({ id, title, label, state, tone, x, y, width, height }) =>
      svg(
        "g",
        { class: tone, transform: `translate(${x} ${y})` },
        svg("title", {}, `${id}: ${title}`),
        svg("rect", { width, height, rx: 6 }),
        svg("text", { class: "id", x: 9, y: 18 }, [id.slice(0, 12), state].filter(Boolean).join(" · ")),
        svg("text", { x: 9, y: 35 }, label),
      ),
    ),
  );
  picture.style.minWidth = `${width * LEAST_SCALE}px`;
  return card("Slices", h("div", { class: "graph" }, picture));
}
