"""The command `krm explain`."""

from krm.cli.reporting import Reporting, print_output
from krm.cli.review_options import name_option, recursive_option, rendering_options
from krm.cli.syntax import Command, UsageError, argument
from krm.cli.terminal import paint_for_stdout
from krm.gitops.core.options import RepositoryOptions


def _checked_resource(value: str) -> str:
    if value.count("/") not in (1, 2) or not all(value.split("/")):
        raise UsageError("write KIND/NAME or KIND/NAMESPACE/NAME, as in Deployment/web")
    return value


@Command
@argument("path", metavar="PATH", is_path=True, required=True)
@argument("resource", metavar="KIND/NAME", convert=_checked_resource, required=True)
@argument("field", default="")
@name_option
@recursive_option
@rendering_options
def explain(path: str, resource: str, field: str, options: RepositoryOptions) -> int:
    """Show where a value began, and each step that changed it.

    PATH is a kustomization, a cluster, a repository's root, or a file with Flux Kustomizations or Argo CD
    Applications. NAME is the final name or an earlier one. FIELD is a path such as
    spec.containers[name=web].image.
    """
    from krm.gitops.discovery.roots import repository_around
    from krm.review.explain.explaining import explain as run_explain
    from krm.review.explain.formats import as_text
    from krm.review.explain.searching import NotFoundError

    try:
        with repository_around(path, options) as repository:
            print_output(as_text(run_explain(repository, path, resource, field), paint_for_stdout()))
    except NotFoundError as failure:
        Reporting().report(failure.results)
        return 1
    return 0
