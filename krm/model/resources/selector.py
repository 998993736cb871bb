"""The `target:` of a patch and the `select:` of a replacement."""

from krm.base.errors import InputError
from krm.model.resources.patterns import matches, require_valid
from krm.model.resources.resource import Resource
from krm.model.typed.model import Model, encode


class Selector(Model):
    """Picks resources. The first five fields are anchored RE2 patterns; an absent one matches anything."""

    group: str = ""
    version: str = ""
    kind: str = ""
    name: str = ""
    namespace: str = ""
    label_selector: str = ""
    """In Kubernetes' selector syntax, such as `app=web,tier in (a,b)`."""
    annotation_selector: str = ""
    """The same, on annotations."""

    def check(self) -> None:
        for field in ("group", "version", "kind", "name", "namespace"):
            if pattern := getattr(self, field):
                require_valid(pattern, self.at.child(field))

    def matches(self, resource: Resource) -> bool:
        """Return whether a patch would pick the resource, by its original or current name and namespace."""
        if not self.matches_type(resource, resource.kind):
            return False
        _, name, namespace = resource.original
        return (
            (matches(self.name, name) or matches(self.name, resource.name))
            and (matches(self.namespace, namespace) or matches(self.namespace, resource.effective_namespace))
            and self.matches_metadata(resource)
        )

    def matches_type(self, resource: Resource, kind: str) -> bool:
        return (
            matches(self.kind, kind)
            and matches(self.group, resource.group)
            and matches(self.version, resource.version)
        )

    def matches_metadata(self, resource: Resource) -> bool:
        """Return whether the resource's labels and annotations fit."""
        if not (self.label_selector or self.annotation_selector):
            return True
        from krm.model.resources.label_selector import selects

        try:
            return (not self.label_selector or selects(self.label_selector, resource.labels)) and (
                not self.annotation_selector or selects(self.annotation_selector, resource.annotations)
            )
        except InputError as error:
            error.at = self.at
            raise

    def required_pairs(self, field: str) -> list[list[str]]:
        """Return lists of `key=value` or `key`, for an index. A match has one of each list in `field`."""
        if not (text := self.label_selector if field == "labels" else self.annotation_selector):
            return []
        from krm.model.resources.label_selector import parse_selector

        try:
            parsed = parse_selector(text)
        except InputError:
            return []  # kustomize complains only once a resource gets as far as this test
        return [
            [f"{each.key}={value}" for value in each.values] or [each.key]
            for each in parsed
            if each.operator in ("in", "exists")
        ]

    def __str__(self) -> str:
        return ", ".join(f'{key} "{value}"' for key, value in encode(self).items() if value) or "anything"
