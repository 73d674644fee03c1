"""What a local sandbox costs: open one, write a file, run `true`, read the file, and close it."""

import os
import statistics
import time

from scibench_core import InputError, Limits, LocalExecutor, Runtime

ROUNDS = 100


def measure(executor: LocalExecutor) -> str:
    walls_s, cpu_before_s = [], sum(os.times()[:4])
    for _ in range(ROUNDS):
        start = time.perf_counter()
        with executor.open(Runtime.python()) as sandbox:
            sandbox.write("file", b"content")
            sandbox.run(["true"], Limits())
            sandbox.read("file")
        walls_s.append(time.perf_counter() - start)
    executor.close()  # the supervisor's time is counted when it ends
    cpu_s = (sum(os.times()[:4]) - cpu_before_s) / ROUNDS
    best_s, median_s = min(walls_s), statistics.median(walls_s)
    return f"{1e3 * cpu_s:.1f} ms of CPU; wall {1e3 * best_s:.1f} ms at best, {1e3 * median_s:.1f} ms median"


if __name__ == "__main__":
    for isolation in ("bubblewrap", "landlock"):
        os.environ["SCIBENCH_ISOLATION"] = isolation
        try:
            print(f"{isolation}: {measure(LocalExecutor())}; load {os.getloadavg()[0]:.1f}")
        except InputError as refusal:
            print(f"{isolation}: {refusal}")
