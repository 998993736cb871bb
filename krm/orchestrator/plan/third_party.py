"""The step for a function that is not ours: a container, a local program, or a legacy plugin."""

from krm.base.errors import FunctionMissing, InputError
from krm.model.resources.resource import Resource
from krm.orchestrator.operations import Role, Step
from krm.orchestrator.plan.steps import StepMaker
from krm.orchestrator.run.runtimes import hosting, returned_items
from krm.orchestrator.run.runtimes.declared import CallSite, declared_program, read_spec
from krm.orchestrator.run.runtimes.invocation import Invocation
from krm.orchestrator.run.runtimes.legacy import legacy_program
from krm.sdk import Config, Function, ResourceList


def third_party_step(make: StepMaker, config: Resource, role: Role) -> Step:
    spec = read_spec(config)
    if not make.options.enable_alpha_plugins:
        flags = "--enable-alpha-plugins" + (" --enable-exec" if spec and not spec.container.image else "")
        message = f"the function for {config} is not enabled"
        raise InputError("function-disabled", message, config.at, f"if you trust it, add {flags}")
    site = CallSite(make.directory.path, make.is_remote(config), make.options)
    if spec:
        program = declared_program(spec, site)
    else:
        try:
            program = legacy_program(config, site, lambda path: make.loader.file(make.directory, path))
        except FunctionMissing:
            from krm.orchestrator.plan.installed_steps import installed_step

            if step := installed_step(make, config, role):
                return step
            raise

    def run(items: ResourceList, _: Config) -> None:
        sent = [] if role == "generator" else list(items)
        request = hosting.format_request(sent, config) if spec else hosting.format_manifests(sent)
        invocation = Invocation(f"{program.name} ({config})", config.at)
        program.run(request.encode(), invocation)
        origins, warnings = hosting.read_answer(invocation, sent, make.options.on_stderr)
        items.results += warnings
        if role == "generator":
            returned_items.take_generated(items, origins, kustomize_merge=make.options.compat)
        elif role == "validator":
            returned_items.take_validated(items, origins)
        else:
            returned_items.take_transformed(items, origins)

    generates = role == "generator"
    function = Function(program.name, (Config,), run, generator=generates, pure=False, copies=not generates)
    return Step(function, Config(at=config.at), config.at, role)
