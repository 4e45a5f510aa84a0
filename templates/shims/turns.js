// Forwards the start and the end of Amp's turns to `mnemo hook`. `mnemo setup` writes this file.
import { run } from "./run.js";

const COMMAND = ["{command}"];
const FLAGS = ["{flags}"];
const EVENTS = ["{events}"];
const [TIMEOUT] = ["{timeout}"];

/** @typedef {{role: string, content: {type: string, text?: string}[]}} Message */
/** @typedef {{thread: {id: string}, message: string, status: string, messages: Message[]}} Turn */

/**
 * @typedef {object} Amp
 * @property {(name: string, handler: (turn: Turn) => unknown) => void} on
 * @property {{workspaceRoot: object | null}} system
 * @property {{filePathFromURI(uri: object): string}} helpers
 */

/**
 * @param {Amp} amp
 * @param {string} event
 * @param {Turn} turn
 * @returns {Promise<{context?: string}>}
 */
async function call({ system, helpers }, event, { thread, message }, fields = {}) {
  if (!EVENTS.includes(event)) return {};
  return run([...COMMAND, event, ...FLAGS], Number(TIMEOUT), () => {
    const cwd = system.workspaceRoot ? helpers.filePathFromURI(system.workspaceRoot) : undefined;
    return { session_id: thread.id, cwd, prompt: message, ...fields };
  });
}

/** @param {Amp} amp */
export default function mnemo(amp) {
  amp.on("agent.start", async (turn) => {
    const { context } = await call(amp, "prompt", turn);
    return context ? { message: { content: context, display: false } } : {};
  });

  amp.on("agent.end", async (turn) => {
    const parts = turn.messages.flatMap((message) => (message.role === "assistant" ? message.content : []));
    const reply = parts.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n\n");
    await call(amp, "stop", turn, { failed: turn.status !== "done", last_assistant_message: reply });
  });
}
