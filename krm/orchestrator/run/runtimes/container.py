"""Run a function in a container, on the engine that DOCKER_HOST names."""

import socket
import struct
import threading
import uuid
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from typing import Any, NamedTuple

from krm.kyaml.model.typed import EMPTY, Model
from krm.orchestrator.run.runtimes.watch import Watch

_CHUNK_BYTES = 1 << 16
# The engine sends both outputs down one socket, each piece behind its stream's number and its length.
_FRAME_HEADER = struct.Struct(">BxxxL")
_STDERR = 2


class Mount(Model):
    type: str = "bind"
    src: str = ""
    dst: str = ""
    rw: bool = False


class Container(NamedTuple):
    image: str
    read_only: bool = True
    network: str = "none"
    user: str = "nobody"
    env: Mapping[str, str] = EMPTY
    mounts: Sequence[Mount] = ()


def run_container(container: Container, stdin: bytes, watch: Watch) -> None:
    """The container is removed, whatever happens."""
    try:
        import docker
    except ImportError:
        help = 'install krm with its extra "docker", or run: pip install docker'
        raise watch.error("engine-unavailable", "needs the Python package docker", help) from None
    try:
        engine = docker.from_env().api
    except docker.errors.DockerException as error:
        help = f"start Docker, or set DOCKER_HOST to its or Podman's socket\n{error}"
        raise watch.error("engine-unavailable", "needs a container engine, and none answers", help) from None
    with closing(engine):
        try:
            _require_image(engine, container.image, watch)
            _run(engine, container, stdin, watch)
        except (docker.errors.DockerException, OSError) as error:
            reason = getattr(error, "explanation", None) or error
            raise watch.error("function-failed", f"cannot run in {container.image}: {reason}") from None


def _require_image(engine: Any, image: str, watch: Watch) -> None:
    from docker.errors import APIError, NotFound

    with suppress(NotFound):
        engine.inspect_image(image)
        return
    help = 'build it; for krm\'s own images, run "make images" or name others with --catalog'
    if not image.startswith("localhost/"):  # such a name means that no registry has it
        try:
            engine.pull(image)
            return
        except APIError as error:
            help = str(error.explanation)
    raise watch.error("function-missing", f"needs the image {image}, which is not there", help)


def _run(engine: Any, container: Container, stdin: bytes, watch: Watch) -> None:
    from docker.errors import NotFound

    # Named beforehand, it can be removed even if Ctrl-C cuts off the engine's answer.
    name = f"krm-{uuid.uuid4().hex}"
    with watch.running():
        try:
            _create(engine, container, name)
            attached = engine.attach_socket(name, {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1})
            with closing(attached):
                engine.start(name)
                # For a Unix socket the SDK gives a wrapper that can only read.
                _converse(getattr(attached, "_sock", attached), stdin, watch)
            watch.status = engine.wait(name, timeout=watch.seconds_left())["StatusCode"]
        finally:
            with suppress(NotFound):
                engine.remove_container(name, v=True, force=True)


def _create(engine: Any, container: Container, name: str) -> None:
    from docker import types

    host_config = engine.create_host_config(
        network_mode=container.network,
        read_only=container.read_only,
        security_opt=["no-new-privileges"],
        mounts=[types.Mount(each.dst, each.src, each.type, not each.rw) for each in container.mounts],
        log_config={"type": "none"},  # the output holds Secrets
    )
    engine.create_container(
        container.image,
        name=name,
        user=container.user,
        environment=dict(container.env),
        stdin_open=True,
        host_config=host_config,
        use_config_proxy=container.network != "none",
    )


def _converse(connection: socket.socket, stdin: bytes, watch: Watch) -> None:
    def send() -> None:
        with suppress(OSError):  # a generator need not read its input
            connection.sendall(stdin)
            connection.shutdown(socket.SHUT_WR)

    def receive(size: int) -> bytes:
        data = bytearray()
        while len(data) < size:
            connection.settimeout(watch.seconds_left())
            try:
                chunk = connection.recv(min(size - len(data), _CHUNK_BYTES))
            except ConnectionResetError:  # it ended with input unread
                break
            if not chunk:
                break
            data += chunk
        return bytes(data)

    connection.settimeout(watch.seconds_left())
    threading.Thread(target=send, daemon=True).start()
    while len(header := receive(_FRAME_HEADER.size)) == _FRAME_HEADER.size:
        stream, size = _FRAME_HEADER.unpack(header)
        (watch.take_stderr if stream == _STDERR else watch.take_stdout)(receive(size))
