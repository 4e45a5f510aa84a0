/**
 * What a plugin wants to hear of. Each is told the session's id first, and a text that it returns goes to the model.
 * @typedef {object} Listener
 * @property {(id: string, parent: string) => void} subagent
 * @property {(id: string) => Promise<string | undefined>} request Its text joins the system prompt.
 * @property {(id: string, text: string) => Promise<string | undefined>} prompt
 * @property {(id: string, tool: string, input: unknown) => Promise<string | undefined>} [beforeTool] Its text denies.
 * @property {(id: string, tool: string, input: unknown) => Promise<string | undefined>} afterTool
 * @property {(id: string, text: string) => void} [reply]
 * @property {(id: string, text: string) => void} [interjected] The user refused a tool with these words.
 * @property {(id: string, summary: string) => void} [compacted]
 * @property {(id: string, failed: boolean) => void} turnEnded
 * @property {() => Promise<unknown>} close
 */

/** @typedef {(directory: string, show: (notice: string) => void) => Listener} Listen */

/**
 * One plugin for both versions of OpenCode: 1 calls `server`, as Kilo does, and 2 calls `setup`.
 * @param {string} id
 * @param {Listen} listen
 */
export function plugin(id, listen) {
  return {
    id,
    server: async (/** @type {Host1} */ host) => version1(host, listen),
    setup: (/** @type {Host2} */ host) => version2(host, listen),
  };
}

const REFUSAL = /^(?:Error: )?The user rejected permission to use this specific tool call with the following feedback:(.+)/s;

/**
 * @param {Listener} listener
 * @param {string} id
 * @param {unknown} error Why a tool failed.
 */
function hearRefusal(listener, id, error) {
  const words = REFUSAL.exec(String(error))?.[1];
  if (words) listener.interjected?.(id, words);
}

/** @typedef {{directory: string, client: {tui: {showToast(options: object): Promise<unknown>}}}} Host1 */
/** @typedef {{id: string, type: string, text?: string, synthetic?: boolean}} Part */
/** @typedef {{tool: string, sessionID: string, args?: unknown}} Call */

/**
 * @param {Host1} host
 * @param {Listen} listen
 */
function version1({ directory, client }, listen) {
  const show = async (/** @type {string} */ message) => client.tui.showToast({ body: { message, variant: "info" } });
  const listener = listen(directory, (notice) => void show(notice).catch(() => {}));
  /** @type {Map<string, string[]>} What a compacting session has written, which is its summary and no reply. */
  const summaries = new Map();
  /** @type {Set<string>} The sessions whose turn met an error, or was aborted. */
  const failed = new Set();

  return {
    /** @type {(input: {sessionID?: string}, output: {system: string[]}) => Promise<void>} */
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      // Kilo asks for a title under an id of its own.
      if (!sessionID || sessionID.startsWith("title-")) return;
      const text = await listener.request(sessionID);
      // A new element would be a second system message, which some providers refuse.
      if (text) system.push([...system.splice(-1), text].join("\n\n"));
    },

    /** @type {(input: {sessionID: string}, output: {parts: Part[]}) => Promise<void>} */
    "chat.message": async ({ sessionID }, { parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const last = parts.findLast((part) => part.type === "text");
      if (!last || typed.length === 0) return;
      failed.delete(sessionID);
      const text = await listener.prompt(sessionID, typed.map((part) => part.text).join("\n"));
      if (text) parts.push({ ...last, id: `${last.id}m`, text, synthetic: true });
    },

    /** @type {(input: Call, output: {args: unknown}) => Promise<void>} */
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      const denial = await listener.beforeTool?.(sessionID, tool, args);
      if (denial) throw new Error(denial);
    },

    /** @type {(input: Call, result: {output: string}) => Promise<void>} */
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      const text = await listener.afterTool(sessionID, tool, args);
      if (text) result.output += `\n\n${text}`;
    },

    /** @type {(input: {sessionID: string}) => Promise<void>} */
    "experimental.session.compacting": async ({ sessionID }) => void summaries.set(sessionID, []),

    /** @type {(input: {sessionID: string}, output: {text: string}) => Promise<void>} */
    "experimental.text.complete": async ({ sessionID }, { text }) => {
      const summary = summaries.get(sessionID);
      if (summary) summary.push(text);
      else listener.reply?.(sessionID, text);
    },

    /** @param {{event: {type: string, properties?: {sessionID?: string, info?: {parentID?: string}, part?: {state?: {error?: string}}}}}} input */
    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID;
      if (!id) return;
      if (type === "session.created" && properties.info?.parentID) listener.subagent(id, properties.info.parentID);
      if (type === "message.part.updated") hearRefusal(listener, id, properties.part?.state?.error);
      if (type === "session.error") failed.add(id);
      if (type === "session.compacted") listener.compacted?.(id, (summaries.get(id) ?? []).join("\n\n"));
      if (type === "session.compacted" || type === "session.idle") summaries.delete(id);
      if (type === "session.idle") listener.turnEnded(id, failed.has(id));
    },

    dispose: async () => void (await listener.close()),
  };
}

/** @typedef {{type: string, text?: string}} Content */

/**
 * @typedef {object} Hooks2
 * @property {{system: Content[]}} context
 * @property {{prompt: {text: string}}} prompt
 * @property {{tool: string, input: unknown, result?: {content?: string | Content[]}}} tool
 */

/**
 * @template {keyof Hooks2} Name
 * @typedef {(event: Hooks2[Name] & {sessionID: string}) => Promise<void>} Hook2
 */

/**
 * @typedef {object} Host2
 * @property {{directory: string}} location
 * @property {{subscribe(): AsyncIterable<{type: string, data: {sessionID: string, text?: string, error?: {message?: string}}}>}} event
 * @property {{hook(name: string, hook: Hook2<"tool">): Promise<unknown>}} tool
 * @property {object} session
 * @property {<Name extends keyof Hooks2>(name: Name, hook: Hook2<Name>) => Promise<unknown>} session.hook
 * @property {(input: {sessionID: string}) => Promise<{parentID?: string}>} session.get
 * @property {(input: {sessionID: string, text: string, resume: boolean}) => Promise<unknown>} session.synthetic
 */

/**
 * @param {Host2} host
 * @param {Listen} listen
 */
async function version2({ location, session, tool, event }, listen) {
  // Its plugins run in a service that has no screen.
  const listener = listen(location.directory, () => {});
  /** @type {Set<string>} Hooks come only for this folder's sessions, but events for those of every folder. */
  const here = new Set();
  let isOpen = true;

  /** @param {string} sessionID */
  async function meet(sessionID) {
    if (here.has(sessionID)) return;
    const { parentID } = await session.get({ sessionID });
    if (parentID) listener.subagent(sessionID, parentID);
    here.add(sessionID);
  }

  await session.hook("context", async ({ sessionID, system }) => {
    await meet(sessionID);
    const text = await listener.request(sessionID);
    if (text) system.push({ type: "text", text });
  });

  await session.hook("prompt", async ({ sessionID, prompt }) => {
    await meet(sessionID);
    const text = await listener.prompt(sessionID, prompt.text);
    if (text) await session.synthetic({ sessionID, text, resume: false });
  });

  await tool.hook("execute.before", async (call) => {
    const denial = await listener.beforeTool?.(call.sessionID, call.tool, call.input);
    if (denial) throw new Error(denial);
  });

  await tool.hook("execute.after", async (call) => {
    const text = call.result && (await listener.afterTool(call.sessionID, call.tool, call.input));
    if (!text) return;
    const content = call.result?.content ?? [];
    const parts = typeof content === "string" ? [{ type: "text", text: content }] : content;
    call.result = { ...call.result, content: [...parts, { type: "text", text }] };
  });

  async function follow() {
    for await (const { type, data } of event.subscribe()) {
      if (!isOpen) return;
      const id = data?.sessionID;
      if (!here.has(id)) continue;
      if (type === "session.moved") here.delete(id);
      if (type === "session.text.ended") listener.reply?.(id, data.text ?? "");
      if (type === "session.tool.failed") hearRefusal(listener, id, data.error?.message);
      if (type === "session.compaction.ended") listener.compacted?.(id, data.text ?? "");
      if (type === "session.execution.succeeded") listener.turnEnded(id, false);
      if (type === "session.execution.failed" || type === "session.execution.interrupted") listener.turnEnded(id, true);
    }
  }
  // The stream breaks off when the service ends.
  follow().catch(() => {});

  return async () => {
    isOpen = false;
    await listener.close();
  };
}
