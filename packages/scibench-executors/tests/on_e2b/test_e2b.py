"""The real SDK, against a stand-in for the service."""

import signal
import time
from contextlib import closing

import pytest
from e2b_stand_in import KEY, StandIn

from scibench_core import HarnessError, InputError, Limits, Runtime
from scibench_core.testing import check_executor
from scibench_executors.e2b.executor import E2bExecutor, E2bOptions

pytestmark = pytest.mark.slow

FLAGS = "--executor e2b --executor-option template=mine"


@pytest.fixture
def service(tmp_path, monkeypatch):
    with StandIn(tmp_path / "machines") as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server
        server.shutdown()
        for name in list(server.machines):
            server.kill(name)


def python(code, runtime=None, **options):
    with closing(E2bExecutor(E2bOptions(**options))) as executor, executor.open(runtime or Runtime.python()) as sandbox:
        return sandbox.run(["python", "-c", code], Limits())


def test_conformance(service):
    check_executor(E2bExecutor(E2bOptions(template="mine")))
    assert not service.machines


def test_a_run_gives_verdicts_and_leaves_neither_a_machine_nor_the_key(cli, service):
    cli.score(["import os; assert os.getuid()", "raise SystemExit(3)", "while True: pass"], f"{FLAGS} --timeout 5")
    assert cli.verdicts() == [("pass", None), ("fail", None), ("fail", "time")]
    assert not service.machines
    assert [(asked["allow_internet_access"], asked["envVars"]) for asked in service.creations] == [(False, {})] * 3
    assert KEY.encode() not in service.heard_inside


def test_the_network_is_in_no_timing(service):
    with E2bExecutor(E2bOptions(template="mine")).open(Runtime.python()) as sandbox:
        service.delay_s = 1
        start = time.monotonic()
        ran = sandbox.run(["python", "-c", "import time; time.sleep(0.2)"], Limits())
        assert 0.2 <= ran.wall_s <= time.monotonic() - start - 3


def test_a_machine_lasts_while_the_harness_does(service):
    assert python("import time; time.sleep(15)", template="mine", lease_s=10).ok


def test_an_interrupt_ends_the_machine_at_once(cli, service, sleeper, until):
    process = cli.start_scoring([sleeper.code], FLAGS)
    until(sleeper.running)
    process.send_signal(signal.SIGINT)
    cli.finish(process, 130)
    assert not service.machines


def test_the_machine_of_a_killed_harness_ends_with_its_lease(cli, service, sleeper, until):
    process = cli.start_scoring([sleeper.code], f"{FLAGS} lease_s=10")
    until(sleeper.running)
    process.kill()
    process.communicate()
    until(lambda: not service.machines and not sleeper.running(), 30)


def test_an_outage_is_an_error_and_the_run_resumes(cli, service):
    service.is_down = True
    cli.score(["pass"], FLAGS, status=1)
    assert cli.verdicts() == [("error", "sandbox")]
    service.is_down = False
    cli.score(["pass"], FLAGS)
    assert cli.verdicts() == [("pass", None)]


def test_work_on_a_lost_machine_is_done_again(cli, service, until):
    process = cli.start_scoring(["import time; open('started', 'w'); time.sleep(4)"], FLAGS)
    (started,) = until(lambda: list(service.folder.glob("*/job/started")))
    service.kill(started.parents[1].name)
    cli.finish(process)
    assert (cli.verdicts(), len(service.creations)) == ([("pass", None)], 2)


def test_a_template_is_built_once_from_the_runtime(service):
    runtimes = [Runtime(name="a", image="lab/solver"), Runtime(name="b", dockerfile="FROM debian\nRUN make\n")]
    for runtime in runtimes * 2:
        assert python("pass", runtime).ok
    assert [build["fromImage"] for build in service.builds] == ["lab/solver", "debian"]
    assert ["make"] in [step["args"] for step in service.builds[1]["steps"]]
    assert not service.machines
    with pytest.raises(HarnessError, match=r"could not build.*exit status 1"):
        python("pass", Runtime(name="c", dockerfile="FROM debian\nRUN exit 1\n"))


def test_what_the_user_must_fix_is_said(service, monkeypatch):
    with pytest.raises(InputError, match="cannot start the template absent"):
        python("pass", template="absent")
    with pytest.raises(InputError, match="bare needs python3"):
        python("pass", template="bare")
    monkeypatch.setenv("E2B_API_KEY", "e2b_" + "0" * 40)
    with pytest.raises(InputError, match="refused the key"):
        python("pass", template="mine")
    assert not service.machines
