"""Which messages say that a commit fixes a defect."""

import re

_CONVENTIONAL = re.compile(
    r"(?:\[[^\]]*\]\s*)?(?P<type>fix|bugfix|hotfix|revert|feat|feature|docs?|style|tests?|chore|ci|build"
    r"|refactor|perf)(?:\((?P<scope>[^)]*)\))?!?:",
    re.IGNORECASE,
)
_REVERT = re.compile(r"\A(?:revert(?:s|ed|ing)?|back(?:ed|ing)? out|roll(?:ed)? ?back)\b|^this reverts commit\b",
                     re.IGNORECASE | re.MULTILINE)  # fmt: skip
_UPKEEP = r"""typos?|spell\w*|misspell\w*|grammar|wording|punctuation|docs?|documentation|\w+docs?|docstrings?
    |docblocks?|readme|changelog|comments?|licen[cs]e|copyright|white\ ?spaces?|indent\w*|(?:code\ )?formatting
    |(?:code\ ?|coding\ )style|style|cs|lint\w*|checkstyle|pmd|findbugs|spotbugs|sonar\w*|rubocop|flake8|pep-?8
    |mypy|clippy|eslint|gofmt|phpstan|psalm|warnings?|tests?|specs|ci|travis|build|compil\w+|imports|examples?
    |coverage|typing|type\ (?:hints?|annotations?)|merge|nits?"""
# The thing fixed is upkeep when it is named soon after the verb, or just before the noun.
_UPKEEP_FIX = re.compile(
    rf"""\bfix(?:e[sd]|ing)?(?:\ up)?\b:?\ (?:(?!(?:when|if|in|on|with|for|while|after|during|and|of|to)\b)\S+\ ){{0,3}}
    (?:{_UPKEEP})(?=[.,;:)]|\ (?:in|on|for|of|and|to|with|from|after|about|that|under|errors?|issues?|links?|typos?
        |failures?|problems?|violations?|warnings?|cases?|[-(\[\#])(?!\w\w)|\ *$)
    | \b(?:{_UPKEEP})\ (?:bug\ ?)?fix(?:es)?\b | \b(?:typos?|spelling|javadocs?|checkstyle)\b""",
    re.IGNORECASE | re.VERBOSE | re.MULTILINE,
)
_UPKEEP_SCOPE = re.compile(rf"(?:{_UPKEEP}|deps(?:-dev)?)", re.IGNORECASE | re.VERBOSE)
_FIX_VERB = r"(?:bug|hot)?fix(?:e[sd]|ing)?\b(?![-\ ](?:width|size|length|point|number))"
_FIX = re.compile(rf"(?<![\w./-]){_FIX_VERB}", re.IGNORECASE)
_SYMPTOM = re.compile(
    r"""\b(?:bugs?|defects?|crash\w*|segfaults?|regressions?|npes?|deadlocks?|race\ conditions?|data\ races?
    |(?:memory|resource)\ leaks?|off[-\ ]by[-\ ]one|infinite\ (?:loop|recursion)|use[-\ ]after[-\ ]free
    |(?:buffer|integer|stack)\ ?overflow\w*|nullpointer\w*|\w*outofbounds\w*|classcastexception
    |incorrect(?:ly)?|wrong(?:ly)?|erroneous(?:ly)?|broken|corrected|cve-\d+|vulnerabilit\w+
    |(?:prevent|avoid)\w*\ (?:\w+\ ){0,2}(?:panic|leak|overflow|hang|\w+error|\w+exception)s?)\b
    | (?:^|[:\]]\ )correct\b""",
    re.IGNORECASE | re.VERBOSE,
)
_ISSUE = r"(?:(?:[\w.-]+/[\w.-]+)?#\d+|(?-i:[A-Z][A-Z0-9]+)-\d+|gh-\d+|https?://\S+/(?:issues|browse)/\S+)"
_FIXES_ISSUE = re.compile(
    rf"\b(?:fix(?:e[sd])?|bug)\b:?\s+(?:(?:for|issue|bug)\s+)*{_ISSUE}|^fixes:\s+[0-9a-f]{{7,}}\b",
    re.IGNORECASE | re.MULTILINE,
)
_NAMES_ISSUE = re.compile(
    rf"\b(?:close[sd]?|resolve[sd]?):?\s+{_ISSUE}|\b(?-i:[A-Z][A-Z0-9]+)-\d+", re.IGNORECASE
)
_FAILURE = re.compile(
    r"\b(?:fails?|failed|failure|throws|panics?|hangs?|leaks?|overflows?|invalid|does ?n[o']t|should(?: not)?"
    r"|not (?:work|handl)\w+)\b",
    re.IGNORECASE,
)
_FIX_SENTENCE = re.compile(rf"(?:^[-*\s]*|[.:] |\b(?:this|which|that|to)(?: \w+)? ){_FIX_VERB}", re.I | re.M)
_NEW_WORK = re.compile(
    rf"(?:\[?{_ISSUE}\]?[:.\s-]*)?(?:add|implement|introduce|support|bump|upgrade|release|prepare|document|rename"
    r"|refactor|deprecate|initial)\w*\b",
    re.IGNORECASE,
)
_MAX_MESSAGE = 5000  # a longer one is a pasted log


def fix_evidence(message: str) -> str | None:
    """What marks a message as a fix: "revert", "conventional", "issue" or "keyword". None if nothing does.

    >>> [fix_evidence(text) for text in ("fix(parser): stop at EOF", "Fix a typo", "Handle EOF\\n\\nFixes #7")]
    ['conventional', None, 'issue']
    """
    message = message[:_MAX_MESSAGE].replace("\r", "").strip()
    subject, _, body = message.partition("\n")
    if _REVERT.search(message):
        return "revert"
    if _UPKEEP_FIX.search(subject) and not _FIX.search(_UPKEEP_FIX.sub("", subject).partition(" and ")[2]):
        return None
    if convention := _CONVENTIONAL.match(subject):
        is_fix = convention["type"].lower().endswith("fix")
        return "conventional" if is_fix and not _UPKEEP_SCOPE.fullmatch(convention["scope"] or "") else None
    if _NEW_WORK.match(subject) and not _FIX.search(_without_references(subject)):
        # "Add X, fixes #3" closes a request, unless the message also tells of a defect.
        return "issue" if _FIXES_ISSUE.search(message) and _tells_of_defect(message) else None
    if _FIXES_ISSUE.search(message) or (_NAMES_ISSUE.search(message) and _FAILURE.search(subject)):
        return "issue"
    body = _UPKEEP_FIX.sub("", body)
    if _FIX.search(subject) or _SYMPTOM.search(subject) or _FIX_SENTENCE.search(body):
        return "keyword"
    return "issue" if _NAMES_ISSUE.search(message) and _SYMPTOM.search(body) else None


def _without_references(text: str) -> str:
    return _FIXES_ISSUE.sub("", text)


def _tells_of_defect(message: str) -> bool:
    return bool(_SYMPTOM.search(message) or re.search(r"\b(?:missing|check|guard)\b", message, re.IGNORECASE))
