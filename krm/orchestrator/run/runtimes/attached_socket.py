"""A container's stdin, stdout and stderr, over the one connection that the engine attaches to them."""

import selectors
import socket
import ssl
import struct

from krm.orchestrator.run.runtimes.invocation import Invocation

_CHUNK_BYTES = 1 << 16
# Each piece of output stands behind its stream's number and its length.
_FRAME_HEADER = struct.Struct(">BxxxL")
_STDERR = 2
# What a plain, a TLS and an SSH connection raise instead of waiting.
_NOT_READY = (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError, TimeoutError)
# An SSH connection cannot tell when it takes more input.
_RETRY_SECONDS = 0.1


def send_and_receive(connection: socket.socket, stdin: bytes, invocation: Invocation) -> None:
    """Send the input while collecting the output. One thread does both, since TLS allows no more."""
    connection.setblocking(False)
    unsent: memoryview | None = memoryview(stdin)
    received = bytearray()
    while True:
        seconds = invocation.seconds_left()
        if unsent is not None:
            unsent = _send(connection, unsent)
        try:
            chunk = connection.recv(_CHUNK_BYTES)
        except _NOT_READY:
            _wait(connection, seconds, is_sending=unsent is not None)
            continue
        except (ConnectionResetError, BrokenPipeError):  # it ended with input unread
            return
        if not chunk:
            return
        received += chunk
        _take_frames(received, invocation)


def _send(connection: socket.socket, data: memoryview) -> memoryview | None:
    """Send what the connection takes and return the rest, or None once the input has been closed."""
    try:
        while data:
            data = data[connection.send(data[:_CHUNK_BYTES].tobytes()) :]
        if isinstance(connection, ssl.SSLSocket):
            # Its own method would drop the TLS layer, which the output still needs.
            socket.socket.shutdown(connection, socket.SHUT_WR)
        else:
            connection.shutdown(socket.SHUT_WR)
    except _NOT_READY:
        return data
    except OSError:  # a generator need not read its input
        pass
    return None


def _wait(connection: socket.socket, seconds: float, *, is_sending: bool) -> None:
    with selectors.DefaultSelector() as selector:
        selector.register(connection, selectors.EVENT_READ | (selectors.EVENT_WRITE if is_sending else 0))
        selector.select(min(seconds, _RETRY_SECONDS) if is_sending else seconds)


def _take_frames(received: bytearray, invocation: Invocation) -> None:
    """Move the complete pieces of output from `received` to the invocation."""
    while len(received) >= _FRAME_HEADER.size:
        stream, size = _FRAME_HEADER.unpack_from(received)
        end = _FRAME_HEADER.size + size
        if len(received) < end:
            return
        add = invocation.add_stderr if stream == _STDERR else invocation.add_stdout
        add(bytes(received[_FRAME_HEADER.size : end]))
        del received[:end]
