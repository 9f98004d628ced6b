// Outputs are swapped for references a batch at a time, since each change to the past spoils the provider's cache.
const FRESH_CALLS = 20
const BATCH = 10

function agedParts(messages) {
  const calls = messages.flatMap(({ parts }) => parts).filter((part) => part.type === "tool")
  const old = calls.slice(0, Math.max(0, Math.floor((calls.length - FRESH_CALLS) / BATCH) * BATCH))
  return old.filter(({ state }) => state.status === "completed" && state.metadata?.hardwon && !state.time?.compacted)
}

export const Hardwon = async ({ client, directory }) => {
  const sessions = new Map() // only those that have had a prompt, so that a fork's copied messages are not news
  const commands = new Map()
  const unfinished = new Set() // OpenCode does not wait for event handlers, but it does for dispose

  async function send(session, hook, fields) {
    const payload = { hook, session: session.info, model: session.message?.modelID, ...fields }
    const asking = ask("opencode", payload, hook === "tool.execute.before")
    unfinished.add(asking)
    const answer = await asking
    unfinished.delete(asking)
    if (answer.notice) safely(() => client.tui.showToast({ body: { message: answer.notice, variant: "info" } }))()
    return answer
  }

  async function open(id) {
    if (!sessions.has(id)) {
      const found = await safely(() => client.session.get({ path: { id } }))()
      const session = { info: found?.data ?? { id, directory }, notes: [], replies: new Map(), aged: new Set() }
      sessions.set(id, session)
      session.brief = send(session, "session.opened")
    }
    await sessions.get(id).brief
    return sessions.get(id)
  }

  async function endTurn(session, hook) {
    const replies = [...session.replies.values()]
    session.replies.clear()
    const { finish, error, agent, providerID, modelID } = session.message ?? {}
    const finishes = hook === "session.idle" && finish === "stop" && !error
    const answer = await send(session, hook, { replies, finishes })
    if (!answer.send_back) return
    const body = { agent, model: { providerID, modelID }, parts: [{ ...textBlock(answer.send_back), synthetic: true }] }
    await safely(() => client.session.prompt({ path: { id: session.info.id }, body }))()
  }

  const beforeTool = safely(async (input, output) => {
    const session = await open(input.sessionID)
    const answer = await send(session, "tool.execute.before", { input, output })
    if (answer.context) session.notes.push(answer.context) // it can only travel with a result
    return answer.deny
  })

  return {
    config: safely((config) => {
      config.mcp ??= {}
      config.mcp.hardwon ??= { type: "local", command: SERVER, timeout: 30000 }
    }),

    "command.execute.before": safely((input) => void commands.set(input.sessionID, input.command)),

    "chat.message": safely(async (input, output) => {
      const command = commands.get(input.sessionID)
      commands.delete(input.sessionID)
      const { context } = await send(await open(input.sessionID), "chat.message", { command, output })
      if (context) {
        const id = output.parts.at(-1).id + "h" // parts are ordered by id
        const ids = { id, sessionID: input.sessionID, messageID: output.message.id }
        output.parts.push({ ...ids, ...textBlock(context), synthetic: true })
      }
    }),

    // The brief joins the last system message, since some models accept only one.
    "experimental.chat.system.transform": safely(async (input, output) => {
      const brief = await sessions.get(input.sessionID)?.brief
      if (brief?.context) output.system.push([output.system.pop(), brief.context].filter(Boolean).join("\n\n"))
    }),

    // This changes the request only. The stored session keeps what the model first saw.
    "experimental.chat.messages.transform": safely(async (_, { messages }) => {
      const session = sessions.get(messages[0]?.info.sessionID)
      if (!session) return
      const aged = []
      for (const part of agedParts(messages)) {
        const reference = part.state.metadata.hardwon
        if (!session.aged.has(reference)) aged.push({ reference, size: Buffer.byteLength(part.state.output) })
        session.aged.add(reference)
        part.state = { ...part.state, output: reference }
      }
      if (aged.length) send(session, "experimental.chat.messages.transform", { aged })
    }),

    "tool.execute.before": async (input, output) => {
      const reason = await beforeTool(input, output)
      if (reason) throw new Error(reason)
    },

    "tool.execute.after": safely(async (input, output) => {
      const session = await open(input.sessionID)
      const answer = await send(session, "tool.execute.after", { input, output })
      if (answer.reference && output.metadata) output.metadata.hardwon = answer.reference
      const notes = [...session.notes.splice(0), answer.context].filter(Boolean)
      if (answer.output === undefined && !notes.length) return
      if (Array.isArray(output.content)) output.content = amended(output.content, answer.output, notes) // from MCP
      else output.output = [answer.output ?? output.output, ...notes].join("\n\n")
    }),

    event: safely(({ event: { type, properties } }) => {
      const { info, part } = properties
      const session = sessions.get(properties.sessionID ?? part?.sessionID ?? info?.sessionID ?? info?.id)
      if (!session) return
      if (type === "session.updated") session.info = info
      else if (type === "session.compacted") session.brief = send(session, type)
      else if (type === "session.idle") session.ending = endTurn(session, type)
      else if (type === "message.updated" && info.role === "assistant") session.message = info
      else if (type === "message.part.updated" && part.state?.status === "error") send(session, type, { part })
      else if (type === "message.part.updated" && part.type === "text" && part.messageID === session.message?.id)
        session.replies.set(part.id, { message: session.message, part })
    }),

    dispose: safely(async () => {
      await Promise.all([...sessions.values()].map((session) => session.ending))
      await Promise.all(unfinished)
      await Promise.all([...sessions.values()].map((session) => endTurn(session, "dispose")))
    }),
  }
}
