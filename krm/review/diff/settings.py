"""Find where a change to `.krm.yaml` or `.krm/schemas` hides something from this review or later ones."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Literal

from krm.apiserver.catalogs.entries import CatalogEntry
from krm.apiserver.kubernetes.features import gates_by_name
from krm.base.codes import code_named
from krm.base.errors import InputError
from krm.base.source import keys_in
from krm.gitops.core.config import FILE_NAME, SEVERITIES, RepositoryConfig
from krm.gitops.core.repository import Repository
from krm.gitops.discovery.manifests import EXTENSIONS
from krm.kyaml.nodes import leaves
from krm.model.items.findings import WEIGHTS, Policy, abridged
from krm.orchestrator.load.files import read_file
from krm.orchestrator.load.given_schemas import PULLED_FOLDER
from krm.review.diff.trees import Trees

_LIFTING_KEYWORDS = {"additionalProperties", "nullable", "x-kubernetes-preserve-unknown-fields"}


def hold_back_exclusions(trees: Trees) -> list[str]:
    """Have both sides exclude only what both exclude, and return what the new settings would hide."""
    old, new = trees.old.repository, trees.new.repository
    if trees.checkout is None or not trees.changed.touches([f"{new.root}/{FILE_NAME}"]):
        return []
    dangers = [*_newly_excluded(trees), *_newly_muted(old.config, new.config)]
    if old.config.exclude != new.config.exclude:
        old.exclude_only_with(new)
        new.exclude_only_with(old)
        trees.new = trees.new._replace(layout=None)
    return dangers


def hold_back_schemas(trees: Trees) -> None:
    """Give the new side the old one's pulled schemas too: first if the change widens any, or else last."""
    old, new = trees.old.repository.given_schemas, trees.new.repository.given_schemas
    if trees.changed.touches({f"{trees.old.repository.root}/{PULLED_FOLDER}/"}):
        is_wider = any(_widening(trees, path) for path in trees.files.paths)
        place = len(new.catalogs) - len(new.pulled) * is_wider
        new.catalogs[place:place] = old.pulled


def loosened_schemas(trees: Trees) -> Iterator[str]:
    paths = trees.files.paths if trees.checkout else ()
    if names := [os.path.basename(path) for path in paths if _widening(trees, path) == "rules"]:
        yield f"{PULLED_FOLDER} lets more pass, with the change to {abridged(sorted(names))}"


def _widening(trees: Trees, path: str) -> Literal["rules", "fields", ""]:
    """Return whether an edit to a pulled schema drops or lifts rules, or only adds fields or values."""
    if f"{PULLED_FOLDER}/" in path:
        with suppress(InputError):  # one side lacks the file, or validation reports it
            old, new = map(_rules_in, trees.files.real_paths(path))
            nodes = {keys[:-1] for keys, _ in old}
            if old - new or any(
                keys[-1] in _LIFTING_KEYWORDS and keys[:-1] in nodes for keys, _ in new - old
            ):
                return "rules"
            return "fields" if any(keys[-1] in ("type", "enum") for keys, _ in new - old) else ""
    return ""


def _rules_in(file: str) -> set[tuple[tuple[str, ...], object]]:
    schema = CatalogEntry.from_pulled_file(read_file(file).data, file).schema
    return {(keys_in(path), value) for path, value in leaves(schema) if path[-1] != "default"}


def stricter_policy(trees: Trees, flags: Policy) -> Policy:
    """Return the policy for findings under which neither side's settings hide what the other's show."""
    old, new = (tree.repository.policy(flags) for tree in (trees.old, trees.new))
    severity = {
        code: max(
            (each.severity.get(code, code_named(code).severity_in_check) for each in (old, new)),
            key=WEIGHTS.__getitem__,
        )
        for code in new.severity
    }
    return new._replace(
        silence=[code for code in new.silence if code in old.silence],
        severity=severity,
        is_excluded=lambda file: old.is_excluded(file) or new.is_excluded(file),
    )


def _newly_excluded(trees: Trees) -> Iterator[str]:
    old, new = trees.old.repository, trees.new.repository
    if old.config.exclude == new.config.exclude:
        return
    paths = {each.relative(file) for each in (old, new) for file in each.files.files_below(each.root)}
    hidden = [
        path for path in paths if path.endswith(EXTENSIONS) and _hides(new, path) and not _hides(old, path)
    ]
    if hidden:
        yield f"exclude takes {abridged(sorted(hidden))} out of review"


def _hides(repository: Repository, path: str) -> bool:
    return repository.is_in_excluded(f"{repository.root}/{path}")


def _newly_muted(old: RepositoryConfig, new: RepositoryConfig) -> Iterator[str]:
    def weight(config: RepositoryConfig, code: str) -> int:
        usual = "error" if code_named(code).error_in_check else code_named(code).severity
        return WEIGHTS[SEVERITIES[config.severity[code]] if code in config.severity else usual]

    def existing(config: RepositoryConfig) -> set[str]:
        return {pattern for each in (config, *config.clusters) for pattern in each.existing}

    def gates(config: RepositoryConfig) -> set[str]:
        given = (gates_by_name(each.feature_gates) for each in (config, *config.clusters))
        return {name for each in given for name, is_on in each.items() if is_on}

    codes = {*old.severity, *new.severity}
    clusters = {(each.path, each.root) for each in new.clusters}
    found: dict[str, Collection[str]] = {
        "silence hides {}": set(new.silence) - set(old.silence),
        "severity lowers {}": {code for code in codes if weight(new, code) < weight(old, code)},
        "existing takes {} on trust": existing(new) - existing(old),
        "sources no longer reads {} from the same folder": {
            key for key, folder in old.sources.items() if new.sources.get(key) != folder
        },
        "clusters no longer lists {} as before": {
            each.path for each in old.clusters if (each.path, each.root) not in clusters
        },
        "featureGates takes {} on trust": gates(new) - gates(old),
        "crds no longer validates with {}": set(old.crds) - set(new.crds),
        "schemas no longer validates with {}": set(old.schemas) - set(new.schemas),
        "policies no longer enforces {}": set(old.policies) - set(new.policies),
        "validators no longer runs {}": set(old.validators) - set(new.validators),
        "references no longer follows {}": {each.path for each in old.references}
        - {each.path for each in new.references},
        "argocdGenerators no longer expands {}": {each.application_set for each in old.argocd_generators}
        - {each.application_set for each in new.argocd_generators},
        "argocdClusters no longer reads {}": {old.argocd_clusters} - {new.argocd_clusters, ""},
    }
    yield from (text.format(abridged(sorted(names))) for text, names in found.items() if names)
