/** Where the slices and the arrows between them go in a picture. */
import { type Edge, Graph, layout } from "@dagrejs/dagre";
import { shorten } from "../../system/text/wording.ts";

export interface Step {
  id: string;
  title: string;
  dependsOn: readonly string[];
  /** A class of the style sheet. */
  tone: "good" | "accent" | "bad" | "warn" | "muted";
  /** Says in a word what the colour says. */
  state: string;
}

export interface Picture {
  width: number;
  height: number;
  boxes: (Omit<Step, "dependsOn"> & { label: string; x: number; y: number; width: number; height: number })[];
  arrows: string[];
}

const BOX = { width: 150, height: 46 };

export function pictureOf(steps: readonly Step[]): Picture {
  const graph = new Graph();
  const chained = steps.some(({ dependsOn }) => dependsOn.length > 0);
  // With no arrows the slices share one rank, which is then a column.
  graph.setGraph({ rankdir: chained ? "TB" : "LR", nodesep: 12, ranksep: 26, marginx: 2, marginy: 2 });
  graph.setDefaultEdgeLabel(() => ({}));
  for (const { id } of steps) graph.setNode(id, { ...BOX });
  // Dagre puts the later of two siblings' edges on the left.
  for (const { id, dependsOn } of steps.toReversed())
    for (const other of dependsOn.toReversed()) graph.setEdge(other, id);
  layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  const boxes = steps.map(({ dependsOn: _, ...step }) => {
    const { x = 0, y = 0 } = graph.node(step.id);
    return { ...step, ...BOX, label: shorten(step.title, 19), x: x - BOX.width / 2, y: y - BOX.height / 2 };
  });
  const arrows = graph
    .edges()
    .map((edge: Edge) =>
      (graph.edge(edge).points ?? []).map(({ x, y }: { x: number; y: number }) => `${x},${y}`).join(" "),
    );
  return { width, height, boxes, arrows };
}
