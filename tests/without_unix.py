"""`scibench`, where our modules find nothing that only Unix has, and may not rely on a default text encoding.

Run it with `-X warn_default_encoding`. It is a stand-in for Windows, which catches our own slips and no more.
"""

import builtins
import sys
import types
import warnings

MODULES = {"fcntl", "grp", "pty", "pwd", "resource", "syslog", "termios", "tty"}
NAMES = {
    "os": "chown fork forkpty getegid geteuid getgid getloadavg getpgid getuid killpg mkfifo nice pipe2 "
    "sched_getaffinity sched_setaffinity setsid statvfs sync sysconf uname wait wait4 "
    "O_CLOEXEC O_DIRECTORY O_NOFOLLOW O_NONBLOCK O_PATH WNOHANG",
    "signal": "SIGALRM SIGCHLD SIGCONT SIGHUP SIGKILL SIGPIPE SIGSTOP SIGUSR1 SIGXFSZ alarm pthread_sigmask setitimer",
    "select": "epoll poll",
    "socket": "AF_UNIX",
    "sys": "",
}
ON_WINDOWS = {"os": {"name": "nt"}, "sys": {"platform": "win32"}}


class Stripped(types.ModuleType):
    def __getattr__(self, name):
        if name in NAMES[self.__name__].split():
            raise AttributeError(name)
        return ON_WINDOWS.get(self.__name__, {}).get(name) or getattr(sys.modules[self.__name__], name)


def as_on_windows(name, scope=None, *more, real=builtins.__import__, **named):
    module = real(name, scope, *more, **named)
    if not (scope or {}).get("__name__", "").startswith("scibench_"):
        return module
    if name in MODULES:
        raise ModuleNotFoundError(name)
    return Stripped(name) if name in NAMES else module


if __name__ == "__main__":
    warnings.filterwarnings("error", category=EncodingWarning, module="scibench_(?!pde)")
    builtins.__import__ = as_on_windows
    from scibench_core.cli.main import main

    main()
