"""Validate objects as the API server of one Kubernetes release would.

validator = Validator("1.34", [items.schema])
for problem in validator.judge(resource).problems:
    print(problem.path, problem.message)
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from krm.apiserver import api_versions, custom_kinds
from krm.apiserver.custom_objects import validate_custom_object
from krm.apiserver.kubernetes.releases import builtin_kinds, minor_of
from krm.apiserver.problems import DEPRECATED, Problem, missing
from krm.apiserver.reading import Reader
from krm.apiserver.root_causes import root_causes
from krm.apiserver.rules import validate_builtin_object
from krm.apiserver.shapes import Definitions, definitions_of
from krm.base.errors import InputError
from krm.kyaml.nodes import Map, dig
from krm.model.resources.resource import Resource
from krm.model.schema.crd import Crd
from krm.model.schema.types import Schema

_KindValidator = Callable[[Map, Reader], list[Problem]]


class Verdict(NamedTuple):
    problems: list[Problem]
    has_schema: bool
    """False if there is no schema for the object's kind, so that nothing is known of it."""


class Validator:
    """`sources` hold CRDs and OpenAPI documents. Of several that know a kind, the first decides.

    `is_final` says that the objects are a build's output, which no other YAML library will read first.
    """

    def __init__(self, release: str, sources: Sequence[Schema] = (), *, is_final: bool = True) -> None:
        self._release = release
        self._sources = sources
        self._is_final = is_final
        self._by_type: dict[tuple[str, str], _KindValidator | Problem | None] = {}

    def judge(self, resource: Resource) -> Verdict:
        tag = resource.api_version, resource.kind
        if tag not in self._by_type:
            self._by_type[tag] = self._validator_of(resource)
        found = self._by_type[tag]
        if found is None:
            return Verdict([], has_schema=False)
        if isinstance(found, Problem):
            problems = root_causes([found], resource.body)
            return Verdict(problems, has_schema=problems[0].severity == "error")
        body = resource.body
        if dig(body, "sops", "mac") is not None:  # SOPS takes its own field away as it decrypts
            body = {key: value for key, value in body.items() if key != "sops"}
        problems = found(body, Reader(is_final=self._is_final))
        return Verdict(root_causes(problems, body) if problems else [], has_schema=True)

    def _validator_of(self, resource: Resource) -> _KindValidator | Problem | None:
        """Return what validates objects of this type, what is wrong with the type, or None if unknown."""
        api_version, kind = resource.api_version, resource.kind
        name = f"{api_version}/{kind}"
        if name in builtin_kinds(self._release):
            return _builtin_validator(api_version, kind, self._release)
        builtin = definitions_of(self._release)
        crds = [crd for source in self._sources for crd in source.crds_of(resource.group, kind)]
        serving = next((crd for crd in crds if resource.version in custom_kinds.served_versions(crd)), None)
        if serving:
            return _custom_validator(_kind_from_crd(serving, resource.version, builtin), api_version)
        if crds and (served := custom_kinds.served_versions(crds[0])):
            return api_versions.problem_of_custom_version(api_version, served)
        documents = (document for source in self._sources for document in source.documents)
        tag = resource.group, resource.version, kind
        if documented := custom_kinds.kind_from_documents(documents, tag, builtin):
            return _custom_validator(documented, api_version)
        if name in custom_kinds.shipped_kinds():
            return _custom_validator(custom_kinds.shipped_kind(name, builtin), api_version)
        if not (api_version and kind):
            return missing("kind" if api_version else "apiVersion")
        problem = api_versions.problem_of_unserved_kind(api_version, kind, self._release)
        return problem or api_versions.problem_of_unshipped_api(
            api_version, kind, custom_kinds.shipped_kinds()
        )


@cache
def _builtin_validator(api_version: str, kind: str, release: str) -> _KindValidator:
    entry = builtin_kinds(release)[f"{api_version}/{kind}"]
    shape = definitions_of(release).named(entry.definition)
    about_api = api_versions.problems_of_served_kind(api_version, kind, release)
    minor = minor_of(release)

    def validate(body: Map, reader: Reader) -> list[Problem]:
        data = reader.read(body, shape)
        return about_api + validate_builtin_object(entry, data, reader.problems, minor)

    return validate


def _kind_from_crd(crd: Crd, version: str, builtin: Definitions) -> custom_kinds.CustomKind | None:
    """Return the compiled version of a CRD. It is kept on the CRD, which many builds may share."""
    if (version, builtin) not in crd.compiled:
        try:
            crd.compiled[version, builtin] = custom_kinds.kind_from_crd(crd, version, builtin)
        except InputError:  # a repeated key, which is reported for the CRD itself
            crd.compiled[version, builtin] = None
    kind: custom_kinds.CustomKind | None = crd.compiled[version, builtin]
    return kind


def _custom_validator(kind: custom_kinds.CustomKind | None, api_version: str) -> _KindValidator | None:
    if kind is None:
        return None
    about_api = []
    if kind.deprecation is not None:
        message = f"{api_version} is deprecated"
        about_api.append(Problem(DEPRECATED, ("apiVersion",), message, kind.deprecation, severity="warning"))
    return lambda body, reader: about_api + validate_custom_object(kind, body, reader)
