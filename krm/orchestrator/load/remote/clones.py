"""The clones of one loader: each is made once, has a name for messages, and is removed at the end."""

import os
import re
import shutil
import tempfile

from krm.base.credentials import without_credentials
from krm.model.typed.model import Text
from krm.orchestrator.load.paths import is_inside
from krm.orchestrator.load.remote.git import check_out, require_plain_arguments
from krm.orchestrator.load.remote.urls import GitUrl


class Clones:
    def __init__(self) -> None:
        self._roots: dict[GitUrl, str] = {}
        self._home = ""  # the temporary folder, once there is something to put in it

    def root(self, url: GitUrl, entry: Text) -> str:
        """Return the real path of the clone that holds the URL's folder, and make that clone on first use."""
        require_plain_arguments(url, entry)
        whole = url._replace(folder="")
        if whole not in self._roots:
            self._home = self._home or os.path.realpath(tempfile.mkdtemp(prefix="krm-clones-"))
            root = tempfile.mkdtemp(dir=self._home)
            check_out(whole, entry, root)
            self._roots[whole] = root
        return self._roots[whole]

    def name_of(self, path: str) -> str | None:
        """Return the URL of a real path, or None if that is not in a clone."""
        for url, root in self._roots.items():
            if is_inside(path, root):
                inside = os.fsencode(path[len(root) :]).decode(errors="replace")
                repository = without_credentials(url.repository)
                return repository + (inside and f"/{inside}") + (url.ref and f"?ref={url.ref}")
        return None

    def with_names(self, message: str) -> str:
        """Return the message with a URL in place of each path into a clone, absolute or relative."""
        if not self._home:
            return message
        pattern = rf"""[^\s"'(]*{re.escape(os.path.basename(self._home))}(/[^\s"',:)]*)"""
        return re.sub(pattern, lambda match: self.name_of(self._home + match[1]) or "the clone", message)

    def remove(self) -> None:
        if self._home:
            shutil.rmtree(self._home, ignore_errors=True)
