"""The step for one config under `generators:`, `transformers:` or `validators:`."""

import os
import re

import krm_functions
from krm.base.errors import InputError
from krm.base.suggestion import did_you_mean
from krm.kyaml.nodes import Map, in_metadata, require_string_keys, to_json_data
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.model.typed.decoding import decode
from krm.model.typed.model import fields_of
from krm.model.typed.unquoted_values import require_quoted
from krm.orchestrator.emit.printable_keys import require_printable_keys
from krm.orchestrator.load.kustomization import Metadata
from krm.orchestrator.operations import Role, Step
from krm.orchestrator.plan.generator_steps import compat_fields
from krm.orchestrator.plan.steps import StepMaker
from krm.sdk import Function
from krm.sdk.declaration.config import API_VERSION

# kustomize's kinds, and the function for each, so that finding one imports no other.
_BUILTIN_GENERATORS = {
    "ConfigMapGenerator": "configmap-generator",
    "SecretGenerator": "secret-generator",
    "IAMPolicyGenerator": "iam-policy-generator",
    "HelmChartInflationGenerator": "helm-chart",
}
_BUILTIN_TRANSFORMERS = {
    "AnnotationsTransformer": "annotations",
    "HashTransformer": "name-hash",
    "ImageTagTransformer": "image",
    "LabelTransformer": "labels",
    "NamespaceTransformer": "namespace",
    "PatchJson6902Transformer": "patch",
    "PatchStrategicMergeTransformer": "patch",
    "PatchTransformer": "patch",
    "PrefixSuffixTransformer": "name-affix",
    "PrefixTransformer": "name-affix",
    "SuffixTransformer": "name-affix",
    "ReplacementTransformer": "replacements",
    "ReplicaCountTransformer": "replicas",
    "ValueAddTransformer": "value-add",
}
BUILTIN_KINDS = (*_BUILTIN_GENERATORS, *_BUILTIN_TRANSFORMERS)
_OF_GENERATORS = ("name", "namespace", "behavior", "literals", "files", "envs", "labels", "annotations")
# By kind: the fields, besides a selector's, in which a number does not do for a string.
_QUOTED_FIELDS = {
    "ConfigMapGenerator": _OF_GENERATORS,
    "SecretGenerator": (*_OF_GENERATORS, "type"),
    "IAMPolicyGenerator": ("name", "namespace", "projectid"),
    "HelmChartInflationGenerator": ("name", "namespace", "version", "releasename", "kubeversion"),
    "ReplacementTransformer": ("sourcevalue", "fieldpath", "fieldpaths", "delimiter", "labelselector"),
}
# By kind: a field that our function has and kustomize's lacks, and what to do instead.
_IGNORED_FIELDS = {
    "ConfigMapGenerator": ("env", "list it under envs:"),
    "SecretGenerator": ("env", "list it under envs:"),
    "NamespaceTransformer": ("namespace", "write it as metadata.namespace"),
    "PrefixTransformer": ("suffix", "use a PrefixSuffixTransformer"),
    "SuffixTransformer": ("prefix", "use a PrefixSuffixTransformer"),
}


def plugin_step(make: StepMaker, config: Resource, role: Role, results: list[Result]) -> Step:
    if config.api_version == API_VERSION and _names_other_program(config):
        from krm.orchestrator.plan.third_party import third_party_step

        return third_party_step(make, config, role)
    if config.kind == "HelmChartInflationGenerator" and config.api_version in ("builtin", API_VERSION):
        from krm.orchestrator.plan.helm_steps import hosted, require_helm_enabled

        require_helm_enabled(make, config.at)
        return hosted(make, _step(make, config, role, results))
    return _step(make, config, role, results)


def _names_other_program(config: Resource) -> bool:
    """Return whether a function annotation names anything but the built-in for the config's kind."""
    if not (config.annotations or in_metadata(config.body, "configFn")):
        return False
    from krm.orchestrator.run.runtimes.declared import read_spec

    if (spec := read_spec(config)) is None:
        return False
    function = krm_functions.for_kind(config.kind)
    if function is None:
        return True
    if image := spec.container.image:
        return re.search(rf"(^|/)krm/({function.name}|krm-fn)([:@]|$)", image) is None
    command = [os.path.basename(spec.exec.path), *spec.exec.args]
    return command not in (["krm-fn"], ["krm-fn", function.name], ["krm", "fn"], ["krm", "fn", function.name])


def _step(make: StepMaker, config: Resource, role: Role, results: list[Result]) -> Step:
    if config.api_version == API_VERSION:
        return _krm_step(make, config, role)
    require_string_keys(config.body)  # kustomize prints a config before it reads it
    if config.api_version == "builtin":
        return _builtin_step(make, config, role, results)
    from krm.orchestrator.plan.third_party import third_party_step

    return third_party_step(make, config, role)


def _krm_step(make: StepMaker, config: Resource, role: Role) -> Step:
    function = krm_functions.for_kind(config.kind)
    if function is None:
        from krm.orchestrator.plan.installed_steps import installed_step

        if step := installed_step(make, config, role):
            return step
        message = f"no function takes the kind {config.kind}"
        help = did_you_mean(config.kind, krm_functions.all_kinds())
        raise InputError("function-unknown", message, config.at.child("kind"), help)
    return make.configured(function, config.body, config.at, role)


def _builtin_step(make: StepMaker, config: Resource, role: Role, results: list[Result]) -> Step:
    kinds = _BUILTIN_GENERATORS if role == "generator" else _BUILTIN_TRANSFORMERS
    if config.kind not in kinds:
        message = f"kustomize has no built-in {role} called {config.kind}"
        raise InputError(
            "function-unknown", message, config.at.child("kind"), did_you_mean(config.kind, kinds)
        )
    function = krm_functions.load(kinds[config.kind])
    ignored: list[InputError] = []
    fields = _as_kustomize_reads(make, config, function, results)
    step = make.configured(function, fields, config.at, role, ignored)
    results += (Result("warning", "field-ignored", f"{e.message} is ignored", e.at, e.help) for e in ignored)
    return step


def _as_kustomize_reads(make: StepMaker, config: Resource, function: Function, results: list[Result]) -> Map:
    """Return the config's fields, with kustomize's defaults in place of our functions' own."""
    known = {field.key for field in fields_of(function.kinds[config.kind])}
    fields = {key: value for key, value in to_json_data(config.body).items() if value is not None}
    if function.name != "name-affix":
        settings = {key: value for key, value in fields.items() if key.lower() != "valuesinline"}
        require_quoted(settings, config.at, _QUOTED_FIELDS.get(config.kind, ()))
    elif type(specs := fields.get("fieldSpecs")) is list:  # kustomize reads these with another library
        fields["fieldSpecs"] = [spec for spec in specs if spec is not None]
    if config.kind in ("NamespaceTransformer", "ConfigMapGenerator", "SecretGenerator"):
        metadata = decode(Metadata, fields["metadata"], config.at.child("metadata"), ignored=[])
        fields["metadata"] |= {"name": metadata.name, "namespace": metadata.namespace}
    if config.kind == "LabelTransformer" and fields.get("fieldSpecs") and type(fields.get("labels")) is dict:
        require_printable_keys(fields["labels"], config.at.child("labels"))
    if "likeKustomize" in known:
        fields["likeKustomize"] = True
    if "kustomizeMerge" in known:
        fields |= compat_fields(fields, config.at, make.options.compat)
    ignored, help = _IGNORED_FIELDS.get(config.kind, ("", ""))
    for key in [key for key in fields if ignored and str(key).lower() == ignored]:
        if fields.pop(key) not in (None, "", config.namespace):
            message = f'a built-in {config.kind} ignores "{key}"'
            results.append(Result("warning", "field-ignored", message, config.at.child(key), help))
    if config.kind == "ValueAddTransformer" and not fields.get("value"):
        fields["value"] = os.path.basename(make.directory.path)
    if "fieldSpecs" in known and not any(str(key).lower() == "fieldspecs" for key in fields):
        fields["fieldSpecs"] = []
        if function.name == "name-affix":
            raise InputError("field-missing", f"a built-in {config.kind} needs fieldSpecs", config.at)
        if function.name in ("labels", "annotations"):
            message = f"a built-in {config.kind} without fieldSpecs changes nothing"
            help = f"add fieldSpecs, or use apiVersion: {API_VERSION}, which has defaults"
            results.append(Result("warning", "field-ignored", message, config.at, help))
    return fields
