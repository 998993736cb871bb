"""The command `krm lsp`."""

import os

from krm.cli.options import reporting_options
from krm.cli.reporting import Reporting
from krm.cli.review_options import rendering_options
from krm.cli.syntax import Command, option
from krm.gitops.core.options import RepositoryOptions


@Command
@option("--fetch", is_flag=True, help="Fetch remote bases and charts. Without it no server is asked.")
@option("--stdio", is_flag=True, hidden=True, is_ignored=True)  # some editors add it
@reporting_options
@rendering_options
def lsp(fetch: bool, options: RepositoryOptions, reporting: Reporting) -> int:
    """Serve an editor over stdin and stdout, with the findings of check while you type.

    Give the flags in the editor's settings. Nothing in a repository can allow a program or a download.
    """
    from krm.lsp.server import serve

    def absolute(path: str) -> str:  # the server changes into each repository
        return path and (path if "://" in path else os.path.realpath(path))

    crds, schemas = (list(map(absolute, each)) for each in (options.build.crds, options.build.schemas))
    options = options.replace(
        build=options.build.replace(remote_bases=fetch, crds=crds, schemas=schemas),
        source=absolute(options.source),
        vars_from=list(map(absolute, options.vars_from)),
        argocd_clusters=absolute(options.argocd_clusters),
        local_sources={source: absolute(folder) for source, folder in options.local_sources.items()},
    )
    return serve(options, reporting.policy())
