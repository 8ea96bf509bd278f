"""Starting, awaiting and stopping the programs under test."""

import atexit
import os
import re
import signal
import socket
import subprocess
import sys
import time
from collections import deque
from contextlib import chdir, suppress
from pathlib import Path

import psutil
from click.testing import CliRunner

from lieutenant_shim import cli

SHIM = str(Path(sys.executable).with_name("lieutenant-shim"))
_SETTINGS = re.compile(r"(SHIM|KUBE|OIDC|VAULT|LIEUTENANT|STEWARD|DEFAULT_API).*|NAMESPACE|API_HOST|\w+_PROXY", re.I)
_SERVERS = {"serve", "controller", "webhook"}
_AS_IN_THE_IMAGE = {"MALLOC_ARENA_MAX": "1", "MALLOC_MMAP_THRESHOLD_": "262144"}
_reserved = deque()


def environment(**variables):
    """This process's environment without any of the product's settings, plus the given ones."""
    kept = {name: value for name, value in os.environ.items() if not _SETTINGS.fullmatch(name)}
    kept.pop("PYTHONDONTWRITEBYTECODE", None)  # Or each start of a program would compile every module again.
    return kept | _AS_IN_THE_IMAGE | {name: str(value) for name, value in variables.items()}


def shim(*arguments, stdin=None, cwd=None, **variables):
    """Run a lieutenant-shim command to its end: in this process, unless it is a server.

    Meanwhile the environment, the folder and the standard streams of the whole process are the command's, so a test
    with threads of its own may need `shim_process`.
    """
    words = [str(argument) for argument in arguments]
    if _SERVERS.intersection(words[:1]):
        return shim_process(*words, stdin=stdin, cwd=cwd, **variables)
    env = dict.fromkeys(os.environ) | environment(**variables)
    with chdir(cwd or "."):
        result = CliRunner().invoke(cli.main, words, input=stdin, env=env, catch_exceptions=False)
    return subprocess.CompletedProcess([SHIM, *words], result.exit_code, result.stdout, result.stderr)


def shim_process(*arguments, stdin=None, cwd=None, **variables):
    """The same in a process of its own, for what only a process shows: signals, pipes, logging and the locale."""
    command = [SHIM, *map(str, arguments)]
    env = environment(**variables)
    return subprocess.run(command, input=stdin, cwd=cwd, env=env, capture_output=True, text=True, timeout=300)


def free_port():
    """A loopback port for a server to listen on.

    On Linux a bound socket holds it. That keeps the kernel from giving the port to anybody else, also while the server
    restarts, and does not hinder a server that sets SO_REUSEADDR, as Go, gunicorn and `socket.create_server` do.
    """
    holder = socket.socket()
    holder.bind(("127.0.0.1", 0))
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    port = holder.getsockname()[1]
    _reserved.append(holder)
    _release_ports(keep=100 if sys.platform == "linux" else 0)
    return port


@atexit.register
def _release_ports(keep=0):
    while len(_reserved) > keep:
        _reserved.popleft().close()


def eventually(check, seconds=60):
    """Poll until `check` returns something true, and return that. A failed assertion counts as not yet."""
    deadline, pause = time.monotonic() + seconds, 0.01
    while True:
        late = time.monotonic() > deadline
        try:
            if result := check():
                return result
        except (AssertionError, OSError):
            if late:
                raise
        assert not late, f"still {result!r} after {seconds} s"
        time.sleep(pause)
        pause = min(pause * 1.5, 0.1)


class Process:
    """A program in a process group of its own, with its output in a file."""

    def __init__(self, command, log, env=None, **options):
        self.command, self.log, self.env, self.options = (
            [str(part) for part in command],
            Path(log),
            env,
            options,
        )
        self.start()

    def start(self):
        with self.log.open("ab") as log:
            self.popen = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=self.env,
                start_new_session=True,
                **self.options,
            )

    @property
    def output(self):
        return self.log.read_text(errors="replace")

    def wait_until(self, check, seconds=120):
        def alive_and_ready():
            if self.popen.poll() is not None:
                raise RuntimeError(f"{self.command[0]} ended:\n{self.output[-3000:]}")
            return check()

        return eventually(alive_and_ready, seconds)

    def workers(self):
        """Return the processes that it has started, such as gunicorn's workers."""
        return psutil.Process(self.popen.pid).children(recursive=True)

    def cpu_seconds(self):
        """Return the CPU time of all its processes, with those that have ended."""
        total = 0
        for process in (psutil.Process(self.popen.pid), *self.workers()):
            with suppress(psutil.NoSuchProcess):
                times = process.cpu_times()
                total += times.user + times.system + times.children_user + times.children_system
        return total

    def peak_mib(self):
        """Return the peak of the proportional set size of all its processes. It needs Linux.

        Linux keeps a peak only of resident memory, so what each process has given back since counts as its own.
        """
        total = 0
        for pid in (self.popen.pid, *(worker.pid for worker in self.workers())):
            text = Path(f"/proc/{pid}/status").read_text() + Path(f"/proc/{pid}/smaps_rollup").read_text()
            kib = {name: int(size) for name, size in re.findall(r"(\w+):\s*(\d+) kB", text)}
            total += kib["Pss"] + kib["VmHWM"] - kib["VmRSS"]
        return total / 1024

    def terminate(self):
        """SIGTERM, as Kubernetes stops a pod. Returns the exit status."""
        self.popen.terminate()
        return self.popen.wait(60)

    def kill(self):
        """kill -9, children included. Returns once they too have let go of their ports and file locks."""
        if self.popen.returncode is None:
            children = self.workers()
            with suppress(ProcessLookupError):
                os.killpg(self.popen.pid, signal.SIGKILL)
            self.popen.wait()
            eventually(lambda: all(map(_has_ended, children)))


def _has_ended(process):
    """Nobody may reap an orphan, and its first thread shows as a zombie while the others still hold its files."""
    try:
        return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() == 1
    except psutil.NoSuchProcess:
        return True
