// Forwards one of Pi's events to a hook of yours, through `mnemo run`. `mnemo setup` writes this file.
import { asMeant } from "./pi.js";
import { run } from "./run.js";

const COMMAND = ["{command}"];
const [EVENT] = ["{events}"];
const TOOLS = ["{tools}"];
const [TIMEOUT] = ["{timeout}"];

/**
 * @typedef {object} Context
 * @property {string} cwd
 * @property {{getSessionId(): string}} sessionManager
 * @property {boolean} hasUI
 * @property {{notify(message: string, type: string): void}} ui
 */

/** @param {Context} ctx */
async function call(ctx, fields = {}) {
  const payload = () => ({ session_id: ctx.sessionManager.getSessionId(), cwd: ctx.cwd, ...fields });
  const reply = await run(COMMAND, Number(TIMEOUT), payload);
  if (reply.notice && ctx.hasUI) ctx.ui.notify(reply.notice, "warning");
  return reply;
}

/**
 * @typedef {object} Events
 * @property {unknown} session_start
 * @property {{prompt: string}} before_agent_start
 * @property {{toolName: string, input: unknown}} tool_call
 * @property {{toolName: string, input: unknown, content: object[], isError: boolean}} tool_result
 * @property {unknown} agent_settled
 * @property {unknown} session_stop
 * @property {unknown} session_shutdown
 */

/** @param {{on<E extends keyof Events>(name: E, handler: (event: Events[E], ctx: Context) => unknown): void}} pi */
export default function addon(pi) {
  /** @type {string | undefined} Waits for the first prompt. */
  let opening;

  pi.on("session_start", async (_, ctx) => {
    if (EVENT === "session-start") opening = (await call(ctx)).context;
  });

  pi.on("before_agent_start", async ({ prompt }, ctx) => {
    const content = EVENT === "prompt" ? (await call(ctx, { prompt })).context : opening;
    opening = undefined;
    return content ? { message: { customType: "mnemo", content, display: false } } : undefined;
  });

  pi.on("tool_call", async ({ toolName, input }, ctx) => {
    if (!EVENT.startsWith("before-") || !TOOLS.includes(toolName)) return undefined;
    const { deny } = await call(ctx, { tool_name: toolName, tool_input: asMeant(input) });
    return deny ? { block: true, reason: deny } : undefined;
  });

  pi.on("tool_result", async ({ toolName, input, content, isError }, ctx) => {
    if (EVENT !== "after-edit" || isError || !TOOLS.includes(toolName)) return undefined;
    const { context } = await call(ctx, { tool_name: toolName, tool_input: asMeant(input) });
    return context ? { content: [...content, { type: "text", text: context }] } : undefined;
  });

  pi.on("session_shutdown", async (_, ctx) => {
    if (EVENT === "session-end") await call(ctx);
  });

  // The end of a turn, in Pi and in oh-my-pi.
  for (const name of /** @type {const} */ (["agent_settled", "session_stop"])) {
    pi.on(name, async (_, ctx) => {
      if (EVENT === "stop") await call(ctx);
    });
  }
}
