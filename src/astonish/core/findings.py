"""What a review finds. Reporters take only these, and tables."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SurprisingToken:
    text: str
    column: int  # in characters, from 1
    bits: float


@dataclass(frozen=True)
class LineFinding:
    path: str
    line: int
    risk: float
    bits: float  # summed over its tokens
    z: float  # its bits a token, in standard deviations from the mean for its kind of line
    tree_bits: float
    function: str | None
    code: str
    surprising: list[SurprisingToken]
    fingerprint: str
    dismissed: bool  # by a comment in the code


@dataclass(frozen=True)
class Annotation:
    """One of the few lines that are worth interrupting someone for."""

    line: LineFinding
    commit: str | None
    change_risk: float
    reasons: list[str]


@dataclass(frozen=True)
class FunctionFinding:
    path: str
    name: str
    start_line: int
    end_line: int
    risk: float
    bits: float  # summed over the lines written in it
    tree_bits: float


@dataclass(frozen=True)
class Unscored:
    path: str
    reason: str


@dataclass(frozen=True)
class Finding:
    """One change: a commit, a range, the index or the work tree. Its lists are riskiest first."""

    commit: str | None
    subject: str
    risk: float
    usual_risk: float  # of a change to the product's code
    model: str  # "own" or "prior"
    reasons: list[str]
    functions: list[FunctionFinding]
    lines: list[LineFinding]
    unscored: list[Unscored]
    parse_errors: list[str]  # files scored in spite of code that the grammar rejects
    bulk: bool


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
        """With a tenth of the history missing, too many lines cannot be traced."""
        return 10 * self.incomplete_commits_left_out > self.commits


@dataclass(frozen=True)
class Review:
    scope: str
    model: str
    training: Training
    commits: list[Finding]
    commits_scored: int
    overall: Finding | None
    findings: list[Annotation]
    fail_above: float | None
    notes: list[str]
    warnings: list[str]

    @property
    def tripped(self) -> bool:
        return self.fail_above is not None and self.exceeds(self.fail_above)

    def exceeds(self, threshold: float) -> bool:
        """Whether any commit's risk is above the threshold. `top` never cuts the riskiest."""
        return any(finding.risk > threshold for finding in self.commits)
