"""Run a function as a local program."""

import os
import selectors
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress

from krm.model.typed.model import EMPTY
from krm.orchestrator.run.runtimes.invocation import Invocation

_CHUNK_BYTES = 1 << 16


def run_process(
    command: Sequence[str],
    stdin: bytes,
    invocation: Invocation,
    cwd: str | None = None,
    env: Mapping[str, str] = EMPTY,
) -> None:
    """Run a program with `env` added to the environment. A timeout or Ctrl-C also ends its children."""
    with invocation.running(), _start(command, invocation, cwd, env) as process:
        try:
            _send_and_receive(process, stdin, invocation)
            invocation.status = process.wait(invocation.seconds_left())
        except subprocess.TimeoutExpired:
            raise TimeoutError from None
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)


def _start(
    command: Sequence[str], invocation: Invocation, cwd: str | None, env: Mapping[str, str]
) -> "subprocess.Popen[bytes]":
    try:
        return subprocess.Popen(
            command,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=cwd,
            env={**os.environ, **env},
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        help = 'it must be executable, and on PATH or given from the kustomization, as in "./fn.sh"'
        raise invocation.error("function-missing", f"cannot be started: {reason}", help) from None


def _send_and_receive(process: "subprocess.Popen[bytes]", stdin: bytes, invocation: Invocation) -> None:
    """Do what `Popen.communicate` does, but with a limit on the size of the output."""
    assert process.stdin and process.stdout and process.stderr
    unsent = memoryview(stdin)
    os.set_blocking(process.stdin.fileno(), False)
    with selectors.DefaultSelector() as selector:
        selector.register(process.stdin, selectors.EVENT_WRITE)
        selector.register(process.stdout, selectors.EVENT_READ, invocation.add_stdout)
        selector.register(process.stderr, selectors.EVENT_READ, invocation.add_stderr)
        while selector.get_map():
            for key, _ in selector.select(invocation.seconds_left()):
                if key.fileobj is process.stdin:
                    if not (unsent := _send(key.fd, unsent)):
                        selector.unregister(process.stdin)
                        process.stdin.close()
                elif chunk := os.read(key.fd, _CHUNK_BYTES):
                    key.data(chunk)
                else:
                    selector.unregister(key.fileobj)


def _send(pipe: int, data: memoryview) -> memoryview:
    """Write what the pipe takes, and return the rest."""
    try:
        return data[os.write(pipe, data[:_CHUNK_BYTES]) :]
    except BrokenPipeError:  # a generator need not read its input
        return data[:0]
