export const Amvault = async ({ client, directory: cwd }) => {
  // Read once for each session, so that the host's prompt cache stays valid.
  const contexts = new Map();
  const answers = new Map();
  return {
    "experimental.chat.system.transform": async ({ sessionID: session_id }, output) => {
      if (!contexts.has(session_id)) contexts.set(session_id, call("start", { session_id, cwd }));
      const { additionalContext } = await contexts.get(session_id);
      if (additionalContext) output.system.push(additionalContext);
    },
    "chat.message": async ({ sessionID: session_id }, output) => {
      await call("prompt", { session_id, cwd, prompt: textOf(output.parts) });
    },
    "experimental.text.complete": async ({ sessionID }, output) => {
      answers.set(sessionID, output.text);
    },
    "tool.execute.before": async (input, output) => {
      const reason = await objection(cwd, input.tool, output.args);
      if (reason) throw new Error(reason);
    },
    event: async ({ event }) => {
      const id = event.properties?.sessionID;
      if (event.type === "session.compacted") contexts.delete(id);
      if (event.type !== "session.idle" || !answers.has(id)) return;
      const last_assistant_message = answers.get(id);
      answers.delete(id);
      const { reason } = await call("stop", { session_id: id, cwd, last_assistant_message });
      if (reason) {
        const body = { parts: [{ type: "text", text: reason }] };
        await client.session.promptAsync({ path: { id }, body }).catch(() => {});
      }
    },
  };
};
