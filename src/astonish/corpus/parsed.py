"""What came of parsing some files and rows."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from astonish.corpus.arrays import Corpus


@dataclass
class Parsed:
    parts: list[Corpus] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)  # by reason
    unread: dict[int | str, str] = field(default_factory=dict)  # the reason, by `Entry.row` or `Entry.file`

    def skip(self, reason: str, which: int | str | None = None) -> None:
        self.skipped[reason] += 1
        if which:
            self.unread[which] = reason

    def only(self, files: set[str]) -> "Parsed":
        """What came of these files."""
        parts = (one.take([n for n, e in enumerate(one.entries) if e.file in files]) for one in self.parts)
        unread: dict[int | str, str] = {file: reason for file, reason in self.unread.items() if file in files}
        return Parsed([part for part in parts if part], Counter(unread.values()), unread)

    def in_order_of(self, files: list[str]) -> "Parsed":
        """Order the documents and the words as if these files had been parsed in one go."""
        place = {file: number for number, file in enumerate(files)}
        parts = [one.take(np.argsort([place[entry.file] for entry in one.entries])) for one in self.parts]
        parts.sort(key=lambda part: place[part.entries[0].file])
        return Parsed([part.numbered_by_first_use() for part in parts], self.skipped, self.unread)

    def joined(self) -> "Parsed":
        """Join the parts into one corpus for each language, whose rows are in their tables' order."""
        languages: dict[str, list[Corpus]] = {}
        for part in self.parts:
            languages.setdefault(part.language, []).append(part)
        whole = [Corpus.join(parts) for parts in languages.values()]
        ordered = [one.take(np.argsort([entry.row for entry in one.entries], kind="stable")) for one in whole]
        return Parsed(ordered, self.skipped, self.unread)
