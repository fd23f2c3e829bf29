/** Pi's models with no Pi running: the same credentials, providers, proxy and default model as a conversation has. */
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import {
  createAgentSessionFromServices,
  createAgentSessionServices,
  getAgentDir,
  getPackageDir,
  ModelRegistry,
  ProjectTrustStore,
  SessionManager,
  SettingsManager,
} from "@earendil-works/pi-coding-agent";
import { nameOf } from "./reader-models.ts";
import type { ModelSource } from "./readers.ts";

export async function standaloneModels(cwd: string): Promise<ModelSource> {
  const agentDir = getAgentDir();
  // Extensions are loaded for the providers that they register; a project's only if Pi has been told to trust it.
  const projectTrusted = new ProjectTrustStore(agentDir).get(cwd) === true;
  const settingsManager = SettingsManager.create(cwd, agentDir, { projectTrusted });
  await useProxy(settingsManager);
  const services = await createAgentSessionServices({
    cwd,
    agentDir,
    settingsManager,
    resourceLoaderOptions: { noSkills: true, noPromptTemplates: true, noThemes: true, noContextFiles: true },
  });
  // Only a session knows which model Pi would start with. This one is never prompted.
  const { session } = await createAgentSessionFromServices({
    services,
    sessionManager: SessionManager.inMemory(cwd),
    noTools: "all",
  });
  const registry = new ModelRegistry(services.modelRuntime);
  const { model, thinkingLevel: thinking } = session;
  session.dispose();
  return {
    registry,
    main: model && registry.hasConfiguredAuth(model) ? { model: nameOf(model), thinking } : undefined,
  };
}

interface Dispatcher {
  applyHttpProxySettings(proxy: string | undefined): void;
  configureHttpDispatcher(idleMs: number): void;
}

/** Pi's own command line does this, and its SDK does not export it. The command line's Pi is pinned. */
async function useProxy(settings: SettingsManager): Promise<void> {
  const file = pathToFileURL(join(getPackageDir(), "dist", "core", "http-dispatcher.js"));
  const dispatcher = (await import(file.href)) as Dispatcher;
  dispatcher.applyHttpProxySettings(settings.getGlobalSettings().httpProxy);
  dispatcher.configureHttpDispatcher(settings.getHttpIdleTimeoutMs());
}
