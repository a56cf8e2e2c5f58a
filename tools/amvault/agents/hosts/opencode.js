export const Amvault = async ({ client, directory: cwd }) => {
  // Read once for each session, so that the host's prompt cache stays valid.
  const contexts = new Map();
  const answers = new Map();
  const parents = new Map(); // of the sessions of sub-agents
  const interrupted = new Set();
  const compacted = new Set();
  const about = (id) => ({ session_id: parents.get(id) ?? id, cwd, agent_id: parents.has(id) ? id : "" });
  const show = (message) => message && client.tui?.showToast({ body: { message, variant: "info" } }).catch(() => {});
  const start = async (id) => {
    const answer = await call("start", { ...about(id), source: compacted.has(id) ? "compact" : "startup" });
    show(answer.systemMessage);
    return answer;
  };
  return {
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      if (!contexts.has(sessionID)) contexts.set(sessionID, start(sessionID));
      const { additionalContext } = await contexts.get(sessionID);
      if (additionalContext) output.system.push(additionalContext);
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const session = await client.session.get({ path: { id: sessionID } }).catch(() => ({}));
      if (session.data?.parentID) parents.set(sessionID, session.data.parentID);
      interrupted.delete(sessionID);
      const answer = await call("prompt", { ...about(sessionID), prompt: textOf(parts) });
      const text = answer.additionalContext;
      show(answer.systemMessage);
      // Parts are sorted by their ids, so ours extends the last one's.
      const id = `${parts.at(-1)?.id ?? "prt_"}z`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },
    "experimental.text.complete": async ({ sessionID }, output) => {
      answers.set(sessionID, output.text);
    },
    "tool.execute.before": async (input, output) => {
      const { reason, line } = await judge(about(input.sessionID), input.tool, output.args);
      show(line);
      if (reason) throw new Error(reason);
    },
    event: async ({ event }) => {
      const id = event.properties?.sessionID;
      if (event.type === "session.compacted") {
        contexts.delete(id);
        compacted.add(id);
      }
      // Escape ends in the same idle event as a finished turn, after this error.
      if (event.type === "session.error") interrupted.add(id);
      if (event.type !== "session.idle" || !answers.has(id)) return;
      const last_assistant_message = answers.get(id);
      answers.delete(id);
      const status = interrupted.has(id) ? "aborted" : "completed";
      const { reason } = await call("stop", { ...about(id), last_assistant_message, status });
      if (reason) {
        const body = { parts: [{ type: "text", text: reason }] };
        await client.session.promptAsync({ path: { id }, body }).catch(() => {});
      }
    },
  };
};
