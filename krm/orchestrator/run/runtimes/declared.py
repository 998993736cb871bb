"""A third-party function as its config declares it, checked against what the command line allows."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from krm.base.errors import InputError
from krm.base.source import Place, Source
from krm.kyaml.nodes import in_metadata
from krm.kyaml.read.reader import read_document
from krm.model.resources.annotation_names import FUNCTION, FUNCTION_CONTAINER, LEGACY_FUNCTION
from krm.model.resources.resource import Resource
from krm.model.typed.decoding import decode_known_fields
from krm.model.typed.model import Model, Text
from krm.orchestrator.load.paths import display, is_inside
from krm.orchestrator.options import BuildOptions
from krm.orchestrator.run.runtimes.container import Container, Mount, run_container
from krm.orchestrator.run.runtimes.invocation import Invocation
from krm.orchestrator.run.runtimes.process import run_process

_CONTAINER_ENV = {"LOG_TO_STDERR": "true", "STRUCTURED_RESULTS": "true"}


class ContainerSpec(Model):
    image: str = ""
    network: bool = False
    envs: Sequence[Text] = ()
    mounts: Sequence[Mount] = ()


class ExecSpec(Model):
    path: str = ""
    args: Sequence[str] = ()
    envs: Sequence[Text] = ()


class FunctionSpec(Model):
    container: ContainerSpec = ContainerSpec()
    exec: ExecSpec = ExecSpec()
    defer_failure: bool = False
    """Accepted and ignored: the build fails either way."""

    def check(self) -> None:
        if not (self.container.image or self.exec.path):
            raise InputError("field-missing", "a function needs container.image or exec.path", self.at)


class Program(NamedTuple):
    name: str
    run: Callable[[bytes, Invocation], None]


class CallSite(NamedTuple):
    """Where a function is used. `is_remote`: its config or its kustomization was fetched."""

    folder: str
    is_remote: bool
    options: BuildOptions

    def require_local(self, action: str, at: Place) -> None:
        if self.is_remote:
            help = "copy it into your own repository, after reading it"
            raise InputError("function-forbidden", f"a remote base may not {action}", at, help)


def read_spec(config: Resource) -> FunctionSpec | None:
    """Return the function that a config declares, in any of the four places where kustomize looks."""
    annotations, at = config.annotations, config.at.child("metadata", "annotations")
    if key := next(filter(annotations.get, (FUNCTION, LEGACY_FUNCTION)), ""):
        written, at = read_document(Source.embedded(annotations[key], at.child(key)))
    elif image := annotations.get(FUNCTION_CONTAINER):
        written, at = {"container": {"image": image}}, at.child(FUNCTION_CONTAINER)
    elif written := in_metadata(config.body, "configFn"):
        at = config.at.child("metadata", "configFn")
    else:
        return None
    return decode_known_fields(FunctionSpec, written, at)


def declared_program(spec: FunctionSpec, site: CallSite) -> Program:
    if spec.container.image:
        container = _container(spec.container, site)
        return Program(container.image, lambda stdin, invocation: run_container(container, stdin, invocation))
    site.require_local(f"run the program {spec.exec.path}", spec.exec.at)
    if not site.options.enable_exec:
        message = f"the function {spec.exec.path} is a local program, and those are not enabled"
        raise InputError("function-disabled", message, spec.exec.at, "if you trust it, add --enable-exec")
    command = [spec.exec.path, *spec.exec.args]
    env = _variables([*spec.exec.envs, *site.options.env])
    return Program(
        command[0], lambda stdin, invocation: run_process(command, stdin, invocation, site.folder, env)
    )


def _container(spec: ContainerSpec, site: CallSite) -> Container:
    options = site.options
    if spec.network and not options.network:
        message = f"the function {spec.image} asks for a network"
        raise InputError(
            "function-disabled", message, spec.at.child("network"), "if you trust it, add --network"
        )
    if spec.mounts or options.mounts:
        site.require_local("have mounts", spec.at.child("mounts"))
    for entry in spec.envs:
        if "=" not in entry:
            site.require_local(f"read the environment variable {entry}", entry.at)
    return Container(
        spec.image,
        read_only=False,
        network=options.network_name if spec.network else "none",
        user=f"{os.getuid()}:{os.getgid()}" if options.as_current_user else "nobody",
        env=_CONTAINER_ENV | _variables([*spec.envs, *options.env]),
        mounts=[
            *(_confined(mount, site.folder) for mount in spec.mounts),
            *(_parse_mount(flag, site.folder) for flag in options.mounts),
        ],
    )


def _variables(entries: Iterable[str]) -> dict[str, str]:
    """Return the variables that the entries ask for: `KEY=VALUE` sets one, and `KEY` passes on ours."""
    parts = (entry.partition("=") for entry in entries)
    return {
        key: value if sign else os.environ[key] for key, sign, value in parts if sign or key in os.environ
    }


def _confined(mount: Mount, folder: str) -> Mount:
    if mount.type == "tmpfs":
        return mount
    if mount.type == "bind" and not os.path.isabs(mount.src) and "\0" not in mount.src:
        source = os.path.realpath(os.path.join(folder, mount.src))
        if is_inside(source, folder):
            return mount.replace(src=source)
    message = f'the mount "{mount.src}" is not a relative path in or below {display(folder)}'
    raise InputError("path-forbidden", message, mount.at.child("src"), "give other mounts with --mount")


def _parse_mount(flag: str, folder: str) -> Mount:
    fields = {key: value for key, _, value in (part.partition("=") for part in flag.split(","))}
    kind = fields.get("type", "bind")
    source, target = fields.get("src", fields.get("source", "")), fields.get("dst", fields.get("target"))
    if not target or (kind == "bind" and not source):
        help = "write it as type=bind,src=PATH,dst=PATH, and add rw=true for writing"
        raise InputError("field-value", f'--mount "{flag}" lacks a source or a target', help=help)
    source = os.path.join(folder, source) if kind == "bind" else source
    return Mount(type=kind, src=source, dst=target, rw=fields.get("rw") == "true")
