"""Wires pi with one extension, which judges each tool call and sends each command to vz's shell."""

from pathlib import Path

from verzeta_cli.hosts.pi.hook import home
from verzeta_cli.hosts.plugins import PluginSetup
from verzeta_cli.hosts.wiring import Start


class PiSetup(PluginSetup):
    host, tested_version = "pi", "0.73.1"
    after_install = "Restart pi. With --no-extensions it is not guarded, unless `vz run pi` starts it."

    def plugin_file(self) -> Path:
        return Path(home(), "extensions/vz.js")

    def add_to_run(self, start: Start) -> None:
        start.args[:0] = ["--extension", str(self.plugin_for(start))]


SETUP = PiSetup()
