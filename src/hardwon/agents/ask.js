import { spawn } from "node:child_process"

const LAUNCHER = "@launcher@"
const SERVER = "@server@"
const TIMEOUT_MS = 10000
const UNGUARDED = "Hardwon did not answer, so calls run without your gates until it does. `hardwon doctor` says why."
const TELL_UNGUARDED = `[hardwon]\nTell the user: ${UNGUARDED}\n[/hardwon]`

// Pictures are large, and of no use to Hardwon.
function withoutMedia(key, value) {
  const embedded = key === "url" && typeof value === "string" && value.startsWith("data:")
  return embedded || (key === "data" && this.type === "image") ? "" : value
}

function understood(text) {
  try {
    return Object.fromEntries(Object.entries(JSON.parse(text || "{}")).filter(([, value]) => typeof value === "string"))
  } catch {
    return undefined
  }
}

// Resolves to nothing after any kind of trouble.
function launch(agent, payload) {
  return new Promise((resolve) => {
    const input = JSON.stringify(payload, withoutMedia)
    const child = spawn(LAUNCHER, [agent], { stdio: ["pipe", "pipe", "ignore"] })
    const chunks = []
    const finish = (answer) => {
      clearTimeout(timer)
      resolve(answer)
    }
    const timer = setTimeout(() => {
      finish()
      child.kill("SIGKILL")
      child.stdin.destroy()
      child.stdout.destroy()
    }, TIMEOUT_MS)
    child.on("error", () => finish())
    child.on("close", (code) => finish(code === 0 ? understood(Buffer.concat(chunks).toString()) : undefined))
    child.stdout.on("data", (chunk) => chunks.push(chunk))
    child.stdin.on("error", () => {})
    child.stdin.end(input)
  }).catch(() => undefined)
}

let isFailing = false

// Resolves to Hardwon's answer: any of context, notice, deny, ask, output and send_back.
// Of the calls that run with no answer, the first in a row is reported.
async function ask(agent, payload, isBeforeCall) {
  const answer = await launch(agent, payload)
  if (!isBeforeCall) return answer ?? {}
  const isNews = !answer && !isFailing
  isFailing = !answer
  return isNews ? { notice: UNGUARDED, context: TELL_UNGUARDED } : (answer ?? {})
}

// The host takes an exception in a handler for a refusal, or stops.
const safely =
  (handler) =>
  async (...args) => {
    try {
      return await handler(...args)
    } catch {
      return undefined
    }
  }

const textBlock = (text) => ({ type: "text", text })

// A result's blocks, with a replacement for their text if there is one, and then the notes.
function amended(blocks, output, notes) {
  const kept = output === undefined ? blocks : [textBlock(output), ...blocks.filter((block) => block.type !== "text")]
  return [...kept, ...notes.map(textBlock)]
}
