import { existsSync } from "node:fs"

const idOf = ({ sessionID, callID }) => sessionID + callID

export const VzGuard = async ({ directory }) => {
  let config = {}
  return {
    config: async (loaded) => {
      config = loaded
      config.shell = WIRING.shell
    },
    "tool.execute.before": async (input, call) => {
      const { tool } = input
      // opencode falls back to plain bash in silence.
      if (tool === "bash" && !(config.shell === WIRING.shell && existsSync(WIRING.shell))) {
        throw failure("opencode's shell is not vz")
      }
      await judge(call, idOf(input), { tool, args: call.args, directory, servers: Object.keys(config.mcp ?? {}) })
    },
    "tool.execute.after": (input) => tellEnd(idOf(input)),
    // Only this tells of a tool that has failed.
    event: async ({ event }) => {
      if (event.properties?.part?.state?.status === "error") await tellEnd(idOf(event.properties.part))
    },
  }
}
