export default function (pi) {
  let tokens
  pi.on("message_end", ({ message }) => {
    if (message.role === "assistant") tokens = message.usage?.totalTokens
  })
  pi.on("tool_call", async ({ toolName: tool, toolCallId, input: args }, { cwd: directory }) => {
    try {
      const { command } = await judge(args, toolCallId, { tool, args, directory, tokens })
      if (command) args.command = command
    } catch (error) {
      return { block: true, reason: error.message }
    }
  })
  pi.on("tool_result", ({ toolCallId }) => tellEnd(toolCallId))
}
