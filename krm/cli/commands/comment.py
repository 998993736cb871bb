"""The command `krm comment`."""

import os

from krm.cli.syntax import Command, argument, option


@Command
@argument("file", required=True, is_path=True)
@option("--key", default="", help="Tells this comment from those of other jobs.")
def comment(file: str, key: str) -> int:
    """Post a Markdown file on the pull or merge request of this CI job, in place of the last one.

    The token is GITHUB_TOKEN or KRM_GITLAB_TOKEN.
    """
    from krm.orchestrator.load.files import read_file
    from krm.review.comments import post_comment, thread_of

    post_comment(thread_of(os.environ), read_file(file).text, key)
    return 0
