"""`krm diff`: render two targets, or one at two revisions, and compare them."""

import os
from typing import NamedTuple

from krm.build.paths import display
from krm.kyaml.errors import InputError
from krm.kyaml.source import Place, Source
from krm.review.changes import Change, compare
from krm.review.rendering import Rendered, Target, settled
from krm.review.revision import Checkout, checked_out
from krm.review.secrets import Secrets
from krm.schema.flux.shape import is_flux_kustomization
from krm.sdk.results import Result

_NOTHING = Rendered([], [])


class Difference(NamedTuple):
    changes: list[Change]
    secrets: Secrets
    results: list[Result]
    """The errors of the old side, and all about the new. With an error, the changes mean nothing."""


def diff_targets(old: Target, new: Target) -> Difference:
    old, new = settled(old, new)
    secrets = Secrets()
    return _difference(old.render(secrets), new.render(secrets), secrets, new.is_flux)


def diff_since(revision: str, new: Target) -> Difference:
    """A path that exists on one side only is empty on the other."""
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
    errors = [_at_revision(error, f"{display(checkout.copy)}/", f"{revision}:") for error in before.errors]
    return _difference(Rendered(before.resources, errors), after, secrets, new.is_flux)


def _difference(old: Rendered, new: Rendered, secrets: Secrets, is_flux: bool) -> Difference:
    results = old.errors + new.results
    if not is_flux and (unfollowed := next(filter(is_flux_kustomization, new.resources), None)):
        message = "what the Flux Kustomizations in the output build is not compared"
        results.append(Result("warning", "diff-not-recursive", message, unfollowed.at, "add --recursive"))
    return Difference(compare(old.resources, new.resources), secrets, results)


def _as_it_was(target: Target, checkout: Checkout) -> Target:
    def tracked(path: str) -> str:
        """What git does not have, such as a decrypted copy of a Secret, serves both sides."""
        return checkout.then(path) if os.path.exists(checkout.then(path)) else path

    flux, crds = target.flux_options, [tracked(path) for path in target.options.crds]
    flux = flux.replace(
        source=checkout.then(target.source),
        crds=crds,
        vars_from=[tracked(path) for path in flux.vars_from],
        local_sources={key: tracked(folder) for key, folder in flux.local_sources.items()},
    )
    return Target(checkout.then(target.path), target.options.replace(crds=crds), flux)


def _at_revision(error: Result, copy: str, revision: str) -> Result:
    """Name files as git does, `REV:path`, since the copy is gone."""
    at = None
    if position := error.at and error.at.position():
        at = Place(Source(position.file.replace(copy, revision), b""), mark=position[1:])
    message, help = (text.replace(copy, revision) for text in (error.message, error.help))
    return error._replace(message=message, help=help, at=at)
