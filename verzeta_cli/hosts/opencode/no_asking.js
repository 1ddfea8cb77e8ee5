// For an unattended run. `--auto` says yes to every ask, so what the user has singled out for one is denied.
export const VzNoAsking = async () => ({
  config: async (config) => {
    const owners = [config, ...Object.values(config.agent ?? {})]
    for (const rules of owners.flatMap((owner) => Object.values(owner?.permission ?? {}))) {
      for (const [pattern, action] of Object.entries(rules)) {
        if (action === "ask" && pattern !== "*") rules[pattern] = "deny"
      }
    }
  },
})
