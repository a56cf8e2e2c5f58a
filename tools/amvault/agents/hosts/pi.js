export default function (pi) {
  let informed = false;
  let interim;
  let last; // the agent's last message
  let source;
  let recalled; // for a prompt that has yet to start its run
  const about = (context) => ({ session_id: context.sessionManager.getSessionId(), cwd: context.cwd });
  const hidden = (content) => ({ customType: "amvault", content, display: false });
  const show = (context, line) => line && context.hasUI && context.ui.notify(line, "info");

  // /tree may lead to a branch that lacks the start context.
  for (const event of ["session_start", "session_compact", "session_tree"]) {
    pi.on(event, () => {
      informed = false;
      interim = undefined;
      source = event === "session_start" ? "startup" : "compact";
    });
  }
  // A compaction in the middle of a task would leave the agent without the rules until the next prompt.
  pi.on("context", async (event, context) => {
    if (informed) return;
    interim ??= call("start", { ...about(context), source });
    const { additionalContext } = await interim;
    if (!additionalContext) return;
    return { messages: [{ role: "custom", ...hidden(additionalContext), timestamp: 0 }, ...event.messages] };
  });
  // Only this event has what the person typed, before a skill is expanded and also during a run.
  pi.on("input", async (event, context) => {
    if (event.source === "extension") return;
    const answer = await call("prompt", { ...about(context), prompt: event.text });
    show(context, answer.systemMessage);
    if (!event.streamingBehavior) recalled = answer.additionalContext;
    else if (answer.additionalContext) pi.sendMessage(hidden(answer.additionalContext), { deliverAs: event.streamingBehavior });
  });
  pi.on("before_agent_start", async (_event, context) => {
    const start = informed ? {} : await call("start", { ...about(context), source });
    informed = true;
    show(context, start.systemMessage);
    const text = [start.additionalContext, recalled].filter(Boolean).join("\n\n");
    recalled = undefined;
    if (text) return { message: hidden(text) };
  });
  pi.on("tool_call", async (event, context) => {
    const { reason, ask, line } = await judge(about(context), event.toolName, event.input);
    show(context, line);
    const allowed = ask && context.hasUI && (await context.ui.confirm("A lesson of yours", reason));
    if (reason && !allowed) return { block: true, reason };
  });
  pi.on("agent_end", (event) => {
    last = event.messages.at(-1);
  });
  pi.on("agent_before_settle", async (event, context) => {
    const ending = { last_assistant_message: textOf(last?.content), status: last?.stopReason };
    const { reason } = await call("stop", { ...about(context), ...ending });
    last = undefined;
    if (reason) return { entries: [...event.entries, { type: "custom_message", ...hidden(reason) }], continue: true };
  });
}
