"""The group `krm edit`, and `krm edit fix`."""

import click

from krm.cli.kustomize.edit_add import add
from krm.cli.kustomize.edit_remove import remove
from krm.cli.kustomize.edit_set import set_group
from krm.cli.kustomize.editing import EditGroup


@click.group(cls=EditGroup, commands=[add, set_group, remove])
def edit() -> None:
    """Change the kustomization in the working directory, touching only the lines that change."""
