"""Which messages say that a commit fixes a defect."""

import re
from functools import lru_cache
from typing import NamedTuple

from astonish.history.fixes.languages import Meaning, meaning_of, spaced
from astonish.history.fixes.squashes import take_apart

_MAX_MESSAGE = 5000  # a longer one is a pasted log
_MAX_SQUASH = 200_000  # git lists the first commit last


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE | re.VERBOSE | re.MULTILINE)


_ISSUE = r"(?: (?:[\w.-]{1,40}/[\w.-]{1,60})?\#\d+ | (?-i:[A-Z][A-Z0-9]+)-\d+ | gh-\d+ | https?://\S+/\d+ )"
_LEAD = rf"(?:\[?{_ISSUE}\]?[:.\s-]*)?"
# Neither "a fixed seed" nor "fixed-width" is a fix.
_FIX_WORD = r"""(?<![\w./-]) (?!(?<=\ba\ )fixed) (?:bug|hot)?fix(?:e[sd]|ing)?\b
    (?!(?<=ed)[-\ ](?:width|size|length|point|number))"""
_UPKEEP = r"""(?: typos?|spell\w*|misspell\w*|grammar|wording|punctuation|\w*docs?|documentation|docstrings?
    |docblocks?|readme|changelog|comments?|licen[cs]e|copyright|white\ ?spaces?|indent\w*|formatting
    |(?:code|check)?style|cs|\w*lint(?:er|ing)?|pmd|findbugs|spotbugs|sonar\w*|rubocop|flake8|pep-?8|mypy
    |clippy|gofmt|phpstan|psalm|warnings?|tests?|specs|ci|travis|build|compil(?:e|er|ation)|imports|examples?
    |coverage|typing|type\ (?:hints?|annotations?)|nits? )"""

_CONVENTIONAL = _pattern(
    r"""(?:\[[^\]]*\]\s*)? (?P<type>(?:bug|hot)?fix|feat|feature|docs?|style|tests?|chore|ci|build|refactor
    |perf) (?:\((?P<scope>[^)]*)\))? !?:"""
)
_UPKEEP_SCOPE = _pattern(rf"{_UPKEEP}|deps(?:-dev)?")
_REVERT = _pattern(
    r"""(?:revert(?:s|ed|ing)?|back(?:ed|ing)?\ out|roll(?:ed)?\ ?back)\b | .*\n+this\ reverts\ commit\b"""
)
# What is fixed is upkeep when it is named soon after the verb and ends the phrase, or comes before the noun.
_UPKEEP_FIX = _pattern(
    rf"""\b(?:fix(?:e[sd]|ing)?(?:\ up)?|correct(?:ed|ing)?):?[ ]
    (?:(?!(?:when|if|in|on|with|for|while|after|during|and|of|to)\b)\S+\ ){{0,3}} {_UPKEEP}
    (?= [.,;:)] | /{_UPKEEP}\b | \ *$ | \ [-(\[\#] | \ (?:in|on|for|of|and|to|with|from|after|about
        |that|under|errors?|issues?|links?|bugs?|failures?|problems?|violations?
        |findings?|complaints?|cases?|strings?)\b )
    | \b(?:fix(?:e[sd]|ing)?|silenc\w+):?\ (?:an?\ |the\ |some\ )?(?:(?:compil\w+|build|gcc|clang|-W\S+)\ )?
        warnings?\ (?:when|if|while|during|by|caused|due)\b
    | \b{_UPKEEP}:?\ (?:bug\ ?)?fix(?:es)?\b | \b(?:typos?|spelling|javadocs?|checkstyle|readme)\b"""
)
_FIX = _pattern(_FIX_WORD)
_FIX_SENTENCE = _pattern(rf"(?: ^[-*\ \t]* | [.:]\  | \b(?:this|which|that|to)(?:\ \w+)?\ ) {_FIX_WORD}")
_DEFECT = _pattern(
    r"""\b(?: crash\w*|segfaults?|npes?|deadlocks?|race\ conditions?|data\ races?|(?:memory|resource)\ leaks?
    |off[-\ ]by[-\ ]one|infinite\ (?:loop|recursion)|use[-\ ]after[-\ ]free|(?:buffer|integer)\ overflows?
    |stack\ ?overflow\w*|null\ ?pointer\w*|\w*outofbounds\w*|classcastexception|cve-\d+|vulnerabilit\w+
    |mem-?leaks?|leak(?:s|ed|ing)?\ (?:\w+\ )?(?:memory|resources?|descriptors?|handles?|sockets?)
    |double[-\ ]free|(?:prevent|avoid)\w*\ (?:\w+\ ){0,2}(?:\w*error|\w*exception)s?
    |(?:prevent|avoid|catch|caught|detect|stop|plug)\w*\ (?:\w+\ ){0,2}
        (?:panic(?:k(?=ing))?|leak|(?:over|under)flow|hang)(?:s|ing)? )\b"""
)
_SYMPTOM = _pattern(
    rf"""{_DEFECT.pattern} | \b(?:bugs?|defects?|regressions?(?!\ test)|incorrect(?:ly)?|wrong(?:ly)?
    |erroneous(?:ly)?|broken|corrected|repair(?:s|ed)?|faulty|bugg(?:y|ed)|mistakenly|accidentally
    |unexpected(?:ly)?|(?:edge|corner)[-\ ]cases?)\b | (?:^|[:\]]\ )correct\b"""
)
_FAILURE = _pattern(
    r"""\b(?:fails?|failed|failure|throws|panics?|hangs?|leaks?|overflows?|invalid|does\ ?n[o']t|should
    |not|cannot|can'?t|unable|never|must|ignore[sd]|los(?:es|t)|returns|causes?|inconsisten\w+|undefined|missing
    |problems?|errors?|\w*exceptions?(?=\ (?:in|on|when|if|with|from|during)\b)|flaws?|corrupt\w*|unsafe
    |too\ \w+|thread[-\ ]safe\w*|reported\ by)\b"""
)
# Verbs of mending, at the start of a subject.
_MENDING = _pattern(
    rf"""(?:\W*{_ISSUE}\W*)? (?:[\w./-]{{1,30}}:\ )?
    (?: (?:prevent|guard|restor|reject|enforc)(?:e?s?|ed|ing)(?=\ \S)
    | (?:properly|correctly|gracefully)\ \w+ | handle[sd]?\ (?:\w+\
    ){{0,2}}(?:null|nil|none|empty|missing|invalid|\w*errors?)
    | check\ for | (?:do\ not|don'?t)[ ]
    (?:crash|fail|throw|raise|panic|leak|lose|drop|ignore|swallow|assume|overwrite) )\b"""
)
_RESHAPING = _pattern(
    r"""\b(?:add(?:s|ed|ing)?\ (?!(?:a\ |unit\ )*(?:test|check))|(?:re)?mov(?:e|ed|ing)|renam\w+
    |deprecat\w+|refactor\w*|simplif\w+|clean\w*|perform\w+|speed\w*|faster|optimi[sz]\w+|improve\w*
    |replac\w+|support|new|upgrad\w+)\b"""
)
_BLAME = _pattern(
    r"""(?: ^[\ \t]*(?:fixes|regression|broken-by|caused-by): | \bthis\ reverts
    | \b(?:introduced|broken|caused|regressed)\s+(?:by|in) | \bregression\s+(?:from|in|since) )
    \s+ (?:commit\s+)? ([0-9a-f]{7,64}) \b"""
)
_GAP = _pattern(r"\b(?:missing|check|guard)\b")
_FIXES_ISSUE = _pattern(
    rf"\b(?:fix(?:e[sd])?|bug):?\s+(?:(?:for|issue|bug)\s+){{0,2}}{_ISSUE} | ^fixes:\s+[0-9a-f]{{7,}}\b"
)
_NAMES_ISSUE = _pattern(rf"\b(?:close[sd]?|resolve[sd]?):?\s+{_ISSUE} | \b(?-i:[A-Z][A-Z0-9]+)-\d+")
_NEW_WORK = _pattern(
    rf"""{_LEAD} (?:add(?:s|ed|ing)?|(?:implement|introduc|support|bump|upgrad|releas
    |prepar|document|renam|refactor|deprecat|initial)(?:e?s?|ed|ing))\b"""
)
# These ask for something new too, but are also how the mending of a failure is told.
_REQUEST = _pattern(
    rf"""{_LEAD} (?:[\w./-]{{1,30}}:\ )? (?: (?:allow|enabl|expos|permit|provid|offer)(?:e?s?|ed|ing)\b
    | make\ .{{1,80}}\ (?:configurable|optional|public)\b | make\ it\ possible\b
    | (?:(?!\.\ ).){{1,120}}\ support (?:\ for\ .*)?
        (?:[\ .,(]{{1,3}} (?:(?:fix|clos)e[sd]\ )? {_ISSUE} \)?){{0,2}} [\ .]* $ )"""
)
# "Refactor the CVE-1 fix" speaks of a fix that was made before.
_REWORKED_FIX = _pattern(
    rf"""{_LEAD} (?:[\w./-]{{1,30}}:\ )? (?:(?:a|minor|small|slight|some|tiny)\ ){{0,2}}
    (?:refactor\w*|simplif\w+|clean(?:ed|ing)?\ ?up|tidy(?:\ up)?|reformat\w*|document(?:s|ed)?)[ ]
    (?:(?!(?:and|to|plus|with|also|bugs?|minor|small)\b)[^\s,;:+&/]*[^\s,;:+&/.]\ ){{1,5}}
    fix (?:\ (?:for|of)\ \S+)? [\ .]* (?:\({_ISSUE}\))? $"""
)
# What a branch's later commits say when they only finish its first.
_FOLLOW_UP = _pattern(
    rf"""\b(?:{_UPKEEP}|review\w*|feedback|suggestions?|wip|oops|clean\ ?up|tidy|format|changeset|fixup)\b
    | ^merge\b | ^update\ \S+\.\w+$"""
)
_BARE_FIX = _pattern(r"^\W*(?:(?:small|minor|more|another)\ )?fix(?:e[sd])?(?:\ (?:it|again|up))?\W*$")
_CLOSING_LINE = _pattern(rf"^(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?):?\ +(?:{_ISSUE}|[0-9a-f]{{7,}}\b).*")


class _Parts(NamedTuple):
    whole: str  # without the commits that a squash lists, which may only mend work that was never merged
    subject: str
    body: str
    squashed: list[str]  # the subjects of those commits, oldest first


def claim(message: str) -> str:
    """How a message marks a fix: as in `fix_evidence`, by a "trailer", or perhaps by "shape". Else empty."""
    evidence = fix_evidence(message)
    if evidence != "revert" and blamed_hashes(_parts(message).whole):
        return "trailer"
    return evidence or ("shape" if may_be_fix(message) else "")


def fix_evidence(message: str) -> str | None:
    """What marks a message as a fix: "revert", "conventional", "issue" or "keyword". None if nothing does.

    >>> [fix_evidence(text) for text in ("fix(parser): stop at EOF", "Fix a typo", "Handle EOF, fixes #7")]
    ['conventional', None, 'issue']
    """
    message, subject, body, squashed = _parts(message)
    if _REVERT.match(message):
        return "revert"
    meaning = meaning_of(subject)
    if _is_upkeep(subject, meaning) or _REWORKED_FIX.match(subject):
        return None
    if convention := _CONVENTIONAL.match(subject):
        is_fix = convention["type"].lower().endswith("fix")
        return "conventional" if is_fix and not _UPKEEP_SCOPE.fullmatch(convention["scope"] or "") else None
    if _only_adds(subject) or meaning is Meaning.NEW_WORK:
        # "Add X, fixes #3" closes a request, unless the message also tells of a defect.
        if _FIXES_ISSUE.search(message) and (_SYMPTOM.search(message) or _GAP.search(subject)):
            return "issue"
        return "keyword" if _GAP.search(subject) and _DEFECT.search(subject) else None
    names_issue = _NAMES_ISSUE.search(message)
    if _FIXES_ISSUE.search(message) or (names_issue and _FAILURE.search(subject)):
        return "issue"
    if meaning is Meaning.FIX or _FIX.search(subject) or _SYMPTOM.search(subject) or _MENDING.match(subject):
        return "keyword"
    if squashed and _is_one_fix(squashed):
        return "keyword"
    if not (names_issue or "fix" in body.lower()):  # spares most long bodies the slow patterns
        return None
    body = _UPKEEP_FIX.sub("", _BARE_FIX.sub("", body))
    if _FIX_SENTENCE.search(body):
        return "keyword"
    return "issue" if names_issue and _SYMPTOM.search(body) else None


def may_be_fix(message: str) -> bool:
    """Whether it names an issue, and does not say that it adds or reshapes.

    The change itself must settle it.
    """
    message, subject, *_ = _parts(message)
    is_other = _CONVENTIONAL.match(subject) or _RESHAPING.search(subject) or _NEW_WORK.match(subject)
    if is_other or not _NAMES_ISSUE.search(message):
        return False
    meaning = meaning_of(subject)
    return meaning is not Meaning.NEW_WORK and not _is_upkeep(subject, meaning)


def blamed_hashes(message: str) -> list[str]:
    """The commits that a message itself holds responsible.

    >>> blamed_hashes('Stop the leak\\n\\nFixes: 1a2b3c4d ("Add a cache")\\nSee 9f8e7d6c')
    ['1a2b3c4d']
    """
    return _BLAME.findall(message[:_MAX_MESSAGE])


@lru_cache(maxsize=1)  # each test of a message asks
def _parts(message: str) -> _Parts:
    summary, commits = take_apart(message[:_MAX_SQUASH].replace("\r", "").strip())
    listed = [commit[:_MAX_MESSAGE].partition("\n") for commit in commits]
    # What a branch closes is often written under one of its commits.
    closed = [line for *_, body in listed for line in _CLOSING_LINE.findall(body)]
    whole = spaced("\n\n".join([summary, *closed])[:_MAX_MESSAGE])
    subject, _, body = whole.partition("\n")
    if re.fullmatch(r"\W*[A-Z][A-Z0-9]+-\d+\W*", subject):  # a bare issue key; the summary follows
        summary, _, body = body.lstrip().partition("\n")
        subject = f"{subject} {summary}"
    return _Parts(whole, subject, body, [subject for subject, *_ in listed])


def _only_adds(subject: str) -> bool:
    """Whether it tells of new work, and of no mending beside it."""
    if _FIX.search(_FIXES_ISSUE.sub("", subject)):
        return False
    if _NEW_WORK.match(subject):
        return True
    is_mending = _FIX.match(subject) or _SYMPTOM.search(subject) or _FAILURE.search(subject)
    return bool(_REQUEST.match(subject)) and not (is_mending or _MENDING.match(subject))


def _is_one_fix(subjects: list[str]) -> bool:
    """Whether a branch's first commit is a fix, and the rest only follow it up.

    The first had no unmerged work to mend.
    """
    first, *later = subjects
    if _BARE_FIX.match(first) or not fix_evidence(first):
        return False
    others = [subject for subject in later if not (_FOLLOW_UP.search(subject) or fix_evidence(subject))]
    # A branch that starts by fixing an issue is about that issue, unless it goes on to add something.
    return not others or (bool(_FIXES_ISSUE.search(first)) and not any(map(_NEW_WORK.match, others)))


def _is_upkeep(subject: str, meaning: Meaning | None) -> bool:
    """Whether a subject tells only of upkeep.

    A typo that crashed the program is a defect, as is the second half of "fix docs and fix parsing".
    """
    rest, found = _UPKEEP_FIX.subn("", subject)
    is_upkeep = meaning is Meaning.UPKEEP or (bool(found) and meaning is not Meaning.FIX)
    return is_upkeep and not _DEFECT.search(subject) and not _FIX.search(rest.partition(" and ")[2])
