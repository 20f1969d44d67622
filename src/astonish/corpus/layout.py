"""A corpus as text again, for models that read characters."""

from collections.abc import Iterator

import numpy as np

from astonish.core.arrays import Array
from astonish.corpus.arrays import TABS, TEXT, Corpus
from astonish.corpus.vocabulary import END


def laid_out(corpus: Corpus) -> Iterator[tuple[str, Array]]:
    """Each document without its comments, and the character at which each of its tokens ends."""
    words = [word.decode(errors="replace") for word in corpus.vocabulary.words()]
    words[END] = "\n" if corpus.language == TEXT else ""
    for document in map(corpus.document, range(len(corpus))):
        pieces, row = list[str](), int(document.line[0])
        for token, line, gap in np.column_stack([document.tokens, document.line, document.gap]).tolist():
            if token == END:
                space = ""
            elif corpus.language == TEXT:
                space = " " if pieces and pieces[-1] != "\n" else ""
            else:
                space = "\n" * min(line - row, 2) + ("\t" if gap & TABS else " ") * (gap % TABS)
            pieces.append(space + words[token])
            row = line + words[token].count("\n")
        yield "".join(pieces), np.cumsum([len(piece) for piece in pieces])
