import { Type } from "typebox";
import { Check } from "typebox/value";
import { Fault } from "../../system/fault.ts";
import { parseJson } from "../../system/json.ts";
import { type Driver, SERVER } from "./driver.ts";

/** The sandbox lets a shell read the whole disk, and does not cover the rest of these. */
const FEATURES_OFF = [
  ...["shell_tool", "view_image", "hooks", "plugins", "apps", "browser_use", "computer_use", "image_generation"],
  ...["multi_agent", "multi_agent_v2", "memories", "goals", "shell_snapshot", "skill_mcp_dependency_install"],
  "request_permissions_tool",
];

const OUR_SERVER = [
  'bearer_token_env_var="BELAY_READER_TOKEN"',
  "required=true",
  "supports_parallel_tool_calls=true",
  'default_tools_approval_mode="approve"',
  // Else the model has to search for the tools, and call them from a script.
  'omit_tools_from=["deferred","code_mode"]',
];

const Servers = Type.Array(Type.Object({ name: Type.String() }));
const Said = Type.Object({
  type: Type.Literal("item.completed"),
  item: Type.Object({ type: Type.Literal("agent_message"), text: Type.String() }),
});
const Completed = Type.Object({
  type: Type.Literal("turn.completed"),
  usage: Type.Object({ input_tokens: Type.Number(), output_tokens: Type.Number() }),
});
const Failed = Type.Object({ type: Type.Literal("turn.failed"), error: Type.Object({ message: Type.String() }) });

const off = FEATURES_OFF.map((name) => `features.${name}=false`);
const configured = (settings: readonly string[]): string[] => settings.flatMap((setting) => ["-c", setting]);

export const codex: Driver = {
  title: "Codex",
  program: "codex",
  signIn: "codex login",
  probe: [...configured(off), "mcp", "list", "--json"],
  countsOnlyAtTheEnd: true,
  launch({ url, token, instructions, task, model, probed }) {
    const theirs = parseJson(probed);
    if (!Check(Servers, theirs)) throw new Fault("`codex mcp list --json` did not print a list of servers");
    const ours = [`url="${url}"`, ...OUR_SERVER].join(",");
    // The user's own configuration may hold the provider and the model, so it is loaded, less its servers.
    const servers = [...theirs.map(({ name }) => `${JSON.stringify(name)}={enabled=false}`), `${SERVER}={${ours}}`];
    return {
      args: [
        ...configured([
          ...off,
          'approval_policy="never"',
          'web_search="disabled"',
          "notify=[]",
          "agents.enabled=false",
        ]),
        ...configured(["project_doc_max_bytes=0", "project_root_markers=[]", `mcp_servers={${servers.join(",")}}`]),
        ...["exec", "--json", "--sandbox=read-only", "--ephemeral", "--skip-git-repo-check", "--ignore-rules"],
        ...(model ? [`--model=${model}`] : []),
        "-",
      ],
      stdin: `${instructions}\n\n${task}`,
      env: { BELAY_READER_TOKEN: token },
    };
  },
  read(event) {
    if (Check(Said, event)) return { said: event.item.text };
    if (Check(Failed, event)) return { error: event.error.message };
    if (!Check(Completed, event)) return undefined;
    return { spent: { tokens: event.usage.input_tokens + event.usage.output_tokens, dollars: 0 } };
  },
};
