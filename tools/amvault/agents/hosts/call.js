// Made by `amvault connect`, which overwrites it. `amvault disconnect` removes it.
import { execFile } from "node:child_process";

const COMMANDS = __COMMANDS__;
const JUDGED_TOOLS = /__TOOLS__/;
const GONE = __GONE__;

// A failure blocks nothing, so that other work goes on. The person reads of it on start.
function call(event, payload) {
  return new Promise((resolve) => {
    const [program, ...words] = COMMANDS[event];
    const child = execFile(program, words, { timeout: 20000 }, (error, output) => {
      try {
        const answer = JSON.parse(output);
        resolve({ ...answer, ...answer.hookSpecificOutput });
      } catch {
        const isGone = error && event === "start";
        resolve(isGone ? { systemMessage: GONE, additionalContext: `Tell the human: ${GONE}` } : {});
      }
    });
    child.stdin?.on("error", () => {});
    child.stdin?.end(JSON.stringify(payload));
  }).catch(() => ({}));
}

async function judge(session, tool_name, tool_input) {
  const answer = JUDGED_TOOLS.test(tool_name) ? await call("tool", { ...session, tool_name, tool_input }) : {};
  return { reason: answer.permissionDecisionReason, ask: answer.permissionDecision === "ask", line: answer.systemMessage };
}

function textOf(parts) {
  const texts = (Array.isArray(parts) ? parts : []).filter((part) => part.type === "text" && !part.synthetic);
  return texts.map((part) => part.text).join("\n");
}
