"""Report the references between objects that lead nowhere."""

from collections.abc import Iterable, Sequence

from krm.sdk import ResourceList, function
from krm.sdk.cluster import Cluster, ClusterConfig, ReferenceField, Text, references_of

from .addresses import check_addresses
from .app_template import check_app_templates
from .dependencies import check_cycles
from .embedded_files import check_embedded_json, check_embedded_yaml
from .embedded_templates import check_embedded_templates
from .evidence import Evidence
from .external_secrets import check_external_secrets
from .grants import check_grants
from .image_markers import check_image_markers, check_update_paths
from .image_syntax import check_image_digests, check_image_references
from .middlewares import check_middlewares
from .namespaces import check_namespaces, is_misplaced
from .selectors import check_selectors
from .spelling import check_spelling
from .targets import check_guessed_targets, check_targets
from .variables import check_variables


class ReferenceValidator(ClusterConfig):
    references: Sequence[ReferenceField] = ()
    """Fields that name other objects, beside the built-in ones."""
    expected: Sequence[str] = ()
    """The objects whose absence is a mistake, as `Kind/namespace/name`."""
    added: Sequence[str] = ()
    """The objects that only a change refers to, as `Kind/namespace/name`."""
    pathless: Sequence[str] = ()
    """The ImageUpdateAutomations whose `update.path` their source lacks, as `Kind/namespace/name`."""
    files: Sequence[Text] = ()
    """Patches and kustomizations to search for `$imagepolicy` markers, beside the items' own files."""

    def paths(self) -> Iterable[Text]:
        return self.files


@function("check-references", ReferenceValidator, idempotent=True, copies=False)
def run(items: ResourceList, config: ReferenceValidator) -> None:
    cluster = Cluster(items, config.units)
    references = [each for item in cluster.resources for each in references_of(item, config.references)]
    evidence = Evidence(cluster, config, references, config.expected, config.added)
    misplaced = check_namespaces(evidence, items)
    placed = [each for each in references if not is_misplaced(each.owner, misplaced, cluster)]
    check_targets(placed, evidence, items)
    check_guessed_targets(references, evidence, items)
    check_middlewares(evidence, items)
    check_grants(placed, evidence, items)
    check_cycles(references, items)
    check_selectors(evidence, items)
    check_addresses(evidence, items)
    check_image_markers(evidence, map(config.file, config.files), items)
    check_update_paths(cluster, config.pathless, items)
    check_image_digests(cluster, items)
    check_image_references(cluster, items)
    check_variables(cluster, items, is_complete=config.complete)
    check_embedded_json(cluster, items)
    check_embedded_yaml(cluster, items)
    check_embedded_templates(cluster, items)
    check_external_secrets(cluster, items)
    check_app_templates(cluster, items)
    check_spelling(cluster, items)
