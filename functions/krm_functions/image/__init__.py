"""Change the name, tag or digest of container images."""

from krm.sdk import ResourceList, function

from .audit import Audit, report_unmoved
from .config import ImageTagTransformer
from .fields import ImageFields
from .reference import Reference, moved


@function("image", ImageTagTransformer, idempotent=True, copies=False)
def run(items: ResourceList, config: ImageTagTransformer) -> None:
    fields = ImageFields.of(items, config)
    for entry in config.entries:
        audit = Audit(items, fields, config, entry)
        matching = fields.matching(entry.name)
        audit.before_change(matching)
        for field in matching:
            # kustomize adds a suffix once for each way in which it finds the field.
            for turn in range(field.times_found if entry.tag_suffix else 1):
                if not turn or field.is_matched_by(entry.name):
                    fields.write(field, str(Reference.parse(field.image).updated(entry)))
        audit.report()
    if config.from_registry:
        for field in fields.all:
            fields.write(field, moved(field.image, config.from_registry, config.to_registry))
        report_unmoved(items, fields, config)
