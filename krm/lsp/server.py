"""The protocol: pygls reads the editor's messages, and each request is answered in the session's thread."""

import asyncio
import gc
import logging
import os
import sys
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

import krm
from krm.base.codes import code_named
from krm.base.errors import InputError
from krm.base.source import Position
from krm.gitops.core.options import RepositoryOptions
from krm.lsp.actions import Fix, fixes_for, rendered_text
from krm.lsp.document import Document
from krm.lsp.hover import hover_text
from krm.lsp.navigation import definitions, references
from krm.lsp.session import Session
from krm.lsp.workspace import Workspace
from krm.model.items.findings import Finding, Policy
from krm.orchestrator.load.paths import is_inside

T = TypeVar("T")
SHOW_RENDERED = "krm.showRendered"
_LOG = logging.getLogger(__name__)
_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "info": types.DiagnosticSeverity.Information,
}
_POLL_SECONDS = 0.5


def serve(options: RepositoryOptions, flags: Policy) -> int:
    """Answer an editor on stdin and stdout until it leaves, and return the exit status."""
    # Whatever else prints, such as a third-party function, must not break the protocol.
    to_editor = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    logging.basicConfig(level=logging.WARNING, format="krm lsp: %(message)s")
    logging.getLogger("pygls.workspace.text_document").disabled = True  # its copies of the texts are not used
    logging.getLogger(
        "concurrent.futures"
    ).disabled = True  # it only tells of answers that come after the exit
    gc.set_threshold(50_000)
    gc.enable()
    threading.stack_size(1 << 26)  # as deep as the nesting that the commands allow
    with tempfile.TemporaryDirectory(prefix="krm-rendered-") as scratch:
        server = _Server(options, flags, os.path.realpath(scratch))
        server.start_io(sys.stdin.buffer, to_editor)
    return int(not server.was_shut_down)


class _Server(LanguageServer):
    def __init__(self, options: RepositoryOptions, flags: Policy, scratch: str) -> None:
        super().__init__("krm", krm.__version__, text_document_sync_kind=types.TextDocumentSyncKind.Full)
        self.was_shut_down = False
        self._session = Session(options, flags, self._publish)
        self._thread = ThreadPoolExecutor(1)
        self._scratch = scratch
        self._uris: dict[str, str] = {}  # as the editor spells them, which may be through a link
        self._texts: dict[str, bytes] = {}  # by URI
        self._links: dict[str, str] = {}
        handlers: dict[str, Callable[[Any], Any]] = {
            types.INITIALIZED: self._start,
            types.SHUTDOWN: self._shut_down,
            types.TEXT_DOCUMENT_DID_OPEN: self._take_text,
            types.TEXT_DOCUMENT_DID_CHANGE: self._take_text,
            types.TEXT_DOCUMENT_DID_CLOSE: self._take_text,
            types.TEXT_DOCUMENT_DID_SAVE: self._look_at_disk,
            types.WORKSPACE_DID_CHANGE_WATCHED_FILES: self._look_at_disk,
            types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: self._open_folders,
            types.TEXT_DOCUMENT_HOVER: partial(self._answer, self._hover),
            types.TEXT_DOCUMENT_DEFINITION: partial(self._answer, partial(self._locate, definitions)),
            types.TEXT_DOCUMENT_REFERENCES: partial(self._answer, partial(self._locate, references)),
            types.TEXT_DOCUMENT_CODE_ACTION: partial(self._answer, self._code_actions),
        }
        for method, handler in handlers.items():
            self.feature(method)(partial(handler))  # pygls sets attributes, which a bound method cannot take
        self.command(SHOW_RENDERED)(partial(self._show_rendered))

    def report_server_error(self, error: Exception, source: Any) -> None:
        _LOG.error("a message could not be handled", exc_info=error)

    async def _start(self, params: object) -> None:
        self._loop = asyncio.get_running_loop()
        self._open_folders(params)
        self._polling = asyncio.create_task(self._poll())
        wanted = self.client_capabilities.workspace
        if (
            wanted
            and wanted.did_change_watched_files
            and wanted.did_change_watched_files.dynamic_registration
        ):
            watchers = types.DidChangeWatchedFilesRegistrationOptions([types.FileSystemWatcher("**/*")])
            watching = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, watchers)
            self.client_register_capability(types.RegistrationParams([watching]))

    async def _poll(self) -> None:
        while True:
            texts = dict(self._texts)
            await asyncio.sleep(_POLL_SECONDS)
            # A collection that is nearly due would otherwise hold up some later edit.
            if texts == self._texts and 2 * gc.get_count()[1] > gc.get_threshold()[1]:
                await self._in_session(gc.collect)
            await self._in_session(self._session.refresh)

    def _shut_down(self, params: None) -> None:
        self.was_shut_down = True

    def _open_folders(self, params: object) -> None:
        for uri in list(self.workspace.folders) or filter(None, [self.workspace.root_uri]):
            if (folder := self._path_of(uri)) and os.path.isdir(folder):
                self._links[folder] = to_fs_path(uri) or folder
                self._in_session(partial(self._session.open_folder, folder))
        self._in_session(self._session.refresh)

    def _take_text(self, params: Any) -> None:
        uri = params.text_document.uri
        if path := self._path_of(uri):
            self._uris[path] = uri
            if (data := self._text_after(params, path)) is not None:
                self._texts[uri] = data
            self._session.edits[path] = data
            self._in_session(self._session.refresh)

    def _text_after(self, params: Any, path: str) -> bytes | None:
        """Return a document's new text, or None once it is closed. Some clients send ranges unasked."""
        data = self._texts.pop(params.text_document.uri, b"")
        if isinstance(params, types.DidCloseTextDocumentParams):
            return None
        is_opened = isinstance(params, types.DidOpenTextDocumentParams)
        for change in [params.text_document] if is_opened else params.content_changes:
            text = change.text
            if isinstance(change, types.TextDocumentContentChangePartial):
                text = Document(path, self._encoding, data).with_text(change.range, text)
            data = text.encode(errors="replace")
        return data

    def _look_at_disk(self, params: object) -> None:
        self._in_session(partial(self._session.refresh, has_disk_changed=True))

    def _in_session(self, work: Callable[[], T]) -> "asyncio.Future[T | None]":
        def guarded() -> T | None:
            try:
                return work()
            except Exception:
                _LOG.exception("a request failed")
                return None

        return asyncio.wrap_future(self._thread.submit(guarded))

    async def _answer(self, answer: Callable[[Workspace, Document, Any], T], params: Any) -> T | None:
        def work(path: str) -> T | None:
            self._session.refresh()
            workspace = self._session.workspace_of(path)
            return answer(workspace, self._open(path), params) if workspace else None

        path = self._path_of(params.text_document.uri)
        return await self._in_session(partial(work, path)) if path else None

    def _hover(self, workspace: Workspace, document: Document, params: types.HoverParams) -> Any:
        observed = workspace.observed(document.path)
        text = observed and hover_text(document, document.offset_at(params.position), observed)
        return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, text)) if text else None

    def _locate(
        self,
        find: Callable[[Workspace, Document, int], list[Position]],
        workspace: Workspace,
        document: Document,
        params: types.TextDocumentPositionParams,
    ) -> list[types.Location]:
        open_document, locations = cache(self._open), []
        for target in find(workspace, document, document.offset_at(params.position)):
            other = open_document(os.path.realpath(target.file))
            locations.append(types.Location(self._uri_of(other.path), other.range(other.offset_of(target))))
        return locations

    def _code_actions(self, workspace: Workspace, document: Document, params: types.CodeActionParams) -> Any:
        actions, first, last = [], params.range.start.line, params.range.end.line
        units = workspace.check.readers(document.path)
        for finding in workspace.findings_by_file().get(document.path, ()):
            diagnostic = _diagnostic(finding, document)
            with suppress(InputError):  # the file to edit is broken
                fixes = fixes_for(finding, document, units, self._open)
                for fix in fixes:
                    ranges = [diagnostic.range]
                    if fix.path == document.path and isinstance(fix.edit, types.TextEdit):
                        ranges.append(fix.edit.range)
                    if any(first <= each.end.line and each.start.line <= last for each in ranges):
                        kind, edit = types.CodeActionKind.QuickFix, self._edit_of(fix)
                        actions.append(
                            types.CodeAction(fix.title, kind, [diagnostic], len(fixes) == 1, edit=edit)
                        )
        if units:
            title = "Show what this file renders to"
            command = types.Command(title, SHOW_RENDERED, arguments=[params.text_document.uri])
            actions.append(types.CodeAction(title, types.CodeActionKind.Source, command=command))
        wanted = tuple(params.context.only or [""])
        return [each for each in actions if each.kind and each.kind.startswith(wanted)]

    def _edit_of(self, fix: Fix) -> types.WorkspaceEdit:
        if isinstance(fix.edit, types.TextEdit):
            return types.WorkspaceEdit({self._uri_of(fix.path): [fix.edit]})
        return types.WorkspaceEdit(
            document_changes=[types.RenameFile(self._uri_of(fix.path), self._uri_of(fix.edit))]
        )

    async def _show_rendered(self, uri: str) -> str | None:
        def write(workspace: Workspace, document: Document, params: object) -> Path | None:
            if not (observed := workspace.observed(document.path)):
                return None
            file = Path(self._scratch, f"{Path(document.path).stem}.rendered.yaml")
            file.write_text(rendered_text(observed), "utf-8", "replace")
            return file

        file = await self._answer(write, types.DocumentLinkParams(types.TextDocumentIdentifier(uri)))
        window = self.client_capabilities.window
        if file and window and window.show_document and window.show_document.support:
            self.window_show_document(types.ShowDocumentParams(file.as_uri(), take_focus=True))
        elif file:
            self.window_show_message(types.ShowMessageParams(types.MessageType.Info, f"Rendered to {file}"))
        return file.read_text("utf-8") if file else None

    def _publish(self, path: str, findings: list[Finding]) -> None:
        if not path:
            for each in findings:
                message = types.LogMessageParams(types.MessageType.Warning, str(each))
                self._send(self.window_log_message, message)
            return
        document = self._open(path)
        params = types.PublishDiagnosticsParams(
            self._uri_of(path), [_diagnostic(f, document) for f in findings]
        )
        self._send(self.text_document_publish_diagnostics, params)

    def _send(self, notify: Callable[[Any], None], params: object) -> None:
        """Notify the editor from the session's thread, unless it has left meanwhile."""
        with suppress(RuntimeError):  # the loop is closed
            self._loop.call_soon_threadsafe(lambda: None if self.was_shut_down else notify(params))

    @property
    def _encoding(self) -> str:
        return self.workspace.position_encoding or "utf-16"

    def _open(self, path: str) -> Document:
        return Document(path, self._encoding, self._session.texts.get(path))

    def _path_of(self, uri: str) -> str:
        """Return the real path of a file that is the user's, or ""."""
        path = os.path.realpath(to_fs_path(uri) or "/") if uri.startswith("file:") else ""
        return "" if is_inside(path, self._scratch) else path

    def _uri_of(self, path: str) -> str:
        spelt = (own + path.removeprefix(real) for real, own in self._links.items() if is_inside(path, real))
        return self._uris.get(path) or Path(next(spelt, path)).as_uri()


def _diagnostic(finding: Finding, document: Document) -> types.Diagnostic:
    code = code_named(finding.code)
    page = code.page and f"{Path(code.page_path).resolve().as_uri()}#{code.name}"
    return types.Diagnostic(
        document.range(document.offset_of(finding.position) if finding.position else 0),
        "\n".join([finding.message, *finding.details]),
        _SEVERITIES[finding.severity],
        finding.code,
        types.CodeDescription(page) if page else None,
        "krm",
    )
