"""Wires opencode with one plugin, which judges each tool call and makes vz the shell."""

import json
import os
from pathlib import Path

from verzeta_cli.errors import VzError
from verzeta_cli.hosts import json_settings, wiring
from verzeta_cli.hosts.plugins import PluginSetup
from verzeta_cli.hosts.wiring import Start

_INLINE_CONFIG = "OPENCODE_CONFIG_CONTENT"  # merged over the user's and the project's config; plugin lists add up


class OpencodeSetup(PluginSetup):
    host, tested_version = "opencode", "1.19.5"
    after_install = "Restart opencode. With --pure it loads no plugins, and is not guarded."
    unsafe_options = {"--pure": "turns all plugins off"}
    unsafe_variables = {"OPENCODE_PURE": "turns all plugins off"}
    released_code = "dfc4d5eabe0489dd"

    def plugin_file(self) -> Path:
        return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "opencode/plugins/vz.js")

    def add_to_run(self, start: Start) -> None:
        try:
            config = json_settings.parse(start.environment.get(_INLINE_CONFIG))
            config.setdefault("plugin", []).append(self.plugin_for(start).as_uri())
            config["plugin"] += [Path(__file__).with_name("no_asking.js").as_uri()] * _gets_auto(start)
        except (ValueError, AttributeError) as error:
            raise VzError(f"vz cannot add its plugin to {_INLINE_CONFIG}, which must be plain JSON: {error}") from None
        # The plugin sets this too. Here it holds even if the plugin fails to load.
        config["shell"] = str(wiring.shim_path(self.host))
        start.environment[_INLINE_CONFIG] = json.dumps(config)

    def leave_alone(self, start: Start) -> None:
        if _gets_auto(start):
            start.args.insert(len(start.options), "--auto")


def _gets_auto(start: Start) -> bool:
    """Only its screen and `run` know the option. A server that it attaches to may not have the plugin."""
    first = next(iter(start.args), "run")
    is_session = first == "run" or first.startswith("-") or os.path.isdir(first)
    return start.is_unattended and is_session and not start.has("--auto", "--no-auto", "--attach")


SETUP = OpencodeSetup()
