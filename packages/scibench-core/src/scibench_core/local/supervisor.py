"""Runs one command within limits, and leaves nothing of it alive.

This is a script, started as `python -I -S supervisor.py` for every execution, so it imports only what loads
quickly. It reads a job from standard input and writes a report to standard output, both marshalled. When its
input closes, the harness is gone or stopping: it kills the command and removes the sandbox's folder.
"""

import marshal
import os
import resource
import select
import signal
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from scibench_core.local import confinement, usage
else:
    sys.path.append(os.path.dirname(__file__))
    import confinement
    import usage

POLL_S = 0.02
DISK_POLL_S = 0.25
STATUS_FD = 3
"""Bubblewrap reports here that the command really ran."""


class Supervisor:
    def __init__(self, job: "dict[str, Any]") -> None:
        self.job = job
        self.meter = usage.Meter()
        self.abandoned = False
        self.exit_code: int | None = None
        self.reaped_cpu_s = 0.0
        self.disk_checked = 0.0
        pipes = {name: os.pipe() for name in ("stdout", "stderr", "status", "failure")}
        self.received = {name: bytearray() for name in pipes}
        self.open_pipes = {read: name for name, (read, _) in pipes.items()}
        self.wakeup = _wake_on_child_exit()
        confinement.adopt_orphans()
        self.start = self.end = time.monotonic()
        self.child = os.fork()
        if self.child == 0:
            _become_command(job, {name: write for name, (_, write) in pipes.items()})
        for _, write in pipes.values():
            os.close(write)

    def report(self) -> "dict[str, Any]":
        try:
            exceeded = self._watch()
        finally:
            self._kill_all()
        while self.open_pipes and self._receive(0):
            pass
        self.disk_checked = 0
        return {
            **{name: bytes(content[: self.job["output_bytes"]]) for name, content in self.received.items()},
            "exit_code": self.exit_code,
            "wall_s": self.end - self.start,
            "cpu_s": max(self.reaped_cpu_s, self.meter.cpu_s),
            "peak_memory_bytes": self.meter.peak_bytes,
            "exceeded": exceeded or self._stored_too_much(),
        }

    def _watch(self) -> str | None:
        polled = self.start
        while self.exit_code is None and not self.abandoned:
            self._receive(POLL_S)
            self._reap()
            now = time.monotonic()
            if self.exit_code is None and now - self.start > self.job["timeout_s"]:
                return "time"
            if self.exit_code is None and now - polled >= POLL_S:
                polled = now
                if exceeded := self.meter.exceeded(self.job) or self._stored_too_much():
                    return exceeded
        return None

    def _stored_too_much(self) -> str | None:
        if len(self.received["stdout"]) + len(self.received["stderr"]) > self.job["output_bytes"]:
            return "output"
        if time.monotonic() - self.disk_checked < DISK_POLL_S:
            return None
        self.disk_checked = time.monotonic()
        return "disk" if usage.folder_reaches(self.job["root"], self.job["disk_bytes"]) else None

    def _receive(self, wait_s: float) -> bool:
        """Whether any output came."""
        ready = select.select([0, self.wakeup, *self.open_pipes], [], [], wait_s)[0]
        output = [descriptor for descriptor in ready if descriptor in self.open_pipes]
        for descriptor in ready:
            chunk = os.read(descriptor, 65536)
            if descriptor == 0:
                self.abandoned = not chunk
            elif descriptor in output and chunk:
                self.received[self.open_pipes[descriptor]] += chunk
            elif descriptor in output:
                del self.open_pipes[descriptor]
        return bool(output)

    def _reap(self) -> bool:
        """Collect whatever has ended, and say whether any child is left."""
        while True:
            try:
                pid, status, used = os.wait4(-1, os.WNOHANG)
            except ChildProcessError:
                return False
            if pid == 0:
                return True
            self.reaped_cpu_s += used.ru_utime + used.ru_stime
            if pid == self.child:
                code = os.waitstatus_to_exitcode(status)
                self.exit_code, self.end = code if code >= 0 else 128 - code, time.monotonic()

    def _kill_all(self) -> None:
        """Orphans become our children, so having none means that nothing is left."""
        while self._reap():
            _kill(-self.child)  # one signal to the whole group, which a fork loop cannot outrun
            for pid in usage.descendants():
                _kill(pid)
            time.sleep(0.001)


def _kill(pid: int) -> None:
    try:  # noqa: SIM105 - contextlib is slow to import
        os.kill(pid, signal.SIGKILL)
    except (ProcessLookupError, PermissionError):
        pass


def _wake_on_child_exit() -> int:
    read, write = os.pipe()
    os.set_blocking(write, False)
    signal.set_wakeup_fd(write, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    return read


def _become_command(job: "dict[str, Any]", pipes: dict[str, int]) -> None:
    try:
        os.setsid()
        os.chdir(job["folder"])
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(pipes["stdout"], 1)
        os.dup2(pipes["stderr"], 2)
        if job["reports_status"]:
            os.dup2(pipes["status"], STATUS_FD)
        for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored, signal.SIG_DFL)
        _lower(resource.RLIMIT_CORE, 0)
        _lower(resource.RLIMIT_FSIZE, job["disk_bytes"])
        if running := usage.tasks_on_machine():  # a backstop between polls; it counts all of the user's tasks
            _lower(resource.RLIMIT_NPROC, running + 4 * job["processes"])
        os.get_exec_path()  # it imports a module, which will be out of reach
        if job["landlock"]:
            confinement.confine(**job["landlock"])
        os.execvpe(job["command"][0], job["command"], job["environment"])
    except BaseException as error:  # noqa: BLE001 - a forked child must never return into the parent's code
        os.write(pipes["failure"], f"{type(error).__name__}: {error}".encode())
    os._exit(127)


def _lower(limit: int, value: int) -> None:
    hard = resource.getrlimit(limit)[1]
    value = value if hard == resource.RLIM_INFINITY else min(value, hard)
    resource.setrlimit(limit, (value, value))


def main() -> None:
    supervisor = Supervisor(marshal.load(sys.stdin.buffer))
    report = supervisor.report()
    if supervisor.abandoned:
        os.execvp("rm", ["rm", "-rf", "--", supervisor.job["root"]])
    marshal.dump(report, sys.stdout.buffer)


if __name__ == "__main__":
    main()
