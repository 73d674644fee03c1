import subprocess
import sys

from click.testing import CliRunner

from scibench_power.commands import COMMANDS


def scibench(*arguments):
    """The real command, in its own process."""
    command = [sys.executable, "-m", "scibench_core", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300)


def power(name, *arguments):
    """The output of `scibench power NAME`, in this process. Errors are raised."""
    command = next(command for command in COMMANDS if command.name == name)
    result = CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output
