"""Find the resource that a user names as KIND/NAME or KIND/NAMESPACE/NAME."""

from collections.abc import Sequence

from krm.base.suggestion import did_you_mean, nearest
from krm.model.resources.resource import Resource


def has_kind(resource: Resource, wanted: str) -> bool:
    """Say whether the resource is, or once was, of the kind that `wanted` begins with."""
    kind, _, qualifier = wanted.partition("/")[0].lower().partition(".")
    if qualifier not in ("", resource.group, f"{resource.version}.{resource.group}".removesuffix(".")):
        return False
    return resource.kind.lower() == kind or any(name.kind.lower() == kind for name in resource.previous)


def resources_called(resources: Sequence[Resource], wanted: str) -> list[Resource]:
    """Return the resources that have this name, or else those that had it earlier."""
    _, *namespace, name = wanted.split("/")
    placed = [
        each
        for each in resources
        if has_kind(each, wanted) and (not namespace or each.effective_namespace == namespace[0])
    ]
    return [each for each in placed if each.name == name] or [
        each for each in placed if name in (earlier.name for earlier in each.previous)
    ]


def suggest_name(resources: Sequence[Resource], wanted: str) -> str:
    """Return the help for a name that no resource has."""
    if of_kind := [each for each in resources if has_kind(each, wanted)]:
        # By the name alone, since the kind and the namespace would make any two seem alike.
        _, *namespace, name = wanted.split("/")
        meant = nearest(name, (each.name for each in of_kind))
        alike = [each for each in of_kind if each.name == meant]
        placed = [each for each in alike if [each.effective_namespace] == namespace]
        return f'did you mean "{qualified_name((placed or alike)[0], [])}"?' if alike else ""
    return did_you_mean(wanted.partition("/")[0], dict.fromkeys(each.kind for each in resources))


def qualified_name(resource: Resource, rivals: Sequence[Resource]) -> str:
    """Return the argument that tells the resource from its rivals."""
    kind = resource.kind
    if any(rival.api_version != resource.api_version for rival in rivals):
        kind = f"{kind}.{resource.version}.{resource.group}".removesuffix(".")
    namespace = resource.namespace or ("default" if any(rival.namespace for rival in rivals) else "")
    return "/".join(filter(None, (kind, "" if resource.cluster_scoped else namespace, resource.name)))
