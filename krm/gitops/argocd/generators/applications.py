"""Turn an ApplicationSet into its Applications.

applications, gaps = generate_applications(application_set, spec, inputs, results)
"""

from typing import Any

from krm.base.codes import code_named
from krm.base.errors import InputError, UnpredictableTemplate
from krm.base.source import Path, Place, Source
from krm.gitops.argocd.generators.filling import Filler
from krm.gitops.argocd.generators.parameters import Parameters
from krm.gitops.argocd.generators.running import GeneratorInputs, GeneratorRun, Known
from krm.gitops.argocd.generators.spec import ApplicationSetSpec
from krm.gitops.argocd.generators.template_patch import patched, with_defaults
from krm.gitops.argocd.places import PlaceWithOrigins
from krm.gitops.argocd.spec import GROUP, RESOURCES_FINALIZER, ApplicationTemplate
from krm.gitops.argocd.stored_form import stored_form
from krm.gitops.argocd.unknowns import NotExpanded
from krm.kyaml.nodes import Map, leaves, to_yaml11_data
from krm.kyaml.read.reader import read_document
from krm.kyaml.scalars import describe_type
from krm.model.items.results import Result
from krm.model.items.severity import adjust_severity
from krm.model.resources.resource import Resource
from krm.model.typed.decoding import decode


def generate_applications(
    owner: Resource, spec: ApplicationSetSpec, inputs: GeneratorInputs, results: list[Result]
) -> tuple[list[Resource], list[NotExpanded]]:
    """Return the Applications that can be known, and the reasons why there may be more."""
    if spec.template is None:
        raise InputError("field-missing", 'the field "template" is required', spec.at)
    found: list[Result] = []
    run = GeneratorRun(spec, inputs, found)
    applications: dict[str, tuple[Resource, Parameters]] = {}
    try:
        for index, entry in enumerate(spec.generators):
            for application, parameters in _from_entry(run, entry, spec.at.child("generators", index), owner):
                if application.name in applications:
                    raise _repeated_name(application, parameters, applications[application.name][1])
                applications[application.name] = application, parameters
    finally:
        if not applications:
            found = [
                adjust_severity(r, "unmatched-in-every-use") if code_named(r.code).unmatched else r
                for r in found
            ]
        results += found
    return [application for application, _ in applications.values()], run.gaps


def _from_entry(
    run: GeneratorRun, entry: Any, at: Place, owner: Resource
) -> list[tuple[Resource, Parameters]]:
    generated = []
    try:
        for generator, sets in run.run_entry(entry, at):
            template, template_at = _template_for(generator, run.spec, run.results)
            generated += [(_application(run, template, template_at, each, owner), each) for each in sets]
    except UnpredictableTemplate as error:
        run.gaps.append(NotExpanded(error.message, error.at, code=error.code))
    except NotExpanded as gap:
        run.gaps.append(gap)
    return generated


def _template_for(generator: Known, spec: ApplicationSetSpec, results: list[Result]) -> tuple[Map, Place]:
    template = _checked_template(spec.template, spec.at.child("template"), results)
    origins: dict[Path, Place] = {}
    if generator.template:
        at = generator.at.child("template")
        own = _checked_template(generator.template, at, results)
        origins = {path: at.child(*path) for path, value in leaves(own) if value}
        template = with_defaults(own, template)
    return template, PlaceWithOrigins(spec.at.child("template"), origins)


def _checked_template(data: Any, at: Place, results: list[Result]) -> Map:
    template: Map = stored_form(ApplicationTemplate, data, at, results)
    decode(ApplicationTemplate, template, at)
    for path, value in leaves(template):
        if value is None and "valuesObject" in path and isinstance(path[-1], str):
            message = f'an ApplicationSet drops the null of "{path[-1]}", so the chart keeps its default'
            help = 'write the values as text, under "values"'
            results.append(Result("warning", "field-ignored", message, at.child(*path), help))
    return template


def _application(
    run: GeneratorRun, template: Map, at: Place, parameters: Parameters, owner: Resource
) -> Resource:
    filler = Filler(run.language, parameters, run.results)
    if parameters.values:  # with none, Argo CD takes the template as it is
        template = filler.fill(template, at)
        if not run.spec.sync_policy.preserve_resources_on_deletion:
            template["metadata"].setdefault("finalizers", [RESOURCES_FINALIZER])
    origins = filler.origins
    if run.spec.template_patch:
        template = _with_patch(template, run, filler, origins)
    place = PlaceWithOrigins(at, origins)
    body = stored_form(ApplicationTemplate, template, place, run.results)
    if run.spec.template_patch:
        decode(ApplicationTemplate, body, place)
    application = Resource({"apiVersion": f"{GROUP}/v1alpha1", "kind": "Application", **body}, place)
    application.set_metadata("namespace", owner.namespace)
    application.read_identity()
    if not application.name:
        raise InputError(
            "resource-invalid", "the template gives an Application no name", at.child("metadata")
        )
    return application


def _with_patch(template: Map, run: GeneratorRun, filler: Filler, origins: dict[Path, Place]) -> Map:
    at = run.spec.template_patch.at
    text = filler.fill_text(run.spec.template_patch, at)
    try:
        patch = to_yaml11_data(read_document(Source("", text.encode()))[0]) or {}
    except InputError as error:
        help = f"the parameters come from {filler.parameters.at.position()}"
        raise InputError(
            error.code, f"templatePatch, once rendered, is not valid: {error.message}", at, help
        ) from None
    if type(patch) is not dict:
        raise InputError("field-type", f"templatePatch must give a map, not {describe_type(patch)}", at)
    patch = {key: value for key, value in patch.items() if key not in ("apiVersion", "kind")}
    origins |= dict.fromkeys((path for path, _ in leaves(patch)), at)
    result = patched(template, patch, at)
    if type(spec := result.setdefault("spec", {})) is dict:
        result["spec"] = spec | {"project": template["spec"]["project"]}
    return result


def _repeated_name(application: Resource, parameters: Parameters, earlier: Parameters) -> InputError:
    message = f'the ApplicationSet generates two Applications named "{application.name}"'
    help = (
        f"the first comes from {earlier.at.position()}; put a parameter that differs into the template's name"
    )
    return InputError("argocd-name-repeated", message, parameters.at, help)
