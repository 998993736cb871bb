"""The repositories that an editor has open. All work on them is done in one thread, in the order asked."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain

from krm.gitops.core.config import FILE_NAME
from krm.gitops.core.options import RepositoryOptions
from krm.gitops.discovery.roots import find_root
from krm.lsp.incremental import Cancelled
from krm.lsp.workspace import Workspace
from krm.model.items.findings import Finding, Policy
from krm.orchestrator.load.loader import kustomization_names
from krm.orchestrator.load.paths import ancestors, is_inside

_LOG = logging.getLogger(__name__)


class Session:
    def __init__(
        self, options: RepositoryOptions, flags: Policy, publish: Callable[[str, list[Finding]], None]
    ) -> None:
        """`publish` gets a file's findings whenever they or its text have changed."""
        self.edits: dict[str, bytes | None] = {}
        """The newest texts, None for a closed file. Any thread may add one, which cancels older work."""
        self.texts: dict[str, bytes | None] = {}
        """Those that have been taken from `edits`."""
        self._options, self._flags, self._publish = options, flags, publish
        self._workspaces: dict[str, Workspace] = {}
        self._published: dict[str, dict[str, list[Finding]]] = {}
        self._edited: set[str] = set()

    def open_folder(self, folder: str) -> Workspace:
        os.chdir(folder)  # outside git, the root is found from here
        root = self._options.source or find_root(folder)
        if root not in self._workspaces:
            self._workspaces[root] = Workspace(root, self._options, self._flags)
        return self._workspaces[root]

    def refresh(self, *, has_disk_changed: bool = False) -> None:
        """Bring the findings up to date with the disk and with every edit, and publish them."""
        for workspace in self._each_workspace():
            if has_disk_changed or workspace.disk.is_due:
                workspace.look_at_disk()
        while True:
            while self.edits:
                path, data = self.edits.popitem()
                self._edited.add(path)
                self.texts[path] = data
                with suppress(OSError):  # its folder is gone
                    if holder := self.workspace_of(path):
                        holder.edit(path, data)
            with suppress(Cancelled):
                for workspace in self._each_workspace():
                    self._refresh(workspace)
                self._edited.clear()
                return

    def workspace_of(self, path: str) -> Workspace | None:
        """Return the innermost repository that holds a file, and make its root the working directory.

        A stray file has none, or opening one in the home folder would have all of that checked.
        """
        folder = os.path.dirname(path)
        roots = chain(
            (
                each
                for each in ancestors(folder)
                if each in self._workspaces or os.path.exists(f"{each}/.git")
            ),
            (each for each in ancestors(folder) if os.path.exists(f"{each}/{FILE_NAME}")),
            [folder] if kustomization_names(folder) else [],
        )
        if not (root := next(roots, None)):
            return None
        workspace = self._workspaces.get(root) or self.open_folder(root)
        os.chdir(workspace.root)
        return workspace

    def _each_workspace(self) -> Iterator[Workspace]:
        for root, workspace in list(self._workspaces.items()):
            with suppress(OSError):
                os.chdir(root)
            if os.path.isdir(root):
                yield workspace

    def _refresh(self, workspace: Workspace) -> None:
        if workspace.is_current and not self._edited:
            return
        try:
            workspace.refresh(lambda: bool(self.edits), lambda: self._publish_news(workspace))
        except Exception:
            _LOG.exception("checking %s failed", workspace.root)
            workspace.give_up()
        self._publish_news(workspace)

    def _publish_news(self, workspace: Workspace) -> None:
        old, new = self._published.get(workspace.root, {}), workspace.findings_by_file()
        inner = [
            root for root in self._workspaces if root != workspace.root and is_inside(root, workspace.root)
        ]
        self._published[workspace.root] = new
        edited = {path for path in self._edited if is_inside(path, workspace.root)}
        for path in sorted(old.keys() | new.keys() | edited, key=lambda each: (each in edited, each)):
            is_news = path in edited or old.get(path) != new.get(path)
            if is_news and not any(is_inside(path, root) for root in inner):
                self._publish(path, new.get(path, []))
