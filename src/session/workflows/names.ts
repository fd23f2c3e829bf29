/** The workflows that set the agent a job, in Pi and over MCP. Light enough to load at every start. */
export const JOBS = {
  "grill-me": "Have the agent interview you about a task before it plans",
  checkpoint: "Write a handoff, from which a new conversation can carry on",
  "new-project": "Be interviewed about the project, for .belay/PROJECT.md",
  "map-codebase": "Have the architecture, patterns and glossary drafted for you to confirm",
  housekeeping: "Supersede old entries, resolve the inbox and archive finished work",
};

export type Job = keyof typeof JOBS;
