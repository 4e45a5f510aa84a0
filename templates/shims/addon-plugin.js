// Forwards one of OpenCode's events to a hook of yours, through `mnemo run`. `mnemo setup` writes this file.
import { plugin } from "./opencode.js";
import { run } from "./run.js";

const COMMAND = ["{command}"];
const [NAME] = ["{name}"];
const [EVENT] = ["{events}"];
const TOOLS = ["{tools}"];
const [TIMEOUT] = ["{timeout}"];

export default plugin(`mnemo-${NAME}`, (directory, show) => {
  /** @param {string} id */
  async function call(id, fields = {}) {
    const reply = await run(COMMAND, Number(TIMEOUT), () => ({ session_id: id, cwd: directory, ...fields }));
    if (reply.notice) show(reply.notice);
    return reply;
  }

  /** @type {Map<string, Promise<{context?: string}>>} By session. Each goes into the system prompt of every request. */
  const starts = new Map();
  /** @type {Set<string>} */
  const subagents = new Set();
  /** @type {Set<string>} */
  const sessions = new Set();
  /** @type {Promise<unknown>} OpenCode does not await event handlers. */
  let lastStop = Promise.resolve();

  return {
    subagent: (id) => void subagents.add(id),

    async request(id) {
      if (EVENT !== "session-start" || subagents.has(id)) return undefined;
      const start = starts.get(id) ?? call(id);
      starts.set(id, start);
      return (await start).context;
    },

    async prompt(id, prompt) {
      if (!subagents.has(id)) sessions.add(id);
      if (EVENT !== "prompt" || subagents.has(id)) return undefined;
      return (await call(id, { prompt })).context;
    },

    async beforeTool(id, tool, input) {
      if (!EVENT.startsWith("before-") || !TOOLS.includes(tool)) return undefined;
      return (await call(id, { tool_name: tool, tool_input: input })).deny;
    },

    async afterTool(id, tool, input) {
      if (EVENT !== "after-edit" || !TOOLS.includes(tool)) return undefined;
      return (await call(id, { tool_name: tool, tool_input: input })).context;
    },

    turnEnded(id) {
      if (EVENT === "stop" && !subagents.has(id)) lastStop = call(id);
    },

    close: () => (EVENT === "session-end" ? Promise.all([...sessions].map((id) => call(id))) : lastStop),
  };
});
