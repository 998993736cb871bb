"""kustomize's older exec plugins: programs that are found by their config's kind and speak manifests."""

import os
import shlex
import tempfile
from collections.abc import Callable

from krm.base.errors import InputError
from krm.base.source import Source
from krm.kyaml.scalars import text_of
from krm.kyaml.write.writer import format_canonical
from krm.model.resources.annotation_names import FUNCTION
from krm.model.resources.resource import Resource
from krm.model.typed.model import Text
from krm.orchestrator.run.runtimes.declared import CallSite, Program
from krm.orchestrator.run.runtimes.invocation import Invocation
from krm.orchestrator.run.runtimes.process import run_process

# Linux refuses a longer variable.
_MOST_VARIABLE_BYTES = 131_000


def legacy_program(config: Resource, site: CallSite, read: Callable[[Text], Source]) -> Program:
    home = _plugin_home()
    path = os.path.normpath("/".join([home, config.group, config.version, config.kind.lower(), config.kind]))
    site.require_local(f"run the plugin {path}", config.at)
    if not path.startswith(f"{home}/") or not os.path.isfile(path):
        message = f"{config} has no annotation {FUNCTION}, and there is no plugin at {path}"
        help = "declare its container or exec there; Go plugins (.so) are not supported"
        raise InputError("function-missing", message, config.at, help)
    arguments = _arguments(config, read)
    text = format_canonical([config.body])
    env = {"KUSTOMIZE_PLUGIN_CONFIG_ROOT": site.folder}
    if len(text.encode()) < _MOST_VARIABLE_BYTES:
        env["KUSTOMIZE_PLUGIN_CONFIG_STRING"] = text

    def run(stdin: bytes, invocation: Invocation) -> None:
        with tempfile.NamedTemporaryFile(prefix="krm-plugin-config-") as file:
            file.write(text.encode())
            file.flush()
            run_process([path, file.name, *arguments], stdin, invocation, site.folder, env)

    return Program(path, run)


def _plugin_home() -> str:
    """Return the first of kustomize's places that exists."""
    xdg = os.environ.get("XDG_CONFIG_HOME")
    places = [
        os.environ.get("KUSTOMIZE_PLUGIN_HOME"),
        xdg and f"{xdg}/kustomize/plugin",
        os.path.expanduser("~/.config/kustomize/plugin"),
        os.path.expanduser("~/kustomize/plugin"),
    ]
    homes = [os.path.abspath(place) for place in places if place]
    return next(filter(os.path.isdir, homes), homes[0])


def _arguments(config: Resource, read: Callable[[Text], Source]) -> list[str]:
    line, file = (
        Text.written(str(text_of(config.body.get(field) or "")), config.at.child(field))
        for field in ("argsOneLiner", "argsFromFile")
    )
    try:
        arguments = shlex.split(line)
    except ValueError as error:
        raise InputError("field-value", f"cannot split argsOneLiner: {error}", line.at) from None
    lines = read(file).text.split("\n") if file else []
    return arguments + [each.lstrip(" ") for each in lines if each.strip(" ")]
