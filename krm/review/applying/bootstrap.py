"""Tell whether a helmfile, Terraform or a script may prepare a new cluster before its controllers do."""

import os
import re
from contextlib import suppress

from krm.base.errors import InputError
from krm.gitops.core.repository import Repository

_SCRIPT = re.compile(r"(?i).*(helmfile.*|\.tf|bootstrap.*(\.sh|\.just|justfile|makefile|taskfile\.ya?ml))")


def is_bootstrapped(repository: Repository, *names: str) -> bool:
    """Return whether a bootstrap script of the repository has any of the names."""
    text = repository.shared(_scripts, lambda: _scripts(repository))
    return any(re.search(rf"(?i)(?<![a-z0-9]){re.escape(name)}(?![a-z0-9])", text) for name in names)


def _scripts(repository: Repository) -> str:
    loader, texts = repository.loader(repository.options.build), []
    with suppress(InputError):  # a folder or a script that cannot be read prepares nothing that is known
        for path in repository.files.files_below(repository.root):
            if _SCRIPT.fullmatch(repository.relative(path)) and not os.path.islink(path):
                repository.found_files.add(path)
                texts.append(loader.read(path).data.decode(errors="replace"))
    return "\n".join(texts)
