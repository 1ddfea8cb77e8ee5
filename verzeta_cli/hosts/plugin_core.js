// A tool call goes ahead only if `vz hook` clearly passes it.
import { spawn } from "node:child_process"

const WIRING = {}

// `vz run` adds a second copy beside an installed one. Both get the same object for a call.
const judged = (globalThis[Symbol.for("vz.judged")] ??= new WeakSet())
const underWay = (globalThis[Symbol.for("vz.underWay")] ??= new Map())

function runHook([program, ...words], seconds, payload) {
  return new Promise((resolve, reject) => {
    const child = spawn(program, words, { timeout: seconds * 1000, killSignal: "SIGKILL" })
    let stdout = ""
    let stderr = ""
    child.stdout.setEncoding("utf8").on("data", (text) => (stdout += text))
    child.stderr.setEncoding("utf8").on("data", (text) => (stderr += text))
    child.on("error", reject)
    child.on("close", (status, signal) =>
      status === 0 ? resolve(stdout) : reject(new Error(stderr.trim() || `it ended with ${signal ?? status}`)),
    )
    child.stdin.on("error", () => {}) // a hook that ends early is reported by its status
    child.stdin.end(JSON.stringify(payload))
  })
}

function failure(cause) {
  return new Error(`vz could not judge this call, so it was blocked: ${cause}. Ask the user to run: vz doctor`)
}

// Throws unless the call may go ahead. The answer is empty if the other copy has had it.
async function judge(call, id, payload) {
  let answer = {}
  if (!judged.has(call)) {
    answer = await runHook(WIRING.hook, WIRING.deadline, payload)
      .then(JSON.parse)
      .catch((error) => Promise.reject(failure(error.message)))
    if (answer?.decision !== "pass") throw answer?.reason ? new Error(answer.reason) : failure("no answer")
    judged.add(call)
  }
  if (new RegExp(WIRING.changing).test(payload.tool)) underWay.set(id, payload)
  return answer
}

async function tellEnd(id) {
  const payload = underWay.get(id)
  if (underWay.delete(id)) await runHook([...WIRING.hook, "--after"], WIRING.afterDeadline, payload).catch(() => {})
}
