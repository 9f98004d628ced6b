// Cline drops a hook's answer after 3 seconds, and a plugin that is late five times.
const PATIENCE_MS = 2600
const UNCHECKED = "[hardwon]\nHardwon did not answer in time, so no gate has checked this call. Tell the user.\n[/hardwon]"

let session = {}
let brief // a promise, made when Cline first builds its system prompt
const late = [] // what came too late for its own hook
const reported = new Map() // for each agent, the last message of its that has been sent

const send = (event, snapshot, fields) =>
  ask("cline", { event, ...session, subagent: snapshot?.parentAgentId ? snapshot.agentId : "", ...fields })

async function inTime(asking, otherwise = {}) {
  let timer
  const answer = await Promise.race([asking, new Promise((resolve) => (timer = setTimeout(resolve, PATIENCE_MS)))])
  clearTimeout(timer)
  if (!answer) asking.then(({ context }) => context && late.push(context))
  return answer ?? otherwise
}

// Never a `policy`, which would stand in for the user's approval.
function result({ context, deny }) {
  if (deny) return { skip: true, reason: deny }
  const appendContext = [...late.splice(0), context].filter(Boolean).join("\n")
  return appendContext ? { appendContext } : undefined
}

const aboutCall = ({ toolCall, input }) => ({ id: toolCall.toolCallId, tool: toolCall.toolName, input })

export default {
  name: "hardwon",
  manifest: { capabilities: ["hooks", "rules"] },
  setup(api, ctx) {
    session = { session: ctx?.session?.sessionId, cwd: ctx?.cwd ?? ctx?.workspaceInfo?.rootPath }
    brief = undefined
    api.registerRule({ id: "hardwon", content: async () => (await (brief ??= send("systemPrompt"))).context ?? "" })
  },
  hooks: {
    beforeRun: safely(async ({ snapshot }) => {
      const messages = snapshot.messages.slice(-1)
      reported.set(snapshot.agentId, messages[0]?.id)
      return result(await inTime(send("beforeRun", snapshot, { messages })))
    }),
    beforeTool: safely(async (call) =>
      result(await inTime(send("beforeTool", call.snapshot, aboutCall(call)), { context: UNCHECKED })),
    ),
    afterTool: safely(async (call) =>
      result(await inTime(send("afterTool", call.snapshot, { ...aboutCall(call), result: call.result }))),
    ),
    afterRun: safely(async ({ snapshot }) => {
      const start = snapshot.messages.findLastIndex(({ id }) => id === reported.get(snapshot.agentId)) + 1
      const messages = snapshot.messages.slice(start).filter(({ role }) => role !== "tool")
      await inTime(send("afterRun", snapshot, { messages }))
    }),
  },
}
