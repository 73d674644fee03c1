"""What a process cost, as the kernel counted it."""

import os
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple


class Cost(NamedTuple):
    cpu_s: float
    wall_s: float
    peak_mb: float


def measure(command, environment=()):
    """With byte code cached, as after `pip install`."""
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            [*map(str, command)], env=variables | dict(environment), stdout=output, stderr=output
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall_s, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        if process.returncode:
            output.seek(0)
            sys.exit(f"{command} failed:\n{output.read().decode()}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(usage.ru_utime + usage.ru_stime, wall_s, peak_bytes / 1e6)


def least(repeats, command):
    """Other load only ever adds time."""
    return min(measure(command) for _ in range(repeats))


class Table:
    """Printed as it grows."""

    missed = False

    def add(self, work, cost):
        print(f"{work:<52} {cost.cpu_s:6.2f} s CPU {cost.wall_s:7.2f} s wall {cost.peak_mb:5.0f} MB", flush=True)

    def require(self, figure, value, most):
        self.missed |= value > most
        print(f"    {figure}: {value:.3g}, at most {most:.3g}: {'MISSED' if value > most else 'met'}", flush=True)
