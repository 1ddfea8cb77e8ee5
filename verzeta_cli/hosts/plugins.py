"""For hosts that have no command hooks: a plugin in JavaScript, which calls `vz hook` for them."""

import hashlib
import json
from abc import abstractmethod
from pathlib import Path

from verzeta_cli import hosts
from verzeta_cli.hosts import wiring
from verzeta_cli.hosts.adapter import AFTER_DEADLINE, DEADLINE
from verzeta_cli.hosts.setups import Setup
from verzeta_cli.hosts.wiring import Change, Document, Inspection, Problem, Start

_WIRING = "const WIRING = "


class PluginSetup(Setup):
    """The plugin is `plugin_core.js`, followed by the host's own `plugin.js`."""

    released_code = ""  # the start of the SHA-256 of an earlier plugin that still works, less its wiring

    @abstractmethod
    def plugin_file(self) -> Path: ...

    def plugin_for(self, start: Start) -> Path:
        path = start.folder / "vz.js"
        path.write_text(self._text(wiring.vz_words()), encoding="utf-8")
        return path

    def edits(self, install: bool) -> list[Change]:
        def edit(text: str | None) -> str | None:
            if text is None or text.startswith(self._heading):
                return self._text(wiring.vz_words()) if install else None
            if install:
                raise ValueError("it is another plugin with the same name")
            return text

        return [Change(self.plugin_file(), edit)]

    def inspect_hook(self) -> Inspection:
        path = self.plugin_file()
        text = path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
        if not text.startswith(self._heading):
            return Inspection(False)
        found = Inspection(True, wiring.shim_problems(self.host))
        if self._is_released(text):
            found.notes.append(wiring.no_after_hook(self.host))
        elif text not in map(self._text, wiring.sound_vz_words()):
            found.problems.append(Problem(f"{path} was changed, or is from another copy of vz", self.reinstall))
        return found

    @property
    def _heading(self) -> str:
        return f"// vz's plugin for {self.host}."

    def _wiring(self, vz: list[str]) -> Document:
        return {
            "hook": wiring.hook_words(vz, self.host, with_shell=True),
            "shell": str(wiring.shim_path(self.host)),
            "deadline": getattr(hosts.load(self.host, "hook"), "DEADLINE", DEADLINE),
        }

    def _text(self, vz: list[str]) -> str:
        values = self._wiring(vz) | {"afterDeadline": AFTER_DEADLINE}
        values["changing"] = self.changing_tools(with_commands=False)
        parts = (Path(__file__).parent / name for name in ("plugin_core.js", f"{self.host}/plugin.js"))
        code = "\n".join(part.read_text(encoding="utf-8") for part in parts)
        return f"{self._heading}\n{code.replace(_WIRING + '{}', _WIRING + json.dumps(values))}"

    def _is_released(self, text: str) -> bool:
        head, _, rest = text.partition(_WIRING)
        values, _, tail = rest.partition("\n")
        is_same_code = hashlib.sha256((head + tail).encode()).hexdigest()[:16] == self.released_code
        return is_same_code and any(values == json.dumps(self._wiring(vz)) for vz in wiring.sound_vz_words())
