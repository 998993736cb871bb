"""`krm diff`: render two targets, or one at two revisions, and compare them."""

import os
from typing import NamedTuple

from krm.gitops.revision import Checkout, checked_out
from krm.items.results import Result
from krm.kyaml.model.errors import InputError
from krm.review.check.flux_layout import ancestors
from krm.review.diff.changes import Change, compare
from krm.review.rendering import Rendered, Target, settled
from krm.review.secrets import Secrets
from krm.schema.flux.shape import is_flux_kustomization

_NOTHING = Rendered([], [])


class Difference(NamedTuple):
    changes: list[Change]
    secrets: Secrets
    results: list[Result]
    """The errors of the old side, and all about the new. With an error, the changes mean nothing."""


def diff_targets(old: Target, new: Target) -> Difference:
    old, new = settled(*_in_own_copies(old, new))
    secrets = Secrets()
    return _difference(old.render(secrets), new.render(secrets), secrets, new.is_flux)


def diff_since(revision: str, new: Target) -> Difference:
    """A path or a Flux Kustomization that exists on one side only is empty on the other."""
    with checked_out(revision, new.path) as checkout:
        old, new = settled(_as_it_was(new, checkout), new)
        existed, exists = os.path.lexists(old.path), os.path.lexists(new.path)
        if not (existed or exists):
            raise InputError(
                "path-missing", f'"{new.path}" exists neither in the work tree nor at {revision}'
            )
        secrets = Secrets()
        before = old.render(secrets) if existed else _NOTHING
        after = new.render(secrets) if exists else _NOTHING
    if new.flux_options.name and _lacks_name(before) != _lacks_name(after):
        before, after = (_NOTHING if _lacks_name(side) else side for side in (before, after))
    errors = [checkout.at_revision(error) for error in before.errors]
    return _difference(Rendered(before.resources, errors), after, secrets, new.is_flux)


def _difference(old: Rendered, new: Rendered, secrets: Secrets, is_flux: bool) -> Difference:
    results = old.errors + new.results
    if not is_flux and (unfollowed := next(filter(is_flux_kustomization, new.resources), None)):
        message = "what the Flux Kustomizations in the output build is not compared"
        results.append(Result("warning", "diff-not-recursive", message, unfollowed.at, "add --recursive"))
    return Difference(compare(old.resources, new.resources), secrets, results)


def _lacks_name(side: Rendered) -> bool:
    return side is _NOTHING or [error.code for error in side.errors] == ["flux-kustomization-missing"]


def _in_own_copies(old: Target, new: Target) -> tuple[Target, Target]:
    """`old/clusters/prod` and `clusters/prod` may have one git root, yet each must read its own files."""
    if old.flux_options.source or old.source != new.source:
        return old, new
    found = old, new
    for pair in zip(*(ancestors(os.path.realpath(side.path)) for side in (old, new)), strict=False):
        if os.path.basename(pair[0]) != os.path.basename(pair[1]):
            break
        roots = list(map(os.path.dirname, pair))
        if os.path.isdir(pair[0]) and old.could_start_at(roots[0]) and new.could_start_at(roots[1]):
            found = old.with_source(roots[0]), new.with_source(roots[1])
    return found


def _as_it_was(target: Target, checkout: Checkout) -> Target:
    def tracked(path: str) -> str:
        """What git does not have, such as a decrypted copy of a Secret, serves both sides."""
        return checkout.in_copy(path) if os.path.exists(checkout.in_copy(path)) else path

    flux, crds = target.flux_options, [tracked(path) for path in target.options.crds]
    flux = flux.replace(
        source=checkout.in_copy(target.source),
        crds=crds,
        vars_from=[tracked(path) for path in flux.vars_from],
        local_sources={key: tracked(folder) for key, folder in flux.local_sources.items()},
    )
    return Target(checkout.in_copy(target.path), target.options.replace(crds=crds), flux)
