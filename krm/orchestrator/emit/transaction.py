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
            for path, content in changes.items():
                if content is None:
                    continue
                _create_folder(os.path.dirname(target := os.path.realpath(path)), undo)
                undo.callback(_discard, drafts.setdefault(target, draft_beside(target)))
                write_draft(drafts[target], target, content)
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
