"""The keeper: bash's parent, which owns the deadline and outlives the front if it has to.

It leads a session of its own with no controlling terminal. So a prompt on /dev/tty fails at once, Ctrl-C reaches
the command only through the front, and a signal to the caller's process group cannot take both vz processes.
"""

import os
import select
import time

from verzeta_cli.errors import VZ_FAILED
from verzeta_cli.runner.posix.bash import become_bash, spawn_bash
from verzeta_cli.runner.posix.relay import CHUNK, close_all_but
from verzeta_cli.runner.posix.tree import ProcessTree
from verzeta_cli.state.locations import config_folder
from verzeta_cli.system.c_modules import signal
from verzeta_cli.system.interrupts import SIGNALLED
from verzeta_cli.system.posix import kernel, mark, tell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from verzeta_cli.runner import RunPlan
    from verzeta_cli.runner.posix.relay import OutputStream
    from verzeta_cli.runner.posix.service import Service
    from verzeta_cli.sandbox.sentry import Sentry

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
TERM_GRACE = 2.0  # seconds between TERM and KILL
LINGER = 0.1  # seconds that the front stays for what bash left running
LONGEST_WAIT = 1.0  # where orphans cannot be adopted, their end sends no SIGCHLD
SERVICE_DELAY = 0.01  # no nested vz starts sooner, so a quick command never pays for the socket
SERVICE_VARIABLE = "VZ_KEEPER"  # the keeper's pid, a dash and a random part: the name of its socket

# The front's orders are one byte each: a signal to forward, or this.
CLOSE_STREAM = 210  # plus 1 or 2: that descriptor's reader has gone

# The keeper's one report: a byte for one of these, a byte for bash's exit status, then any words for the caller.
ENDED, KILLED, LEFT_RUNNING, TIMED_OUT, STARVED = range(5)  # STARVED: timed out while it waited on stdin
REPORT_SIZE = 4096


class Keeper:
    __slots__ = (
        "program", "plan", "streams", "orders", "on_abandoned", "log", "wakeups", "tree", "tag", "service",
        "service_due", "bash", "leader", "status", "was_signalled", "is_interrupted", "recount_at",
    )  # fmt: skip

    def __init__(self, program: str, plan: "RunPlan", streams: "list[OutputStream]") -> None:
        os.setsid()
        self.program = program  # the real bash
        self.plan = plan
        self.streams = streams
        self.orders: int | None = None  # None once there is no front
        self.on_abandoned: Callable[[int], None] | None = None  # None once the front has been told the end
        self.log: Callable[[bytes], None] | None = None  # set once this is a job
        self.wakeups = -1  # a pipe that carries the number of each signal received
        self.tree = ProcessTree(os.getpid())
        self.tag = kernel.tag_descendants()
        self.service: Service | None = None
        self.service_due: float | None = None
        self.bash = 0
        self.leader = 0  # the process whose end gives the status: bash, or later what it left running
        self.status: int | None = None
        self.was_signalled = False  # a signal ended the leader
        self.is_interrupted = False  # a stop signal has been forwarded or received
        self.recount_at = 0.0

    def run(self, deadline: float, orders: int, reports: int, on_abandoned: "Callable[[int], None]") -> None:
        """Start bash for a front, and return when nothing of the command is left."""
        self.orders, self.on_abandoned = orders, on_abandoned
        try:
            stdin = os.fstat(0)
            self.start([orders, reports])
            self._keep(deadline, reports, stdin)
        except BaseException:
            self.kill()
            raise
        finally:
            self.dismiss_helpers()

    def start(self, kept: list[int]) -> None:
        """Start bash, and close every inherited descriptor but `kept`."""
        kernel.adopt_orphans()
        own_mark = mark("keeper", os.path.realpath(config_folder()))
        if self.plan.answer:
            self.plan.environment[SERVICE_VARIABLE] = f"{os.getpid()}-{os.urandom(8).hex()}"
            self.service_due = time.monotonic() + SERVICE_DELAY
        if self.plan.sentry:
            kept = [*kept, *self.plan.sentry.take_post(self.plan.environment[SERVICE_VARIABLE], leave_keeper)]
        tripwire = os.pipe()
        self.bash = self.leader = _start_bash(self.program, self.plan, self.streams, tripwire)
        close_all_but([own_mark, *tripwire, *kept, *(stream.source for stream in self.streams)])
        self.wakeups, alarm = os.pipe()
        os.set_blocking(alarm, False)
        signal.set_wakeup_fd(alarm, warn_on_full_buffer=False)
        for number in (signal.SIGCHLD, *STOP_SIGNALS):
            signal.signal(number, lambda number, frame: None)
        signal.pthread_sigmask(signal.SIG_SETMASK, ())

    def _keep(self, deadline: float, reports: int, stdin: os.stat_result) -> None:
        unpaused = deadline
        while self.status is None and (
            self.wait(deadline)
            or (not self.is_interrupted and time.monotonic() < (deadline := unpaused + self.plan.grace()))
        ):
            self._reap()
        outcome = KILLED if self.was_signalled else ENDED
        if self.status is None and time.monotonic() >= deadline:
            outcome = STARVED if self.tree.is_reading(stdin) else TIMED_OUT
        # What a killed bash was waiting for was never meant to go on, and as a job it would have no time limit.
        was_killed = self.was_signalled and (self.status or 0) - SIGNALLED in (signal.SIGKILL, *STOP_SIGNALS)
        has_finished = self.status is not None and not was_killed
        if has_finished and self.outlasts(time.monotonic() + LINGER) and not self.is_interrupted:
            from verzeta_cli.runner.posix.job_keeper import keep_leftovers

            keep_leftovers(self, reports)
        else:
            self.stop()
            self.report(reports, outcome)

    def outlasts(self, until: float) -> bool:
        """Wait for the last process to end. Is any still running at `until`, or when the keeper is told to stop?"""
        while self.has_processes():
            if not self.wait(until):
                return True
        return False

    def has_processes(self) -> bool:
        while self._reap():
            if (self.status is None and self.leader == self.bash) or time.monotonic() < self.recount_at:
                return True
            # A child may be another job's keeper, so look closer.
            self.recount_at = time.monotonic() + kernel.RECOUNT
            if self.tree.members():
                return True
            # A listing can miss a process that forks and exits, but then a child of ours has ended meanwhile.
            self._reap()
            if self.recount_at:
                self.recount_at = 0.0
                break
        return False

    def stop(self, grace: float = TERM_GRACE) -> None:
        if not self.has_processes():
            return
        self.tree.signal(signal.SIGTERM)
        self.tree.signal(signal.SIGCONT)  # a stopped process acts on TERM only once it runs
        self.outlasts(time.monotonic() + grace)
        self.kill()

    def kill(self) -> None:
        self.tree.kill()
        self._reap()

    def wait(self, until: float) -> bool:
        """Handle the next event. False once `until` has passed, or when the keeper itself is told to stop."""
        remaining = until - time.monotonic()
        if remaining <= 0:
            return False
        logged = {stream.source: stream for stream in self.streams if stream.is_open and self.orders is None}
        watched = [self.wakeups, *logged] if self.orders is None else [self.wakeups, self.orders]
        self._open_service_when_due()
        if self.service:
            watched.append(self.service.descriptor)
        if sentry := self.plan.sentry:
            watched += sentry.watched()
            remaining = max(min(remaining, sentry.patrol_due - time.monotonic()), 0)
        ready = select.select(watched, [], [], min(remaining, SERVICE_DELAY if self.service_due else LONGEST_WAIT))[0]
        if sentry:
            self._stand_watch(sentry, ready)
        for source in logged.keys() & ready:
            if self.log:
                self.log(logged[source].take())
        if self.service and self.service.descriptor in ready:
            self.service.accept()
        if self.orders is not None and self.orders in ready:
            self._obey(os.read(self.orders, 1))
        if self.wakeups in ready and set(os.read(self.wakeups, CHUNK)) != {signal.SIGCHLD}:
            self.is_interrupted = True
            return False
        return True

    def _stand_watch(self, sentry: "Sentry", ready: list[int]) -> None:
        sentry.attend(ready)
        if sentry.dialer:
            self.tree.helpers.add(sentry.dialer)
        if time.monotonic() >= sentry.patrol_due:
            if not sentry.patrol(self.tree.members):
                self.kill()
            if self.log and self.orders is None:
                self.log(self.plan.review(None).encode(errors="backslashreplace"))

    def dismiss_helpers(self) -> None:
        while self.tree.helpers:
            os.kill(helper := self.tree.helpers.pop(), signal.SIGKILL)
            os.waitpid(helper, 0)
        if self.plan.sentry:
            self.plan.sentry.stand_down()

    def _open_service_when_due(self) -> None:
        if self.plan.answer and self.service_due and time.monotonic() >= self.service_due:
            from verzeta_cli.runner.posix.service import Service

            self.service_due = None
            self.service = Service(self.plan.environment[SERVICE_VARIABLE], self.plan.answer)

    def _obey(self, order: bytes) -> None:
        if not order and self.log:
            self.orders = None  # a job carries on without the front
        elif not order:
            self._abandon()
        elif order[0] > CLOSE_STREAM:
            for stream in self.streams:
                if stream.target == order[0] - CLOSE_STREAM:
                    stream.close()
        else:
            self.is_interrupted |= order[0] in STOP_SIGNALS
            self.tree.signal(order[0], session_only=True)

    def _abandon(self) -> None:
        """The front was killed."""
        self.kill()
        self.dismiss_helpers()
        if self.on_abandoned:
            self.on_abandoned(SIGNALLED + signal.SIGKILL)
        os._exit(0)

    def _reap(self) -> bool:
        """Collect the children that have ended. Is any child, or any process of bash's group, left?"""
        try:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                self.recount_at = 0.0
                if ended[0] in self.tree.helpers:
                    self.tree.helpers.remove(ended[0])
                    if self.plan.sentry and ended[0] == self.plan.sentry.dialer:
                        self.plan.sentry.lose_dialer()
                elif ended[0] == self.leader and self.status is None:
                    code = os.waitstatus_to_exitcode(ended[1])
                    self.status, self.was_signalled = code if code >= 0 else SIGNALLED - code, code < 0
        except ChildProcessError:
            return _group_exists(self.bash)
        return True

    def report(self, reports: int, outcome: int, words: str = "") -> None:
        self.on_abandoned = None
        status = SIGNALLED + signal.SIGKILL if self.status is None else self.status
        try:
            os.write(reports, (bytes((outcome, status)) + words.encode(errors="backslashreplace"))[:REPORT_SIZE])
        except BrokenPipeError:
            pass  # the front has just been killed


def leave_keeper(kept: list[int]) -> None:
    """In a child that goes on in Python: let go of the keeper's signals, and of its descriptors but `kept`."""
    os.setsid()
    signal.set_wakeup_fd(-1)
    for number in (signal.SIGCHLD, *STOP_SIGNALS):
        signal.signal(number, signal.default_int_handler if number == signal.SIGINT else signal.SIG_DFL)
    close_all_but(kept)


def _start_bash(program: str, plan: "RunPlan", streams: "list[OutputStream]", tripwire: tuple[int, int]) -> int:
    outputs = [(stream.inlet, target) for stream in streams for target in stream.targets]
    if not (plan.sentry or plan.protection or plan.folder):
        try:
            pid = spawn_bash(program, plan, outputs)
        except (OSError, ValueError):
            pass  # the way below fails too, and tells the caller why
        else:
            _arm(tripwire, pid)
            return pid
    if pid := os.fork():
        return pid
    try:
        os.setpgid(0, 0)
        _arm(tripwire, os.getpid())
        for source, target in outputs:
            os.dup2(source, target)
        become_bash(program, plan)
    except Exception as error:
        tell(f"vz: cannot start {program}: {error}")
    finally:
        os._exit(VZ_FAILED)


def _arm(tripwire: tuple[int, int], group: int) -> None:
    """For when the front and the keeper are killed together."""
    for end in tripwire:
        kernel.kill_on_close(end, -group)


def _group_exists(group: int) -> bool:
    try:
        os.killpg(group, 0)
    except OSError:
        return False
    return group != 0
