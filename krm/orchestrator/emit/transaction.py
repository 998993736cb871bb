"""Write and delete several files, all or none."""

import os
import signal
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress

from krm.base.errors import InputError
from krm.orchestrator.emit.output import draft_beside, write_draft
from krm.orchestrator.load.paths import display

_INTERRUPTIONS = frozenset((signal.SIGINT, signal.SIGTERM, signal.SIGHUP))


def change_files(changes: Mapping[str, bytes | None]) -> None:
    """Give each file its content, or delete it for None. After an error or a signal, none has changed."""
    drafts: dict[str, str] = {}
    deleted = []
    path = ""
    try:
        with _signals_deferred(), ExitStack() as undo:
            for path, content in _by_real_path(changes).items():
                _create_folder(os.path.dirname(path), undo)
                undo.callback(_discard, drafts.setdefault(path, draft_beside(path)))
                write_draft(drafts[path], path, content)
            for path in (path for path, content in changes.items() if content is None):
                os.rename(path, aside := draft_beside(path))
                undo.callback(os.rename, aside, path)
                deleted.append(aside)
            # A new name may need room in its folder. Replacing a file needs none, so that comes last.
            for path in [path for path in drafts if not os.path.lexists(path)]:
                os.rename(drafts.pop(path), path)
                undo.callback(_discard, path)
            if _INTERRUPTIONS & signal.sigpending():
                raise KeyboardInterrupt
            for path, draft in drafts.items():
                os.replace(draft, path)
            undo.pop_all()
            for path in deleted:
                _discard(path)
    except OSError as error:
        raise InputError("output-failed", f"cannot write {display(path)}: {error.strerror}") from None


def _by_real_path(changes: Mapping[str, bytes | None]) -> dict[str, bytes]:
    """Return the contents to write. Links may lead several paths to one file."""
    contents: dict[str, bytes] = {}
    for path, content in changes.items():
        if content is not None and contents.setdefault(real := os.path.realpath(path), content) != content:
            message = f"links lead to {display(real)} from several paths, which are to get different contents"
            raise InputError("output-failed", message, help="replace each link with a copy")
    return contents


@contextmanager
def _signals_deferred() -> Iterator[None]:
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, _INTERRUPTIONS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)


def _create_folder(folder: str, undo: ExitStack) -> None:
    if not os.path.isdir(folder):
        _create_folder(os.path.dirname(folder), undo)
        os.mkdir(folder)
        undo.callback(os.rmdir, folder)


def _discard(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)
