"""Find where a change to the files under `policies:` and `validators:` may let more pass.

No program can tell whether one expression is weaker than another, so only additions count as harmless.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from krm.base.errors import InputError
from krm.gitops.core.repository import Repository
from krm.gitops.core.team_rules import TeamRules
from krm.kyaml.nodes import dig, to_json_data
from krm.model.cluster.keys import Key
from krm.model.items.findings import abridged
from krm.model.resources.resource import Resource
from krm.model.typed.model import Text
from krm.review.diff.trees import Trees

_POLICY = "ValidatingAdmissionPolicy"


def weakened_rules(trees: Trees) -> Iterator[str]:
    """Yield a sentence for each key whose rules have changed. An entry that is dropped is not looked at."""
    old, new = trees.old.repository, trees.new.repository
    if trees.checkout is None:
        return
    for key in ("policies", "validators"):
        kept = [each for each in getattr(old.config, key) if each in getattr(new.config, key)]
        before, after = _objects(old, kept), _objects(new, getattr(new.config, key) if kept else ())
        names = {_title(each) for name, each in before.items() if not _is_kept(each, after.get(name))}
        if key == "policies":
            added = (each for name, each in after.items() if name not in before)
            names.update(_title(each) for each in added if _bears_on(each, before.values()))
        else:
            names.update(_changed_programs(trees, before.values()))
        if names:
            yield f"{key} may let more pass, with the change to {abridged(sorted(names))}"


def _objects(repository: Repository, entries: Iterable[Text]) -> dict[Key, Resource]:
    found: dict[Key, Resource] = {}
    for entry in entries:
        with suppress(InputError):  # the check of that side reports it
            found |= {Key.of(each): each for each in TeamRules(repository).objects_at(entry)}
    return found


def _title(resource: Resource) -> str:
    return f"{resource.kind} {resource.name}"


def _is_kept(old: Resource, new: Resource | None) -> bool:
    """Return whether an object says the same as before, or is a policy that has only gained validations."""
    if new is None:
        return False
    before, after = to_json_data(old.body), to_json_data(new.body)
    if old.kind != _POLICY:
        return bool(before == after)
    (rest, validations), (new_rest, new_validations) = _split(before), _split(after)
    return rest == new_rest and all(each in new_validations for each in validations)


def _split(policy: Any) -> tuple[Any, list[Any]]:
    """Return a policy's `spec` without its validations, and those without their wording."""
    spec, validations = policy.get("spec"), dig(policy, "spec", "validations")
    if not isinstance(validations, list):
        return spec, []
    return spec | {"validations": None}, [dig(each, "expression") for each in validations]


def _bears_on(added: Resource, objects: Iterable[Resource]) -> bool:
    """Return whether a new object is a binding, which may narrow a policy, or holds a policy's parameters."""
    return any(
        dig(added.body, "spec", "policyName") == each.name
        or dig(each.body, "spec", "paramKind", "kind") == added.kind
        for each in objects
        if each.kind == _POLICY
    )


def _changed_programs(trees: Trees, configs: Iterable[Resource]) -> Iterator[str]:
    """Yield the changed files that the annotations of function configs name, as `exec:` does."""
    words = {
        word.strip("\"'{},").removeprefix("./")
        for config in configs
        for text in config.annotations.values()
        for word in text.split()
    }
    root = trees.new.repository.root
    return (word for word in words if word and trees.changed.touches({f"{root}/{word}"}))
