"""The command `krm explain`."""

import click

from krm.base.errors import InputError
from krm.cli.options import GoFlagsCommand
from krm.cli.reporting import print_diagnostics, print_error, print_output
from krm.cli.review_options import name_option, recursive_option, rendering_options
from krm.cli.terminal import paint_for_stdout
from krm.gitops.core.options import RepositoryOptions


def _checked_resource(context: click.Context, _: click.Parameter, value: str) -> str:
    if not context.resilient_parsing and (value.count("/") not in (1, 2) or not all(value.split("/"))):
        raise click.BadParameter("write KIND/NAME or KIND/NAMESPACE/NAME, as in Deployment/web")
    return value


@click.command(cls=GoFlagsCommand)
@click.argument("path", metavar="PATH", type=click.Path(readable=False))
@click.argument("resource", metavar="KIND/NAME", callback=_checked_resource)
@click.argument("field", default="", required=False)
@name_option
@recursive_option
@rendering_options
def explain(path: str, resource: str, field: str, options: RepositoryOptions) -> int:
    """Show where a value began, and each step that changed it.

    PATH is a kustomization, a cluster, a repository's root, or a file with Flux Kustomizations or Argo CD
    Applications. NAME is the final name or an earlier one. FIELD is a path such as
    spec.containers[name=web].image.
    """
    from krm.gitops.core.repository import Repository
    from krm.review.explain.explaining import explain as run_explain
    from krm.review.explain.formats import as_text
    from krm.review.explain.searching import NotFoundError

    try:
        with Repository.around(path, options) as repository:
            print_output(as_text(run_explain(repository, path, resource, field), paint_for_stdout()))
    except NotFoundError as failure:
        print_diagnostics(failure.results)
        return 1
    except InputError as error:
        return print_error(error)
    return 0
