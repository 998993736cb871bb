"""Find where a change to `.krm.yaml` would hide something from this review and from later ones."""

from collections.abc import Collection, Iterator

from krm.apiserver.kubernetes.features import gates_by_name
from krm.base.codes import code_named
from krm.gitops.core.config import FILE_NAME, SEVERITIES, RepositoryConfig
from krm.gitops.core.repository import Repository
from krm.gitops.discovery.manifests import EXTENSIONS
from krm.model.items.findings import WEIGHTS, Policy, abridged
from krm.orchestrator.load.given_schemas import PULLED_FOLDER
from krm.review.diff.trees import Trees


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


def keep_removed_schemas(trees: Trees) -> None:
    """Have the new side fall back on the old one's pulled schemas, so that removing one hides nothing."""
    old, new = trees.old.repository, trees.new.repository
    if trees.files.touch({f"{old.root}/{PULLED_FOLDER}/"}):
        new.given_schemas.catalogs += old.given_schemas.pulled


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
