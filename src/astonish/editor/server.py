"""The Language Server Protocol. Handlers never wait for a model: two threads do all the work."""

import asyncio
import logging
import os
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.metadata import version
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from astonish.core.errors import AstonishError
from astonish.core.text import printable

if TYPE_CHECKING:
    from astonish.editor.diagnostics import Diagnosis
    from astonish.editor.workspace import Workspace

Result = TypeVar("Result")
_SUGGESTIONS, _LONGEST_WORD = 20, 200
_LINE_END, _WORD = re.compile(r"\r\n?"), re.compile(r"[\w$]*")
_NOT_WORD = re.compile(r"[^\w$]")


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__(
            "astonish", version("astonish"), text_document_sync_kind=types.TextDocumentSyncKind.Full
        )
        self.texts: dict[str, str] = {}
        self.files: dict[str, Path] = {}  # of the open documents
        self.marked_rows: dict[str, set[int]] = {}
        self.suggested_in: dict[str, set[Path]] = {}  # the other files that a buffer's findings would edit
        self.loading: Counter[str] = Counter()
        self.models: Workspace | None = None
        self._loader, self._worker = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._reported: set[str] = set()

    def remember(self, uri: str) -> None:
        if uri not in self.files and (file := _file(uri)):
            self.files[uri] = file
        self.texts[uri] = _LINE_END.sub(
            "\n", self.workspace.get_text_document(uri).source.removeprefix("\ufeff")
        )

    async def load(self, uri: str) -> None:
        if not (file := _file(uri)):
            return
        self.loading[uri] += 1
        await self._run(self._loader, lambda: self._workspace().load(file))
        self.loading[uri] -= 1
        await self.publish(uri)
        await self._run(self._loader, lambda: self._workspace().load_completion(file))

    async def ask(self, uri: str, question: Callable[["Workspace", Path], Result]) -> Result | None:
        models, file = self.models, _file(uri)
        return await self._run(self._worker, lambda: question(models, file)) if models and file else None

    async def publish(self, uri: str) -> None:
        if (text := self.texts.get(uri)) is None:
            return
        number = self.workspace.get_text_document(uri).version

        def diagnose(models: "Workspace", file: Path) -> list[types.Diagnostic] | None:
            if self.texts.get(uri) is not text or not models.is_ready(file):  # a newer edit is in the queue
                return None
            found = self.diagnosis(uri, text, models, file)
            return found.diagnostics() if found else []

        if (found := await self.ask(uri, diagnose)) is not None and self.texts.get(uri) is text:
            self.marked_rows[uri] = {diagnostic.range.start.line for diagnostic in found}
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, found, number))

    async def publish_dependents(self, file: Path | None) -> None:
        """Review again the buffers whose findings suggest an edit to a file."""
        for uri, files in self.suggested_in.items():
            if file in files:
                await self.publish(uri)

    def diagnosis(self, uri: str, text: str, models: "Workspace", file: Path) -> "Diagnosis | None":
        """A buffer's findings. None for a file that is not reviewed."""
        from astonish.editor.diagnostics import Diagnosis, OpenDocument

        if not (buffer := models.buffer(file, text)):
            return None
        documents = {
            path: OpenDocument(address, self.workspace.get_text_document(address).source)
            for address, path in self.files.copy().items()
        }
        found = Diagnosis(uri, text, buffer, documents, self.workspace.position_codec.client_num_units)
        self.suggested_in = {**self.suggested_in, uri: found.other_files}  # another thread may be reading it
        return found

    def span(self, rows: list[str], row: int, start: int, end: int) -> types.Range:
        """Some characters of a row as a range in the client's units, which are usually UTF-16's."""
        units = self.workspace.position_codec.client_num_units
        return types.Range(*(types.Position(row, units(rows[row][:at])) for at in (start, end)))

    def cursor(self, uri: str, position: types.Position) -> tuple[list[str], int, int]:
        """The buffer's lines, and the row and the character that a position stands for."""
        rows = self.texts.get(uri, "").split("\n")
        row, units = min(position.line, len(rows) - 1), self.workspace.position_codec.client_num_units
        ends = list(accumulate(map(units, rows[row][: position.character])))
        return rows, row, bisect_right(ends, position.character)

    def _workspace(self) -> "Workspace":
        from astonish.editor.workspace import Workspace  # NumPy and Numba take a second to import

        self.models = self.models or Workspace()
        return self.models

    async def _run(self, thread: ThreadPoolExecutor, work: Callable[[], Result]) -> Result | None:
        try:
            return await asyncio.wrap_future(thread.submit(work))
        except (AstonishError, OSError) as error:
            if (message := f"Astonish: {printable(str(error))}") not in self._reported:
                self._reported.add(message)
                self.window_show_message(types.ShowMessageParams(types.MessageType.Warning, message))
            return None


def _file(uri: str) -> Path | None:
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return Path(path).resolve() if path else None


async def _opened(
    server: Server, params: types.DidOpenTextDocumentParams | types.DidSaveTextDocumentParams
) -> None:
    server.remember(params.text_document.uri)
    await server.load(params.text_document.uri)


async def _changed(server: Server, params: types.DidChangeTextDocumentParams) -> None:
    server.remember(params.text_document.uri)
    await server.publish(params.text_document.uri)
    await server.publish_dependents(server.files.get(params.text_document.uri))


async def _closed(server: Server, params: types.DidCloseTextDocumentParams) -> None:
    server.texts.pop(uri := params.text_document.uri, None)
    server.marked_rows.pop(uri, None)
    file = server.files.pop(uri, None)
    server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))
    await server.ask(uri, lambda models, file: models.close(file))
    await server.publish_dependents(file)


async def _quick_fixes(server: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    uri, kinds = params.text_document.uri, params.context.only
    rows = range(params.range.start.line, params.range.end.line + 1)
    # Some editors ask at every move of the cursor.
    is_marked = any(row in rows for row in server.marked_rows.get(uri, ()))
    if not is_marked or (kinds and types.CodeActionKind.QuickFix not in kinds):
        return []
    text = server.texts[uri]

    def fixes(models: "Workspace", file: Path) -> list[types.CodeAction]:
        found = server.diagnosis(uri, text, models, file)
        return found.quick_fixes(rows) if found else []

    return await server.ask(uri, fixes) or []


async def _hover(server: Server, params: types.HoverParams) -> types.Hover | None:
    uri = params.text_document.uri
    rows, row, character = server.cursor(uri, params.position)

    def surprise(models: "Workspace", file: Path) -> Any:
        buffer = models.buffer(file, "\n".join(rows))
        return buffer and buffer.surprise_at(row, character)

    if not (found := await server.ask(uri, surprise)):
        return types.Hover(_plain("Astonish is still reading this project.")) if server.loading[uri] else None
    token, line_bits = found
    lines = [
        f"{rows[row][token.start : token.end][:80]}: {token.bits:g} bits, of {line_bits:.0f} on this line"
    ]
    if token.expected:
        lines.append("Expected: " + ", ".join(f"{text} ({chance:.0%})" for text, chance in token.expected))
    return types.Hover(
        _plain("\n".join(map(printable, lines))), server.span(rows, row, token.start, token.end)
    )


def _plain(text: str) -> types.MarkupContent:
    return types.MarkupContent(types.MarkupKind.PlainText, text)


async def _complete(server: Server, params: types.CompletionParams) -> types.CompletionList:
    rows, row, character = server.cursor(params.text_document.uri, params.position)
    before = "\n".join([*rows[:row], rows[row][:character]])
    typed = _NOT_WORD.split(before[-_LONGEST_WORD:])[-1]
    found = await server.ask(
        params.text_document.uri, lambda models, file: models.suggest(file, before, _SUGGESTIONS)
    )
    if found is None:  # the buffer's own words will do meanwhile
        words = Counter(
            word for word in _WORD.findall("\n".join(rows)) if word.startswith(typed) and word != typed
        )
        choices: list[tuple[str, str | None]] = [(word, None) for word, _ in words.most_common(_SUGGESTIONS)]
    else:
        choices = [(one.text, f"{one.probability:.0%}") for one in found if one.text.startswith(typed)]
    replaced = server.span(rows, row, character - len(typed), character)
    items = [
        types.CompletionItem(
            printable(text), detail=detail, sort_text=f"{rank:03}", text_edit=types.TextEdit(replaced, text)
        )
        for rank, (text, detail) in enumerate(choices)
    ]
    return types.CompletionList(is_incomplete=True, items=items)


def serve() -> None:
    logging.disable(logging.WARNING)
    # Worker processes inherit the standard streams, and must neither read nor write the protocol's.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    server = Server()
    handlers: dict[str, Callable[..., Any]] = {
        types.TEXT_DOCUMENT_DID_OPEN: _opened,
        types.TEXT_DOCUMENT_DID_SAVE: _opened,
        types.TEXT_DOCUMENT_DID_CHANGE: _changed,
        types.TEXT_DOCUMENT_DID_CLOSE: _closed,
        types.TEXT_DOCUMENT_HOVER: _hover,
    }
    for name, handler in handlers.items():
        server.feature(name)(partial(handler, server))
    server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(["."]))(partial(_complete, server))
    quick_fixes = types.CodeActionOptions([types.CodeActionKind.QuickFix])
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION, quick_fixes)(partial(_quick_fixes, server))
    heard = set[str]()
    for name in (types.SHUTDOWN, types.EXIT):
        server.feature(name)(partial(_note, heard, name))
    server.start_io(requests, replies)
    # The protocol asks for 1 on an exit without a shutdown. A model may be loading; the cache survives that.
    os._exit(int(heard == {types.EXIT}))


def _note(heard: set[str], name: str, *_: object) -> None:
    heard.add(name)
