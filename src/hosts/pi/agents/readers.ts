/** Readers on one of Pi's model registries. */
import type { ModelRegistry } from "@earendil-works/pi-coding-agent";
import type { Choice } from "../../../roles/models.ts";
import { modelReaders, type Readers } from "../../../roles/readers.ts";
import type { Project } from "../../../system/project.ts";
import { readSettings } from "../../../system/settings/settings.ts";
import { type Bill, piModels } from "./reader-models.ts";

export interface ModelSource {
  registry: ModelRegistry;
  main: Choice | undefined;
  bill?: Bill;
}

/** `model` is what the person asked for, and comes before the settings. */
export function piReaders(project: Project, { registry, main, bill }: ModelSource, model?: string): Readers {
  const spent = { tokens: 0, dollars: 0 };
  const models = piModels(registry, main, (name, reply) => {
    spent.tokens += reply.usage.totalTokens;
    spent.dollars += reply.usage.cost.total;
    bill?.(name, reply);
  });
  const { readers } = readSettings(project);
  return modelReaders(project, models, { ...readers, model: model ?? readers.model }, () => ({ ...spent }));
}
