"""Reading the text before a cursor, again and again, as it changes."""

import numpy as np
from rapidfuzz.distance import Prefix

from astonish.corpus.arrays import TEXT, Corpus, Entry
from astonish.corpus.encoding import corpus_of_spans, encode_code, token_mask
from astonish.corpus.text import encode_text
from astonish.syntax.document import Document, Hunk
from astonish.syntax.languages import LANGUAGES, roles
from astonish.syntax.source import Source

_ENTRY = Entry("", "", "", "", 0)
_TOKENS_READ_AGAIN = 30  # an edit can change how the tokens just before it are read


class PrefixReader:
    def __init__(self, language: str, with_tree: bool) -> None:
        self._language, self._with_tree = language, with_tree
        self._document: Document | None = None
        self._spans = np.empty((3, 0), np.int32)  # role, start, end

    def read(self, content: bytes) -> Corpus:
        if self._language == TEXT:
            return encode_text(content + b"\n", _ENTRY)
        source = Source.of(content)
        if self._with_tree or self._language not in LANGUAGES:
            return encode_code(source, self._language, _ENTRY)
        old = self._document or Document.of(Source.of(b""), self._language)
        shared = Prefix.similarity(old.source.text, source.text)
        row = source.text.count(b"\n", 0, shared)
        self._document, _ = old.edited(source, [Hunk(row, old.source.rows, row, source.rows)], exact=False)
        kept = self._spans[:, : max(np.searchsorted(self._spans[2], shared) - _TOKENS_READ_AGAIN, 0)]
        span = int(kept[2, -1]) if kept.size else 0, len(source.text)
        tree, _ = self._document.flattened([span])
        found = np.stack([roles(tree.language)[tree.label], tree.start, tree.end])[:, token_mask(tree, span)]
        self._spans = np.concatenate([kept, found], axis=1)
        role, start, end = self._spans
        return corpus_of_spans(source, self._language, _ENTRY, role.astype(np.uint8), start, end)
