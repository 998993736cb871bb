"""Run a function in a container, on the engine that DOCKER_HOST names."""

import os
import uuid
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from typing import Any, NamedTuple

from krm.model.typed.model import EMPTY, Model
from krm.orchestrator.run.runtimes.attached_socket import send_and_receive
from krm.orchestrator.run.runtimes.invocation import Invocation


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


def run_container(container: Container, stdin: bytes, invocation: Invocation) -> None:
    """Run a container on this input, and remove it whatever happens."""
    try:
        import docker
    except ImportError:
        help = 'install krm with its extra "docker", or run: pip install docker'
        raise invocation.error("engine-unavailable", "needs the Python package docker", help) from None
    try:
        engine = _connect()
    except docker.errors.DockerException as error:
        help = f"start Docker, or set DOCKER_HOST to its or Podman's socket\n{error}"
        raise invocation.error(
            "engine-unavailable", "needs a container engine, and none answers", help
        ) from None
    with closing(engine):
        try:
            _require_image(engine, container.image, invocation)
            _run(engine, container, stdin, invocation)
        except (docker.errors.DockerException, OSError) as error:
            reason = getattr(error, "explanation", None) or error
            raise invocation.error("function-failed", f"cannot run in {container.image}: {reason}") from None


def _connect() -> Any:
    import docker

    if not os.environ.get("DOCKER_TLS_VERIFY"):
        return docker.from_env().api

    class Client(docker.APIClient):  # type: ignore[misc]
        def merge_environment_settings(self, *arguments: Any) -> Any:
            # requests would let REQUESTS_CA_BUNDLE replace the authority in DOCKER_CERT_PATH.
            return super().merge_environment_settings(*arguments) | {"verify": self.verify}

    return Client(**docker.utils.kwargs_from_env())


def _require_image(engine: Any, image: str, invocation: Invocation) -> None:
    from docker.errors import APIError, NotFound

    with suppress(NotFound):
        engine.inspect_image(image)
        return
    help = 'build it; for krm\'s own images, run "make images" or name others with --catalog'
    if not image.startswith("localhost/"):  # such a name means that no registry has it
        try:
            # Once a pull has begun, the engine has answered 200, and reports a failure among the progress.
            errors = [
                each["error"] for each in engine.pull(image, stream=True, decode=True) if "error" in each
            ]
        except APIError as error:
            errors = [error.explanation]
        if not errors:
            return
        help = f"the pull failed: {errors[-1]}"
    raise invocation.error("function-missing", f"needs the image {image}, which is not there", help)


def _run(engine: Any, container: Container, stdin: bytes, invocation: Invocation) -> None:
    from docker.errors import NotFound

    # Named beforehand, it can be removed even if Ctrl-C cuts off the engine's answer.
    name = f"krm-{uuid.uuid4().hex}"
    with invocation.running():
        try:
            _create(engine, container, name)
            attached = engine.attach_socket(name, {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1})
            with closing(attached):
                engine.start(name)
                # For a Unix socket the SDK gives a wrapper that can only read.
                send_and_receive(getattr(attached, "_sock", attached), stdin, invocation)
            invocation.status = engine.wait(name, timeout=invocation.seconds_left())["StatusCode"]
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
