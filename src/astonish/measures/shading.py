"""Code as HTML, with each token shaded by its surprise."""

from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from itertools import pairwise

from astonish.core.arrays import Array
from astonish.core.notebook import NO_MATHS
from astonish.core.text import printable
from astonish.corpus.arrays import Corpus
from astonish.corpus.layout import laid_out

_DARKEST_BITS = 20.0
LEGEND = "The darker a token, the more it surprised the model. Point at one to see its bits."


@dataclass(frozen=True, repr=False)
class Shaded:
    """Shaded code. A notebook shows it, and `html` can go into any page."""

    html: str

    def __repr__(self) -> str:
        return f"Shaded({len(self.html):,} characters of HTML)"

    def _repr_html_(self) -> str:
        return self.html


def shaded_document(document: Corpus, bits: Array) -> str:
    """One document, laid out as it was but without its comments."""
    ((text, ends),) = laid_out(document)
    pieces = (text[start:end] for start, end in pairwise([0, *ends.tolist()]))
    return shaded(zip(pieces, bits.tolist(), strict=True))


def shaded(tokens: Iterable[tuple[str, float | None]]) -> str:
    """Tokens, each with the white space before it and its bits."""
    parts = []
    for piece, bits in tokens:
        word, bits = piece.lstrip(), float("inf") if bits is None else bits
        parts.append(_as_html(piece.removesuffix(word)))
        if word:
            style = f"background:rgba(230,70,30,{0.7 * min(bits / _DARKEST_BITS, 1):.2f})"
            parts.append(f'<span style="{style}" title="{bits:.1f} bits">{_as_html(word)}</span>')
    return f'<pre class="{NO_MATHS}" style="margin:0 0 1em">{"".join(parts)}</pre>'


def _as_html(text: str) -> str:
    return "\n".join(escape(printable(line)) for line in text.replace("\t", "    ").split("\n"))
