"""The steps for `configMapGenerator` and `secretGenerator`."""

from collections.abc import Iterator

from krm.base.errors import InputError
from krm.base.source import Place
from krm.kyaml.nodes import Map
from krm.model.entries import GeneratorOptions
from krm.model.typed.model import given_fields
from krm.orchestrator.load.kustomization import Kustomization
from krm.orchestrator.operations import Step
from krm.orchestrator.plan.steps import StepMaker

_EXTENSIONS = ("emitStringData", "emitBinaryData")


def generator_steps(make: StepMaker, kustomization: Kustomization) -> Iterator[Step]:
    for name, kind, entries in (
        ("configmap-generator", "ConfigMapGenerator", kustomization.config_map_generator),
        ("secret-generator", "SecretGenerator", kustomization.secret_generator),
    ):
        for entry in entries:
            fields = given_fields(entry)
            fields |= compat_fields(fields, entry.at, make.options.compat)
            if "generator_options" in vars(kustomization):
                fields["options"] = _combined(kustomization.generator_options, entry.options)
            yield make.builtin(name, kind, entry.at, fields)


def compat_fields(fields: Map, at: Place, compat: bool) -> Map:
    """Return the switch that `--compat` sets on a generator, and refuse our extensions under it."""
    for field in _EXTENSIONS:
        if compat and field in fields:
            message = f"kustomize does not know {field}"
            raise InputError(
                "compat-extension", message, at.child(field), "remove it, or build without --compat"
            )
    return {"kustomizeMerge": True} if compat else {}


def _combined(shared: GeneratorOptions, own: GeneratorOptions) -> GeneratorOptions:
    return GeneratorOptions(
        labels={**shared.labels, **own.labels},
        annotations={**shared.annotations, **own.annotations},
        disable_name_suffix_hash=shared.disable_name_suffix_hash or own.disable_name_suffix_hash,
        immutable=shared.immutable or own.immutable,
    )
