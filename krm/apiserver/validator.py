"""Validate objects as the API server of one Kubernetes release would.

validator = Validator("1.34", [items.schema])
for problem in validator.validate(resource).problems:
    print(problem.path, problem.message)
"""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from krm.apiserver import api_versions, custom_kinds
from krm.apiserver.custom_kinds import CustomKind
from krm.apiserver.custom_objects import validate_custom_object, validate_metadata
from krm.apiserver.kubernetes.features import FeatureGates, Features, features_of
from krm.apiserver.kubernetes.releases import builtin_kinds, minor_of, nearest_release
from krm.apiserver.problems import DEPRECATED, UNKNOWN_FIELD, Problem, missing
from krm.apiserver.reading import Reader
from krm.apiserver.root_causes import root_causes
from krm.apiserver.rules import validate_builtin_object
from krm.apiserver.shapes import definitions_of
from krm.base.hashing import fingerprint
from krm.kyaml.nodes import Map, dig
from krm.model.resources.resource import Resource
from krm.model.schema.types import Schema, Type

if TYPE_CHECKING:
    from krm.apiserver.catalogs.catalog import Catalog

_MOST_REMEMBERED = 20_000  # objects of one type


class Verdict(NamedTuple):
    problems: list[Problem]
    has_schema: bool
    """False if there is no schema for the object's kind, so that only its metadata is validated."""


class _TypeValidator:
    """Validates the objects of one type. Equal objects, as overlays and clusters share them, cost one run."""

    def __init__(self, check: Callable[[Map, Reader], list[Problem]], *, has_schema: bool = True) -> None:
        self._check = check
        self.has_schema = has_schema
        self._verdicts: dict[str, Verdict] = {}

    def validate(self, body: Map, *, is_final: bool) -> Verdict:
        if not is_final:  # the verdict also rests on spellings that `repr` hides
            return self._verdict(body, Reader(is_final=False))
        key = fingerprint(body)
        if key not in self._verdicts:
            if len(self._verdicts) >= _MOST_REMEMBERED:
                self._verdicts.clear()
            self._verdicts[key] = self._verdict(body, Reader())
        return self._verdicts[key]

    def _verdict(self, body: Map, reader: Reader) -> Verdict:
        body = decrypted(body)
        problems = self._check(body, reader)
        return Verdict(root_causes(problems, body) if problems else [], self.has_schema)


class Validator:
    """The validation of one cluster's API server.

    `sources` hold CRDs and OpenAPI documents. Of several that know a kind, the first decides.
    `catalogs` are asked for the kinds that no source knows. `is_final` says that the objects are a
    build's output, which no other YAML library will read first.
    """

    def __init__(
        self,
        version: str,
        sources: Sequence[Schema] = (),
        *,
        catalogs: "Sequence[Catalog]" = (),
        feature_gates: FeatureGates = (),
        is_final: bool = True,
    ) -> None:
        self.version = version
        self.release = nearest_release(version)
        self.is_newer = bool(version) and minor_of(version) > minor_of(self.release)
        self._features = features_of(minor_of(self.release), feature_gates)
        self._sources = sources
        self._catalogs = catalogs
        self._is_final = is_final
        self._by_type: dict[Type, _TypeValidator | Problem] = {}
        self._custom_kinds: dict[Type, CustomKind] = {}

    def validate(self, resource: Resource) -> Verdict:
        """Return what the server says to a new object. Raises InputError if a catalog cannot be read."""
        found = self._validator_of(resource)
        if isinstance(found, Problem):
            problems = root_causes([found], resource.body)  # a placeholder makes it a note
            return Verdict(problems, has_schema=problems[0].severity == "error")
        return found.validate(resource.body, is_final=self._is_final)

    def lacks_crd(self, resource: Resource) -> bool:
        """Return whether the object is of a custom kind that no source describes."""
        tag = resource.group, resource.version, resource.kind
        found = self._validator_of(resource)
        if kind := self._custom_kinds.get(tag):
            return bool(kind.project or kind.assumption)
        return not (isinstance(found, Problem) or found.has_schema)

    def refusals_of_update(self, old: Resource, new: Resource) -> list[Problem]:
        """Return the rules of a custom kind that read `oldSelf`, and refuse this change."""
        self._validator_of(new)
        if (kind := self._custom_kinds.get((new.group, new.version, new.kind))) is None:
            return []
        from krm.apiserver.custom_updates import broken_transition_rules

        return broken_transition_rules(kind, decrypted(old.body), decrypted(new.body))

    def _validator_of(self, resource: Resource) -> _TypeValidator | Problem:
        """Return what validates objects of the resource's type, or what is wrong with the type."""
        tag = resource.group, resource.version, resource.kind
        if tag not in self._by_type:
            api_version = resource.api_version
            if f"{api_version}/{resource.kind}" in builtin_kinds(self.release):
                self._by_type[tag] = _builtin_validator(
                    api_version, resource.kind, self.release, self._features, self.is_newer
                )
            elif isinstance(found := self._custom_kind(tag, api_version), CustomKind):
                self._custom_kinds[tag] = found
                self._by_type[tag] = _custom_validator(found, api_version)
            elif found and found.severity == "error":
                self._by_type[tag] = found
            else:
                self._by_type[tag] = _metadata_validator(resource.group, self.release, found)
        return self._by_type[tag]

    def _custom_kind(self, tag: Type, api_version: str) -> CustomKind | Problem | None:
        group, version, kind = tag
        builtin = definitions_of(self.release)
        crds = [crd for source in self._sources for crd in source.crds_of(group, kind)]
        if serving := next((crd for crd in crds if version in crd.served_versions), None):
            return custom_kinds.kind_from_crd(serving, version, builtin)
        if crds and crds[0].served_versions:
            return api_versions.problem_of_custom_version(api_version, crds[0].served_versions)
        documents = (document for source in self._sources for document in source.documents)
        if documented := custom_kinds.kind_from_documents(documents, tag, builtin):
            return documented
        if not (api_version and kind):
            return missing("kind" if api_version else "apiVersion")
        if problem := api_versions.problem_of_unserved_kind(api_version, kind, self.release):
            return problem
        pulled = (catalog.find_pulled(tag) for catalog in self._catalogs)
        if entry := next((each for each in pulled if each and each.crd), None):
            return custom_kinds.kind_from_catalog(entry, builtin)
        # A public catalog often lags behind the shipped schemas.
        if (name := f"{api_version}/{kind}") in custom_kinds.shipped_kinds():
            return custom_kinds.shipped_kind(name, builtin)
        problem = api_versions.problem_of_unshipped_api(api_version, kind, custom_kinds.shipped_kinds())
        if problem and problem.severity == "error":
            return problem
        if entry := next(filter(None, (each.find(tag, self.version) for each in self._catalogs)), None):
            found = custom_kinds.kind_from_catalog(entry, builtin)
            return found._replace(about_api=(problem,)) if problem else found
        return problem


def decrypted(body: Map) -> Map:
    """Return the object without the field that SOPS takes away as it decrypts."""
    is_for_an_operator = str(body.get("kind")).endswith("SopsSecret")  # which decrypts it in the cluster
    if is_for_an_operator or dig(body, "sops", "mac") is None:
        return body
    return {key: value for key, value in body.items() if key != "sops"}


@cache
def _builtin_validator(
    api_version: str, kind: str, release: str, features: Features, is_newer: bool
) -> _TypeValidator:
    entry = builtin_kinds(release)[f"{api_version}/{kind}"]
    shape = definitions_of(release).named(entry.definition)
    about_api = api_versions.problems_of_served_kind(api_version, kind, release)

    def check(body: Map, reader: Reader) -> list[Problem]:
        data = reader.read(body, shape)
        problems = about_api + validate_builtin_object(entry, data, reader.problems, features)
        if not is_newer:
            return problems
        reason = f"according to Kubernetes {release}"
        return [each.assuming(reason) if each.code == UNKNOWN_FIELD else each for each in problems]

    return _TypeValidator(check)


@lru_cache(maxsize=1024)
def _custom_validator(kind: CustomKind, api_version: str) -> _TypeValidator:
    about_api = list(kind.about_api)
    if kind.deprecation is not None:
        message = f"{api_version} is deprecated"
        about_api.append(Problem(DEPRECATED, ("apiVersion",), message, kind.deprecation, severity="warning"))
    return _TypeValidator(lambda body, reader: about_api + validate_custom_object(kind, body, reader))


@lru_cache(maxsize=1024)
def _metadata_validator(group: str, release: str, warning: Problem | None) -> _TypeValidator:
    shape = definitions_of(release).object_meta()
    about_api = [warning] if warning else []
    return _TypeValidator(
        lambda body, reader: about_api + validate_metadata(group, body, shape, reader), has_schema=False
    )
