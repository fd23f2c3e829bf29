import type { Picture } from "../graph.ts";
import { h, svg } from "./dom.ts";

export function drawSlices({ width, height, boxes, arrows }: Picture): HTMLElement {
  const head = svg(
    "marker",
    { id: "head", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 7, markerHeight: 7, orient: "auto" },
    svg("path", { d: "M0 0L8 4L0 8z" }),
  );
  const picture = svg(
    "svg",
    { width, height, role: "img", "aria-label": "The slices, with an arrow to each from those that it depends on" },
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
  return h("div", { class: "graph" }, picture);
}
