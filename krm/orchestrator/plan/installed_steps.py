"""The step for a function of an installed package, which runs in this process under every runtime."""

import sys
from contextlib import chdir, redirect_stdout

from krm.base.errors import InputError
from krm.model.names.history import record_edited_name
from krm.model.resources.annotation_names import UNRECORDED_NAME
from krm.model.resources.manifests import require_identity
from krm.orchestrator.installed import installed_plugins, load_by_kind
from krm.orchestrator.operations import Role, Step
from krm.orchestrator.plan.steps import StepMaker
from krm.sdk import Config, Function, Resource, ResourceList
from krm.sdk.declaration.crashes import crash_error
from krm.sdk.declaration.ordinary_python import run_body


def installed_step(make: StepMaker, config: Resource, role: Role) -> Step | None:
    """Return the step for a config that no built-in takes, or None if no installed function does either."""
    at = config.at.child("kind")
    if not make.options.enable_alpha_plugins:
        if names := ", ".join(plugin.name for plugin in installed_plugins()):
            message = f"no built-in function takes the kind {config.kind}, and installed ones are not enabled"
            raise InputError("function-disabled", message, at, f"to use {names}, add --enable-alpha-plugins")
        return None
    try:
        function = load_by_kind(config.kind)
        if function is None:
            return None
        if not function.pure and make.is_remote(config):
            message = f"a remote base cannot run {function.name}, which needs programs or the network"
            raise InputError("function-disabled", message, at, "copy the base into your repository")
        return make.configured(_hosted(function, make.directory.path), config.body, config.at, role)
    except InputError as error:
        error.at = error.at or at
        raise
    except Exception as error:  # in the config's `check`, `normalized` or `paths`
        crash = crash_error(error)
        crash.at = at
        raise crash from None


def _hosted(function: Function, folder: str) -> Function:
    """Return the function with the care that it gets from `run` when it is a program of its own."""

    def body(items: ResourceList, config: Config) -> None:
        before = {resource: (resource.current, resource.previous) for resource in items}
        try:
            with redirect_stdout(sys.stderr), chdir(folder):  # as under `exec:`
                run_body(function.body, items, config)
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            raise crash_error(error) from None
        for resource in items:
            items.changed(resource)
            require_identity(resource)
            if resource in before and record_edited_name(resource, *before[resource]):
                resource.marks = {key: text for key, text in resource.marks.items() if key != UNRECORDED_NAME}
                items.changed(resource)

    # As `body` converts the values, it counts as built in. It is not pure, since there is no image of it.
    return function.replace(body=body, is_built_in=True, pure=False)
