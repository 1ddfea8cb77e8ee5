"""Wires Droid: hooks in its settings, and for a run also a takeover of its bash."""

import json
from pathlib import Path

from verzeta_cli.hosts import json_settings, wiring
from verzeta_cli.hosts.droid.hook import NO_ASKING, RUN_SETTINGS, home
from verzeta_cli.hosts.setups import NO_HOOKS, HookSetup, in_project
from verzeta_cli.hosts.wiring import Start

# Only commands get an empty SUDO_ASKPASS. A background one is first wrapped in `exec nohup bash -c`, once.
_IS_COMMAND = """[ -z "${SUDO_ASKPASS-unset}" ] && {
  [[ $0 != bash || -n ${VZ_UNWRAPPED-} || $BASH_EXECUTION_STRING != "exec nohup bash -c '"* ]] ||
    ! export VZ_UNWRAPPED=1
}"""


class DroidSetup(HookSetup):
    host, tested_version = "droid", "0.215.0"
    after_install = (
        "Restart Droid. Its commands pass vz's shell, with the time limit, only while the sandbox or write protection "
        "is on. Droid then takes each as a high risk. `vz run droid` has neither drawback."
    )
    unsafe_settings = dict.fromkeys(("hooksDisabled", "hooks.hooksDisabled", "allowManagedHooksOnly"), NO_HOOKS)
    unsafe_settings["sandbox.enabled"] = "confines vz itself (`vz sandbox on` takes its place)"
    folder_option, takes_comments = "--cwd", True

    def hook_files(self) -> dict[Path, str]:
        hooks = Path(home(), "hooks.json")
        return {
            hooks if hooks.exists() else Path(home(), "hooks/hooks.json"): "",
            Path(home(), "settings.json"): "hooks",
        }

    def settings_files(self, folder: Path) -> list[Path]:
        names = ("settings.json", "settings.local.json", "hooks.json", "hooks/hooks.json")
        own = [Path(home(), name) for name in (*names, "org-managed-settings.json")]
        return own + in_project(folder, *(f".factory/{name}" for name in names))

    def add_to_run(self, start: Start) -> None:
        given = start.take_option("--settings") or start.environment.get(RUN_SETTINGS)
        settings = json_settings.parse(Path(given).read_text(encoding="utf-8") if given else None)
        self.refuse(list(self.conflicts_in(settings, given or "")))
        json_settings.add_hooks(settings, self.entries_for_run())
        start.environment[RUN_SETTINGS] = str(path := start.folder / "settings.json")
        path.write_text(json.dumps(settings))
        for name in ("SUDO_ASKPASS", "VZ_UNWRAPPED"):
            start.environment.pop(name, None)
        wiring.take_over_bash(start, self.host, _IS_COMMAND)

    def leave_alone(self, start: Start) -> None:
        """At any level it asks about the commands on a list, and a headless run then ends. So the hook answers."""
        if start.has("--auto", "--skip-permissions-unsafe", "--use-spec"):
            return
        settings = json_settings.read(Path(start.environment[RUN_SETTINGS]))
        own = [json_settings.read(path, with_comments=True) for path in self.settings_files(self.folder_of(start))]
        lists = (each.get(kind, []) for each in (*own, settings) for kind in ("commandBlocklist", "commandDenylist"))
        settings["commandBlocklist"] = list(dict.fromkeys(command for each in lists for command in each))
        start.environment[RUN_SETTINGS] = str(path := start.folder / NO_ASKING)
        path.write_text(json.dumps(settings))
        start.args.insert(start.args[:1] == ["exec"], "--auto=high")


SETUP = DroidSetup()
