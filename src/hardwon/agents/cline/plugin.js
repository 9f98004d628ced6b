// Cline drops a hook's answer after 3 seconds, and a plugin that is late five times.
const PATIENCE_MS = 2600
const HELD = "[hardwon]\nNot run: Hardwon is still checking this call. Make the same call again.\n[/hardwon]"

let session = {}
let brief // a promise, made when Cline first builds its system prompt
const late = [] // what came too late for its own hook
const held = new Map() // for each call that was late, its answer
const reported = new Map() // for each agent, the last message of its that has been sent

function send(event, snapshot, fields) {
  const subagent = snapshot?.parentAgentId ? snapshot.agentId : ""
  return ask("cline", { event, ...session, subagent, ...fields }, event === "beforeTool")
}

async function orNothing(asking) {
  let timer
  const answer = await Promise.race([asking, new Promise((resolve) => (timer = setTimeout(resolve, PATIENCE_MS)))])
  clearTimeout(timer)
  return answer
}

async function inTime(asking, otherwise = {}) {
  const answer = await orNothing(asking)
  if (!answer) asking.then(({ context }) => context && late.push(context))
  return answer ?? otherwise
}

// A late call is held once, and its second try waits for the same answer. So only a hang lets one run unchecked.
async function verdict(call) {
  const key = JSON.stringify([call.snapshot?.agentId, call.toolCall.toolName, call.input])
  const earlier = held.get(key)
  held.delete(key)
  if (earlier) return inTime(earlier, { context: TELL_UNGUARDED })
  const asking = send("beforeTool", call.snapshot, aboutCall(call))
  const answer = await orNothing(asking)
  if (!answer) held.set(key, asking)
  return answer ?? { deny: HELD }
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
      held.clear() // the user may have changed the gates
      reported.set(snapshot.agentId, messages[0]?.id)
      return result(await inTime(send("beforeRun", snapshot, { messages })))
    }),
    beforeTool: safely(async (call) => result(await verdict(call))),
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
