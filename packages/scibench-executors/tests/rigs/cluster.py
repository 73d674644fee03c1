"""A scheduler and workers, each a process on the loopback interface with folders of its own."""

import json
import os
import subprocess
import sys
import time


class Cluster:
    def __init__(self, folder):
        self.folder, self.workers = folder, []
        self.file = folder / "scheduler.json"
        quiet = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--host", "127.0.0.1"]
        self._quiet = quiet
        self.scheduler = self._start("scheduler", ["scheduler", "--port", "0", "--scheduler-file", self.file, *quiet])
        while not (self.file.exists() and self.file.read_text().endswith("}")):
            assert self.scheduler.poll() is None, (folder / "scheduler" / "log").read_text()
            time.sleep(0.05)
        self.address = json.loads(self.file.read_text())["address"]

    def _start(self, name, arguments, prefix=(), **environment):
        home = self.folder / name
        home.mkdir(parents=True)
        with (home / "log").open("w") as log:
            command = [*prefix, sys.executable, "-m", "dask", *arguments]
            environment = os.environ | {"TMPDIR": str(home)} | environment
            process = subprocess.Popen(command, cwd=home, env=environment, stdout=log, stderr=log)
        process.home = home
        return process

    def add_worker(self, without=None, **environment):
        """It cannot see the folder `without`."""
        prefix = ["bwrap", "--dev-bind", "/", "/", "--die-with-parent", "--tmpfs", without] if without else []
        arguments = ["worker", self.address, "--no-nanny", "--nthreads", "1", *self._quiet]
        self.workers.append(self._start(f"worker {len(self.workers)}", arguments, prefix, **environment))
        return self.workers[-1]

    def close(self):
        for process in (*self.workers, self.scheduler):
            process.kill()
            process.wait()
