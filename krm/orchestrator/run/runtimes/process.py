"""Run a function as a local program."""

import os
import selectors
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress

from krm.kyaml.model.typed import EMPTY
from krm.orchestrator.run.runtimes.watch import Watch

_CHUNK_BYTES = 1 << 16


def run_process(
    command: Sequence[str], stdin: bytes, watch: Watch, cwd: str | None = None, env: Mapping[str, str] = EMPTY
) -> None:
    """`env` adds to the environment. On a timeout or Ctrl-C, the program's children are ended with it."""
    with watch.running(), _start(command, watch, cwd, env) as process:
        try:
            _converse(process, stdin, watch)
            watch.status = process.wait(watch.seconds_left())
        except subprocess.TimeoutExpired:
            raise TimeoutError from None
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)


def _start(
    command: Sequence[str], watch: Watch, cwd: str | None, env: Mapping[str, str]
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
        raise watch.error("function-missing", f"cannot be started: {reason}", help) from None


def _converse(process: "subprocess.Popen[bytes]", stdin: bytes, watch: Watch) -> None:
    """As `Popen.communicate`, which cannot limit the size of the output."""
    assert process.stdin and process.stdout and process.stderr
    unsent = memoryview(stdin)
    os.set_blocking(process.stdin.fileno(), False)
    with selectors.DefaultSelector() as selector:
        selector.register(process.stdin, selectors.EVENT_WRITE)
        selector.register(process.stdout, selectors.EVENT_READ, watch.take_stdout)
        selector.register(process.stderr, selectors.EVENT_READ, watch.take_stderr)
        while selector.get_map():
            for key, _ in selector.select(watch.seconds_left()):
                if key.fileobj is process.stdin:
                    if not (unsent := _send(key.fd, unsent)):
                        selector.unregister(process.stdin)
                        process.stdin.close()
                elif chunk := os.read(key.fd, _CHUNK_BYTES):
                    key.data(chunk)
                else:
                    selector.unregister(key.fileobj)


def _send(pipe: int, data: memoryview) -> memoryview:
    """Gives what is still to send."""
    try:
        return data[os.write(pipe, data[:_CHUNK_BYTES]) :]
    except BrokenPipeError:  # a generator need not read its input
        return data[:0]
