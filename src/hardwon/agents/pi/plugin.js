// Pi's subagents are other Pi processes, which inherit this.
const PARENT = "PI_HARDWON_PARENT"

export default function (pi) {
  const [owner, parent] = (process.env[PARENT] ?? "").split(":")
  const calls = new Map() // begun and not yet reported, with their arguments
  const notes = [] // waiting for a result or a prompt to travel with
  let inputs = [] // what was entered lately, before Pi expanded it
  let brief // a promise, made at the first prompt
  let opening // the prompt that started this run

  async function send(event, ctx, fields) {
    const session = {
      id: ctx.sessionManager.getSessionId(),
      file: ctx.sessionManager.getSessionFile(),
      cwd: ctx.cwd,
      parent: ctx.hasUI || owner === String(process.pid) ? undefined : parent,
    }
    const answer = await ask("pi", { event, session, model: ctx.model?.id, ...fields }, event.type === "tool_call")
    if (answer.notice && ctx.hasUI) ctx.ui.notify(answer.notice, "info")
    return answer
  }

  const on = (name, handler) => pi.on(name, safely(handler))
  const hold = ({ context }) => void (context && notes.push(context))

  // Pi offers the model a server's tools only if they are "direct". An entry in mcp.json overrides this one.
  safely(() => pi.registerMcpServer("hardwon", { command: SERVER[0], args: SERVER.slice(1), exposure: "direct" }))()

  on("input", ({ text, source }) => {
    inputs = [...inputs.slice(-9), { text, source }]
  })

  on("before_agent_start", async (event, ctx) => {
    if (!owner || owner === String(process.pid) || ctx.hasUI)
      process.env[PARENT] = `${process.pid}:${ctx.sessionManager.getSessionId()}`
    const { context } = await (brief ??= send({ type: "session_start" }, ctx))
    opening = event.prompt
    if (opening) hold(await send({ type: event.type, prompt: opening }, ctx, { inputs, headless: !ctx.hasUI }))
    const result = {}
    if (notes.length) result.message = { customType: "hardwon", content: notes.splice(0).join("\n"), display: false }
    const sections = event.systemPromptOptions?.forceSystemPrompt ? undefined : event.systemPromptOptions?.sections
    if (context && sections) sections.hardwon = context
    else if (context) result.systemPrompt = `${event.systemPrompt}\n\n${context}`
    return result
  })

  // A prompt entered during a run joins it without starting one.
  on("message_end", async (event, ctx) => {
    if (event.message.role !== "user") return
    if (opening === undefined) hold(await send(event, ctx, { inputs }))
    opening = undefined
  })

  for (const type of ["session_compact", "session_tree"])
    on(type, async (_, ctx) => {
      await (brief = send({ type }, ctx))
    })

  on("tool_execution_start", (event) => void calls.set(event.toolCallId, event.args))

  on("tool_call", async (event, ctx) => {
    const answer = await send(event, ctx, { asks: ctx.hasUI })
    hold(answer)
    const confirm = safely(() => ctx.ui.confirm("Hardwon", answer.ask.split("\n").slice(1, -1).join("\n")))
    const reason = answer.ask && !(await confirm()) ? `${answer.ask}\nThe user said no.` : answer.deny
    return reason ? { block: true, reason } : undefined
  })

  on("tool_result", async (event, ctx) => {
    calls.delete(event.toolCallId)
    const answer = await send(event, ctx)
    hold(answer)
    // A nested call's result goes to a script, and not to the model.
    if (event.parentToolCallId || (answer.output === undefined && !notes.length)) return undefined
    const content = amended(event.content, answer.output, notes.splice(0))
    return { content, structuredContent: event.structuredContent }
  })

  // The only word of a call that was refused or malformed.
  on("tool_execution_end", async (event, ctx) => {
    const input = calls.get(event.toolCallId)
    if (calls.delete(event.toolCallId)) hold(await send({ ...event, input }, ctx))
  })

  on("agent_end", async ({ type, messages }, ctx) => {
    const replies = messages.filter(({ role }) => role === "assistant")
    const answer = await send({ type, messages: replies }, ctx, { finishes: replies.at(-1)?.stopReason === "stop" })
    const message = { customType: "hardwon", content: answer.send_back, display: true }
    if (answer.send_back) pi.sendMessage(message, { deliverAs: "followUp", triggerTurn: true })
  })

  on("session_shutdown", async (event, ctx) => {
    if (brief) await send(event, ctx)
  })
}
