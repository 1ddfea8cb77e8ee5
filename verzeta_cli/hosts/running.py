"""One guarded run of an agent, with no lasting change to its settings."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from verzeta_cli import hosts
from verzeta_cli.calls import Caller
from verzeta_cli.errors import VzError
from verzeta_cli.gate import runs
from verzeta_cli.hosts.setups import setup_of
from verzeta_cli.hosts.wiring import Start, make_shim
from verzeta_cli.policy.context import Context
from verzeta_cli.policy.verdict import UNATTENDED
from verzeta_cli.runner import job_control, jobs_file
from verzeta_cli.state.private_files import make_private_folder
from verzeta_cli.state.runs import leave_alone, run_folder
from verzeta_cli.text.terminal import visible

ANY_PROGRAM = "other"
NOT_FOUND = 127


class AgentRun:
    def __init__(self, program: str, args: list[str], caller: Caller, context: Context) -> None:
        self.id = os.urandom(8).hex()
        self.host = os.path.basename(program) if os.path.basename(program) in hosts.HOSTS else ANY_PROGRAM
        pinned = {"VZ_RUN": self.id, "VZ_AGENT": caller.agent or os.path.basename(program)}
        pinned["VZ_PROJECT"] = caller.project or "/"
        if caller.environment.get("VZ_HOME"):  # a relative one would name other settings after each `cd`
            pinned["VZ_HOME"] = caller.vz_folders[0]
        self.start = Start(program, list(args), {**caller.environment, **pinned}, Path(run_folder(self.id)))
        self.start.is_unattended = context.settings.trust == UNATTENDED
        self.start.has_sandbox = context.settings.sandbox
        self.had_calls = False
        self._caller = caller.replace(run=self.id, agent=pinned["VZ_AGENT"], project=pinned["VZ_PROJECT"])
        self._context = context

    def to_its_end(self, warn: Callable[[str], None]) -> int:
        """The agent's exit status."""
        from verzeta_cli.runner.posix.foreground import wait_for

        folder = self.start.folder
        arrived = folder.with_suffix(".arrived")
        make_private_folder(str(folder.parent.parent))
        make_private_folder(str(folder))
        try:
            if self.start.is_unattended:
                leave_alone(self.id, self._context.project, self.start.has_sandbox)
            argv = self._argv()
            for warning in self.start.warnings:
                warn(warning)
            self.record = runs.begin(self._caller.replace(environment=self.start.environment))
            return wait_for(argv, self.start.environment)
        finally:
            self.had_calls = arrived.exists()
            arrived.unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)

    def stop_jobs(self) -> list[jobs_file.Job]:
        jobs = [job for job in jobs_file.running_jobs() if job.run == self.id]
        job_control.stop(jobs)
        return jobs

    def _argv(self) -> list[str]:
        from verzeta_cli.runner.posix.bash import find_bash

        start = self.start
        program = installed(start.program)
        if self.host == ANY_PROGRAM:
            shim = make_shim(ANY_PROGRAM)
            start.environment |= {"SHELL": str(shim), "PATH": f"{shim.parent}:{os.environ.get('PATH', os.defpath)}"}
        else:
            setup_of(self.host).wire(start)
        # A launcher written in bash is the user's program, and must not find vz as its `bash`.
        with open(program, "rb") as file:
            is_bash_script = file.readline(80).split() == [b"#!/usr/bin/env", b"bash"]
        return [*([find_bash(os.environ.get("PATH", ""))] if is_bash_script else []), program, *start.args]


def installed(program: str) -> str:
    path = shutil.which(program)
    if path is None:
        raise VzError(f"{visible(program)} is not installed, or not on PATH.", NOT_FOUND)
    return path
