"""On Podman's Docker API."""

import os
import re
import signal
import time
from contextlib import closing

import pytest
from podman import shell_files

from scibench_core import HarnessError, InputError, Limits, Runtime
from scibench_core.testing import check_executor
from scibench_executors.docker.executor import DockerExecutor, DockerOptions

pytestmark = pytest.mark.slow

PYTHON = Runtime(name="python", image="localhost/python")
FLAGS = "--executor docker --executor-option image=localhost/python"


@pytest.fixture
def executor(engine):
    with closing(DockerExecutor()) as made:
        yield made


def python(executor, code, runtime=PYTHON, **limits):
    with executor.open(runtime) as sandbox:
        return sandbox.run(["python", "-c", code], Limits(**limits))


def built_on_python(*lines):
    return Runtime(name="built", dockerfile="\n".join(["FROM localhost/python", *lines]))


def test_conformance(executor):
    check_executor(executor, PYTHON)


def test_the_container_is_locked_down(executor, engine):
    code = """
import os, socket
assert os.getuid() == 65534 and socket.if_nameindex() == [(1, "lo")] and os.statvfs("/").f_flag & os.ST_RDONLY
assert "CapBnd:\\t0000000000000000\\n" in open("/proc/self/status").read()
assert os.environ["COLOUR"] == "blue" and os.environ["OMP_NUM_THREADS"] == "1"
for private in ("fd/1", "mem", "environ"):
    try:
        open("/proc/1/" + private)
    except PermissionError:
        continue
    raise SystemExit(private)
"""
    with executor.open(PYTHON) as sandbox:
        ran = sandbox.run(["python", "-c", code], Limits())
        settings = engine.api.inspect_container(*engine.containers())
    assert ran.ok, ran.stderr
    assert not settings["Mounts"]
    assert (settings["HostConfig"]["Memory"], settings["HostConfig"]["PidsLimit"]) == (16 * 2**30, 2048)


def test_large_files_of_any_bytes_pass_both_ways(executor):
    content = b"\x10\x11" + os.urandom(30 * 2**20)
    with executor.open(PYTHON) as sandbox:
        sandbox.write("large", content)
        assert sandbox.read("large") == content


def test_a_time_is_the_commands_own(executor):
    ran = python(executor, "import os, time; print(time.monotonic()); time.sleep(0.3); print(time.monotonic())")
    first, last = map(float, ran.stdout.split())
    assert ran.wall_s > last - first >= 0.3
    with executor.open(PYTHON) as sandbox:
        start = time.monotonic()
        assert sandbox.run(["echo"], Limits()).wall_s < time.monotonic() - start


def test_greedy_solvers_fail_and_leave_no_container(cli, engine):
    forks = (
        "import os, time\nfor _ in range(11):\n try: os.fork() or os.setsid()\n except OSError: pass\ntime.sleep(99)"
    )
    cli.score(["pass", "raise SystemExit(3)", "while True: pass", forks], f"{FLAGS} --timeout 8")
    assert cli.verdicts() == [("pass", None), ("fail", None), ("fail", "time"), ("fail", "processes")]
    assert {row["isolation"] for row in cli.results()} == {"docker"}
    assert not engine.containers()


def test_a_ceiling_below_the_commands_limit_is_our_error(engine):
    with (
        closing(DockerExecutor(DockerOptions(memory_gib=0.1))) as small,
        pytest.raises(HarnessError, match="of memory"),
    ):
        python(small, "b'x' * 2**28")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_harness_that_is_ended_leaves_no_container(cli, engine, sleeper, until, ending):
    process = cli.start_scoring([sleeper.code], FLAGS)
    until(sleeper.running)
    process.send_signal(ending)
    cli.finish(process, 130 if ending == signal.SIGINT else -ending)
    until(lambda: not engine.containers() and not sleeper.running(), 30)


def test_an_engine_that_dies_is_an_error_and_the_run_resumes(cli, engine, sleeper, until):
    process = cli.start_scoring([sleeper.code], FLAGS)
    until(sleeper.running)
    engine.crash()
    try:
        cli.finish(process, 1)
    finally:
        engine.start()
    assert cli.verdicts() == [("error", "sandbox")]
    assert "The Docker engine failed" in cli.results()[0]["reason"]
    cli.score(["pass"], FLAGS)
    assert cli.verdicts() == [("pass", None)]


def test_a_dockerfile_is_built_once(engine, capsys):
    runtime = built_on_python("RUN echo made > /opt/note", "USER 1234")
    for expected in ("RUN echo made", ""):
        with closing(DockerExecutor()) as executor:
            ran = python(executor, "import os; print(os.getuid(), open('/opt/note').read())", runtime)
        assert ran.stdout.split() == ["1234", "made"]
        progress = capsys.readouterr().err
        assert expected in progress if expected else not progress


def test_a_failed_build_says_why_and_is_not_tried_for_every_trial(executor, capsys):
    for _ in range(2):
        with pytest.raises(HarnessError, match=r"(?s)Could not build.*\nno compiler"):
            python(executor, "", built_on_python("RUN echo no compiler && false"))
    assert capsys.readouterr().err.count("Building") == 1


def test_an_entry_point_gives_its_variables_and_runs_before_no_command(executor, capsys):
    script = r"""RUN printf '#!/bin/sh\necho hello; export COLOUR=red; exec "$@"' > /enter && chmod +x /enter"""
    code = "import os; print(os.environ['COLOUR'])"
    assert python(executor, code, built_on_python(script, 'ENTRYPOINT ["/enter"]')).stdout == "red\n"
    assert python(executor, code, built_on_python('ENTRYPOINT ["echo"]', 'CMD ["x"]')).stdout == "blue\n"
    assert capsys.readouterr().err.count("runs no command") == 1


def test_a_named_image_is_pulled(executor, engine, registry, tmp_path, capsys):
    engine.run("push", "localhost/python", f"oci:{tmp_path / 'layout'}")
    registry.layouts["published"] = tmp_path / "layout"
    assert python(executor, "print(6 * 7)", Runtime(name="any", image=f"{registry.host}/published")).stdout == "42\n"
    assert "Pulling" in capsys.readouterr().err
    with pytest.raises((HarnessError, InputError), match=f"{registry.host}/absent.*manifest unknown"):
        python(executor, "", Runtime(name="any", image=f"{registry.host}/absent"))


def test_an_image_that_cannot_time_commands_is_refused(executor, engine):
    engine.add_image("localhost/bare", shell_files())
    with pytest.raises(InputError, match="localhost/bare needs python3 on its PATH"):
        python(executor, "", Runtime(name="any", image="localhost/bare"))
    broken = built_on_python("RUN busybox rm -r /opt/python/lib/*/ctypes")
    with pytest.raises(InputError, match=r"whole standard library.*No module named 'ctypes'"):
        python(executor, "", broken)


def test_doctor_finds_the_engine(cli, engine):
    assert re.search(r"executor docker +ready +engine \d", cli("doctor"))
