"""What a review finds. Reporters take only these, and tables."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

from astonish.core.frames import public_fields, table_of
from astonish.core.links import WebHost
from astonish.core.notebook import Result
from astonish.core.text import counted, shortened

if TYPE_CHECKING:
    import pyarrow

_MOST_CAUSES = 5  # that a tripped gate names
RISKY_LINE = "risky-line"  # the rule of a finding that is a mere place in the ranking


@dataclass(frozen=True)
class SurprisingToken:
    text: str
    column: int  # in characters, from 1
    bits: float


@dataclass(frozen=True)
class RankedLine:
    path: str
    line: int
    code: str
    function: str | None
    fingerprint: str
    risk: float = 0.0
    bits: float = 0.0  # summed over its tokens
    z: float = 0.0  # its bits a token, in standard deviations from the mean for its kind of line
    tree_bits: float = 0.0
    surprising: list[SurprisingToken] = field(default_factory=list)
    # For a deletion, its first lines. `line` is then the nearest one that is left.
    deleted: list[str] = field(default_factory=list)
    dismissed: bool = False  # by a comment in the code, or by its fingerprint in the settings


@dataclass(frozen=True)
class CommitEvidence:
    commit: str
    subject: str


@dataclass(frozen=True)
class CodeEvidence:
    path: str
    line: int
    code: str


@dataclass(frozen=True)
class WrongToken:
    text: str
    column: int  # in characters, from 1
    expected: str


@dataclass(frozen=True)
class Lines:
    """Whole lines of a file, as it is after the change."""

    path: str
    start_line: int
    end_line: int


@dataclass(frozen=True)
class Finding:
    """One thing to check at one place."""

    rule: str
    line: RankedLine
    message: str
    suggestion: str | None = None  # the new text of `replaces`, with no final line end; empty to delete it
    replaces: Lines | None = None  # often the finding's own line, but for a missed copy it is the copy
    token: WrongToken | None = None  # on the finding's line, where the rule can say what it expected
    evidence: list[CommitEvidence | CodeEvidence] = field(default_factory=list)
    # Of the change that it is in:
    commit: str | None = None
    change_risk: float = 0.0
    reasons: list[str] = field(default_factory=list)

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Finding":
        line, replaces, token = fields["line"], fields["replaces"], fields["token"]
        parts: dict[str, Any] = {
            "line": RankedLine(
                **line | {"surprising": [SurprisingToken(**one) for one in line["surprising"]]}
            ),
            "replaces": replaces and Lines(**replaces),
            "token": token and WrongToken(**token),
            "evidence": [
                (CommitEvidence if "commit" in one else CodeEvidence)(**one) for one in fields["evidence"]
            ],
        }
        return cls(**fields | parts)


@dataclass(frozen=True)
class RankedFunction:
    path: str
    name: str
    start_line: int
    end_line: int
    risk: float
    bits: float  # summed over the lines written in it
    tree_bits: float
    fixes: list[CommitEvidence] = field(default_factory=list)  # those whose lines it held, newest first


@dataclass(frozen=True)
class Unscored:
    path: str
    reason: str


@dataclass(frozen=True)
class Standing:
    """Where a change stands among the recent commits to the product's code."""

    recent: int
    riskier_than: int  # of those
    safer_than: int

    def __str__(self) -> str:
        """
        >>> print(Standing(40, 31, 9), Standing(40, 5, 35), Standing(40, 0, 2), sep="\\n")
        Riskier than 31 of the last 40 changes to code here
        In the safer half: safer than 35 of the last 40 changes to code here
        About as risky as most of the last 40 changes to code here
        """
        if 2 * self.safer_than > self.recent:
            words, count = "In the safer half: safer than", self.safer_than
        elif 2 * self.riskier_than >= self.recent:
            words, count = "Riskier than", self.riskier_than
        else:
            return f"About as risky as most of the last {self.recent} changes to code here"
        share = "all" if count == self.recent else count
        return f"{words} {share} of the last {self.recent} changes to code here"


@dataclass(frozen=True)
class ChangeReview:
    """One change: a commit, a range, the index or the work tree. Its lists are riskiest first."""

    commit: str | None
    subject: str
    risk: float
    usual_risk: float  # the mean of the recent commits'; without a standing, that of other projects
    standing: Standing | None  # None where there are too few recent commits
    model: str  # "own" or "prior"
    reasons: list[str]
    functions: list[RankedFunction]
    lines: list[RankedLine]
    unscored: list[Unscored]
    parse_errors: list[str]  # files scored in spite of code that the grammar rejects
    bulk: bool
    findings: list[Finding] = field(default_factory=list, repr=False, compare=False)  # dismissed ones too

    @property
    def is_unread(self) -> bool:
        """Whether its risk of 0 says nothing, since its source was passed over."""
        return bool(self.unscored) and not self.risk


@dataclass(frozen=True)
class Training:
    """What the classifier for the newest change learned from."""

    commits: int = 0
    fixes: int = 0
    inducing: int = 0
    bulk_commits_left_out: int = 0
    incomplete_commits_left_out: int = 0  # their objects are missing

    @property
    def is_patchy(self) -> bool:
        """Whether over a tenth of the history is missing, so that too many lines cannot be traced."""
        return 10 * self.incomplete_commits_left_out > self.commits


ReplacedCode = dict[tuple[str | None, Lines], str]
"""The text that each suggestion would replace, by its finding's `commit` and `replaces`."""


@dataclass(frozen=True, kw_only=True, repr=False)
class Inspection(Result):
    """What the rules found in a change, or in the code as it stands."""

    parts: ClassVar[tuple[str, ...]] = ("findings", "dismissed", "unscored")

    scope: str  # what was looked at, to follow "No findings in"
    findings: list[Finding]
    dismissed: list[Finding] = field(default_factory=list)  # they are counted, but not shown or gated
    unscored: list[Unscored] = field(default_factory=list)
    partly_parsed: list[str] = field(default_factory=list)  # files with code that the grammar rejects
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    rules: dict[str, str]  # the documentation of each rule that was run
    fail_on: list[str] = field(default_factory=list)  # the rules whose findings trip the gate
    # Only for reporters, and so not in JSON:
    replaced: ReplacedCode = field(default_factory=dict, repr=False)
    subjects: dict[str, str] = field(default_factory=dict, repr=False)  # if findings are of several commits
    host: WebHost | None = field(default=None, repr=False)
    revision: str | None = field(default=None, repr=False)  # for links from findings that have no `commit`

    @property
    def tripped(self) -> bool:
        return bool(self.tripped_by)

    @property
    def tripped_by(self) -> list[str]:
        """What tripped the gate, in words."""
        gated = [finding for finding in self.findings if finding.rule in self.fail_on]
        return _first_few([f"{one.rule} at {one.line.path}:{one.line.line}" for one in gated], "finding")


@dataclass(frozen=True, kw_only=True, repr=False)
class Review(Inspection):
    """The findings in some changes, and those changes ranked by risk."""

    parts = ("commits", "functions", "lines", *Inspection.parts)

    model: str
    training: Training
    commits: list[ChangeReview]
    commits_scored: int
    overall: ChangeReview | None
    fail_above: float | None

    @property
    def tripped_by(self) -> list[str]:
        if (limit := self.fail_above) is None:
            return super().tripped_by
        named = [
            (f'commit {one.commit[:10]} "{shortened(one.subject, 60)}"' if one.commit else "the change", one)
            for one in self.commits
        ]
        if self.overall and not (self.commits_scored == 1 and self.overall.risk == self.commits[0].risk):
            named.insert(0, ("the range as a whole", self.overall))
        causes = [
            f"{name} has a risk of {one.risk:g}, above {limit:g}" for name, one in named if one.risk > limit
        ]
        return super().tripped_by + _first_few(causes, "commit")

    def exceeds(self, threshold: float) -> bool:
        """Whether a commit, or a range as a whole, has a risk above the threshold. `top` never hides one."""
        return any(change.risk > threshold for change in (*self.commits, *filter(None, [self.overall])))

    def _table(self, part: str) -> "pyarrow.Table":
        if part not in ("functions", "lines"):
            return super()._table(part)
        return table_of(
            {"commit": change.commit} | public_fields(ranked)
            for change in self.commits
            for ranked in getattr(change, part)
        )


def _first_few(causes: list[str], noun: str) -> list[str]:
    more = causes[_MOST_CAUSES:]
    return [*causes[:_MOST_CAUSES], *([counted(len(more), f"more {noun}")] if more else [])]
