"""The names that are plainly wrong, each with evidence that a reader can check."""

from collections.abc import Sequence
from typing import NamedTuple

from astonish.assist.names.descriptions import Descriptions
from astonish.assist.names.evidence import Evidence
from astonish.assist.names.exchanges import borrowed_words, exchanged
from astonish.assist.names.functions import stems
from astonish.assist.names.suggestions import suggest
from astonish.syntax.outline.words import subwords

_UNRELATED = 7.0  # log odds of a wrong name


class WrongName(NamedTuple):
    rule: str
    message: str
    suggestions: list[str]


def wrong_names(
    described: Descriptions, evidence: Evidence, odds: dict[int, float], paths: Sequence[str]
) -> dict[int, WrongName]:
    """Apply both rules to the functions in `odds`. A poor fit alone is no finding: most are good names."""
    listed = described.functions.listed
    chosen = {row: value for row, value in odds.items() if not listed[row].is_imposed}
    swapped = _swapped(described, exchanged(described, evidence, chosen), paths)
    rest = {row: value for row, value in chosen.items() if value > _UNRELATED and row not in swapped}
    return swapped | _unrelated(described, evidence, rest)


def _swapped(described: Descriptions, partners: dict[int, int], paths: Sequence[str]) -> dict[int, WrongName]:
    listed, mentioned = described.functions.listed, described.mentioned(list(partners))
    wrong = {}
    for row, partner in partners.items():
        function, other = listed[row], listed[partner]
        sides = {
            "this one": borrowed_words(function, mentioned[row], other),
            "that one": borrowed_words(other, mentioned[partner], function),
        }
        facts = ", and ".join(
            f"{side} mentions {_quoted(words, 'and')}" for side, words in sides.items() if words
        )
        place = f"{paths[other.document]}:{other.line}"
        message = f"It and `{other.name}` at {place} each fit the other's name: {facts}."
        wrong[row] = WrongName("swapped-names", message, [other.name])
    return wrong


def _unrelated(described: Descriptions, evidence: Evidence, odds: dict[int, float]) -> dict[int, WrongName]:
    listed, mentioned = described.functions.listed, described.mentioned(list(odds))
    doubts = {row: odds[row] for row in odds if mentioned[row].isdisjoint(stems(listed[row].name))}
    wrong = {}
    for row, better in zip(doubts, suggest(described, evidence, doubts), strict=True):
        if better:
            words = _quoted(subwords(listed[row].name), "or")
            message = f"It does not mention {words}, and functions like it suggest `{better[0]}`."
            wrong[row] = WrongName("unrelated-name", message, better)
    return wrong


def _quoted(words: Sequence[str], conjunction: str) -> str:
    *others, last = (f"`{word}`" for word in dict.fromkeys(words))
    return f"{', '.join(others)} {conjunction} {last}" if others else last
