"""Change the name, tag or digest of container images."""

from krm.sdk import ResourceList, function

from .audit import Audit, report_unmoved
from .config import ImageTagTransformer
from .reference import Reference, moved
from .sites import Sites


@function("image", ImageTagTransformer, idempotent=True, copies=False)
def run(items: ResourceList, config: ImageTagTransformer) -> None:
    sites = Sites.of(items, config)
    for entry in config.entries:
        audit = Audit(items, sites, config, entry)
        matching = sites.called(entry.name)
        audit.before_change(matching)
        for site in matching:
            # kustomize adds a suffix once for each way in which it finds the field.
            for turn in range(site.times_found if entry.tag_suffix else 1):
                if not turn or site.is_called(entry.name):
                    sites.write(site, str(Reference.parse(site.image).updated(entry)))
        audit.report()
    if config.from_registry:
        for site in sites.all:
            sites.write(site, moved(site.image, config.from_registry, config.to_registry))
        report_unmoved(items, sites, config)
