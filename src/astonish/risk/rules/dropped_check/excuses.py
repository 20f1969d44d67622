"""Reasons to stay quiet about a condition that went."""

import re
from collections import Counter

from tree_sitter import Node

from astonish.history.edits.rewrites import Rewrite
from astonish.risk.codebase.likeness import unpaired
from astonish.risk.codebase.reading import EditedFile, Reading
from astonish.risk.rules.dropped_check.losses import ASSIGNS, Loss
from astonish.risk.rules.intent import says_it_removes, speaks_of
from astonish.syntax.functions import short_name
from astonish.syntax.outline.checks import Exit
from astonish.syntax.outline.files import Outline
from astonish.syntax.outline.inline_checks import all_checks
from astonish.syntax.outline.lines import MEMBER_MARKS, Line, tokens_of
from astonish.syntax.outline.nodes import first_row, one_line, rows_of, squeezed
from astonish.syntax.outline.subjects import subjects_of

_MOST_OTHER_LINES = 6  # changed in the function; past that it is being rewritten
_MOST_LINES_OF_A_GUARD, _MOST_LINES_OF_A_FIX = 6, 15
_IS_EMPTY = re.compile(r"\b(?:len|count|length|size|empty|isEmpty)\b")
_ASKS_IF_THERE_IS_ANY = re.compile(
    r"\b(?:is_?)?(?:null\w*|nil|none|undefined|len|length|size|count|set|empty|blank|zero|nan|err)\b"
    r"|-z |[=!]= ?(?:0|''|\"\")(?!\S)",
    re.IGNORECASE,
)
_IS_A_LIMIT = re.compile(r"[<>]|^!|^not ")
_REPORTS_A_FAILURE = re.compile(
    r"(?i:err|fail|reject|invalid|denied|forbid|\bfalse\b)|\b-?E[A-Z]{3,}|-1\b|\b[45]\d\d\b"
)
_GIVES_UP = re.compile(
    r"[{\s]*(?:return|continue|next|break)(?: (?i:none|null|nil|undefined|true|0))?[;}\s]*"
)
_TESTS_A_TYPE = re.compile(r"\bis_(?:int|string|bool|array|float|callable)\(|\binstanceof\b")
_TESTS_FOR_NULL = re.compile(r"[=!]= ?(?:null|nil)\b|NotNull\(")
_NAMES_A_VALUE = re.compile(r"""['"]""")
_COPES_WITH_NOTHING = frozenset(
    {"?.", "??", "&.", "?->", "?", "try", "catch", "except", "rescue", "else", "switch", "match"}
)
_CHECKS = frozenset({"if", "unless", "assert", "throw", "raise"})
_JOINS_CONDITIONS = frozenset({"&&", "||", "and", "or", "?", "??", "?.", "elif", "elsif", "while"})
_COMMON_SUBJECTS = frozenset({"err", "ok", "e", "r", "ret", "rc"})  # a check of one is no sign of another
_MERE_SYNTAX = frozenset({"{", "}", ":", "if"})


def is_slip_in_a_guard(loss: Loss) -> bool:
    """Whether the condition protected something and is gone, while the code around it stays as it was."""
    text = squeezed(loss.condition)
    if (
        loss.new_conditions[text] >= loss.old_conditions[text]
        or "deprecat" in squeezed(loss.check.node).lower()
    ):
        return False
    if not (loss.subjects or loss.check.exit is Exit.FAILS):
        return False
    if loss.check.has_alternative and not loss.is_a_precondition:
        return False
    return _is_guard(loss) and _goes_alone(loss)


def is_excused(loss: Loss, exposed: Line, reading: Reading) -> bool:
    last_row = max(exposed.row, loss.rewrite.new_rows.stop - 1)
    return (
        _is_checked_otherwise(loss, last_row)
        or _is_handled_otherwise(loss, last_row)
        or _is_part_of_new_logic(loss)
        or _is_left_to_a_declared_type(loss)
        or _is_left_to_the_compiler(loss, exposed)
        or _has_moved(loss, reading)
        or _is_left_to_a_callee(loss, reading)
        or _is_the_point_of_the_change(loss, reading)
        or _has_another_source(loss, reading)
        or _is_subsumed(loss, exposed)
        or _is_redefined(loss, reading)
        or _names_what_is_gone(loss, reading)
    )


def _is_guard(loss: Loss) -> bool:
    """Whether it protects something. A branch that neither leaves nor asks for a value is a choice."""
    check, text = loss.check, one_line(loss.condition)
    asks_if_there_is_any = _asks_if_there_is_any(loss.old, loss.condition)
    if check.body is None:
        return True
    if check.exit is Exit.NONE:
        return asks_if_there_is_any and (
            loss.gives_a_default or any(row in loss.kept for row in rows_of(check.body))
        )
    is_about_a_bad_value = asks_if_there_is_any or _IS_A_LIMIT.search(text)
    if check.exit is Exit.LEAVES and not is_about_a_bad_value:
        # An early return that works out an answer, or is for one value, is a short cut or a special case.
        is_plain = _GIVES_UP.fullmatch(one_line(check.body)) and not _NAMES_A_VALUE.search(text)
        return not loss.is_narrowed and bool(is_plain or _REPORTS_A_FAILURE.search(one_line(check.body)))
    if (
        check.exit is Exit.LEAVES
        and not loss.is_narrowed
        and len(check.conditions) > 2
        and loss.is_joined_by_and
    ):
        return False  # a special case
    return sum(line.weight > 0 for line in loss.old.lines(rows_of(check.body))[1:]) <= _MOST_LINES_OF_A_GUARD


def _asks_if_there_is_any(file: Outline, condition: Node) -> bool:
    text = one_line(condition)
    is_bare = [text.lstrip("$")] == ["".join(subject) for subject in subjects_of(file, condition)]
    return is_bare or bool(_ASKS_IF_THERE_IS_ANY.search(text))


def _goes_alone(loss: Loss) -> bool:
    rewrite, rows = loss.rewrite, rows_of(loss.check.node)
    also_removed = [line for line in unpaired(rewrite.removed, rewrite.written) if line.row not in rows]
    if len(also_removed) > 1 or any(_sets(line, loss.names) for line in also_removed):
        return False
    is_small = loss.edited.lines_changed_with(rewrite) <= _MOST_OTHER_LINES + len(rows)
    return is_small and len(unpaired(rewrite.written, rewrite.removed)) <= 1


def _is_checked_otherwise(loss: Loss, last_row: int) -> bool:
    """Whether the same check remains above, or a new condition asks about the same thing."""
    new = loss.edited.new
    for check in all_checks(new, range(loss.rewrite.new_function_rows.start, last_row + 1)):
        for node in check.conditions:
            text = squeezed(node)
            is_same = text == squeezed(loss.condition) or (
                loss.check.exit is Exit.NONE
                and _asks_if_there_is_any(new, node)
                and subjects_of(new, node) == loss.subjects
            )
            if is_same and check.exit is not Exit.NONE and not _is_set_after(loss, first_row(node)):
                return True
            is_fresh = loss.new_conditions[text] > loss.old_conditions[text]
            is_in_its_place = first_row(node) in loss.rewrite.new_rows
            if is_fresh and (is_in_its_place or {*subjects_of(new, node)} & {*loss.subjects}):
                return True
    return False


def _is_part_of_new_logic(loss: Loss) -> bool:
    """Whether a check takes its place, or its function's other conditions about the same names change."""
    names = loss.names_on_its_lines - {"self", "this"}
    for rewrite in (one for one in loss.edited.rewrites if one.function == loss.rewrite.function):
        if rewrite is not loss.rewrite and {"while", "for"} & rewrite.lost.keys() and "if" in rewrite.gained:
            return True  # the loop that it left is gone
        if (rewrite is not loss.rewrite or not loss.is_narrowed) and any(
            _is_a_check(line, loss.old) and not names.isdisjoint(line.names) for line in rewrite.written
        ):
            return True
    return False


def _is_left_to_a_declared_type(loss: Loss) -> bool:
    """Whether it tested the type of a typed parameter, in a language that enforces those."""
    if not loss.old.traits.enforces_type_hints or not _TESTS_A_TYPE.search(one_line(loss.condition)):
        return False
    function = loss.edited.new.function_at(loss.rewrite.new_rows.start)
    parameters = function.parameters if function else []
    return any(one.type and one.name.lstrip("$") in loss.names for one in parameters)


def _is_left_to_the_compiler(loss: Loss, exposed: Line) -> bool:
    """Whether it tested for null, and the code compiles only because the value cannot be null."""
    if not loss.old.traits.is_null_safe or not _TESTS_FOR_NULL.search(one_line(loss.condition)):
        return False
    return not any(re.search(rf"\b{re.escape(name)}!(?!=)", exposed.text) for name in loss.names)


def _is_set_after(loss: Loss, new_row: int) -> bool:
    """Whether the subject got another value between a row that remains and the check that went."""
    start = max((old_row for old_row, line in loss.kept.items() if line.row <= new_row), default=0)
    between = loss.old.lines(range(start + 1, first_row(loss.condition) + 1))
    return any(line.defined & loss.names for line in between)


def _is_handled_otherwise(loss: Loss, last_row: int) -> bool:
    """Whether the subject now has another source or type, or new code treats it where the check was."""
    names, start = loss.names, loss.rewrite.new_function_rows.start
    function = loss.edited.new.function_at(last_row)
    signature_end = start + 1
    if function and function.body:
        opening = first_row(function.body)
        signature_end = max(opening - 1 if loss.old.traits.body_starts_below else opening, signature_end)
    for rewrite in loss.edited.rewrites:
        if rewrite.new_rows.start > last_row or rewrite.new_rows.stop < start:
            continue
        is_at_the_place = rewrite is loss.rewrite or last_row in rewrite.new_rows
        if is_at_the_place and not (_COPES_WITH_NOTHING | loss.old.traits.checking_words).isdisjoint(
            rewrite.gained
        ):
            return True
        for line in (line for line in rewrite.written if names & {*line.names}):
            is_new_treatment = rewrite is loss.rewrite and rewrite.gained.keys() - _MERE_SYNTAX
            if (
                is_new_treatment
                or (_sets(line, names) and not _is_still_made_from_itself(line, rewrite, names))
                or (rewrite is not loss.rewrite and line.row <= signature_end)
            ):
                return True
    return False


def _is_still_made_from_itself(line: Line, rewrite: Rewrite, names: set[str]) -> bool:
    """Whether the subject keeps itself as its source, as when `a = list(a)` becomes `a = [*a]`."""

    def is_so(one: Line) -> bool:
        return _sets(one, names) and any(one.tokens.count(name) > 1 for name in names)

    return is_so(line) and any(map(is_so, rewrite.removed)) and not {"or", "||"} & rewrite.gained.keys()


def _sets(line: Line, names: set[str]) -> bool:
    is_assigned = any(token in names and line.after(at) in ASSIGNS for at, token in enumerate(line.tokens))
    return is_assigned or bool(names & line.defined)


def _has_moved(loss: Loss, reading: Reading) -> bool:
    """Whether the change writes the condition, its opposite, or the check's own message, somewhere."""
    own = tokens_of(loss.old.lines(rows_of(loss.check.node)))
    messages = {token for token in own if token[0] in "\"'`" and " " in token}
    text = squeezed(loss.condition).lstrip("!").replace("$", "").replace("!=", "==")
    constants = {token for token in own if token[0] in "\"'" and len(token) > 2 and token in text}
    before, after = (
        Counter(tokens_of(file.lines(rows)))
        for file, rows in (
            (loss.old, loss.rewrite.old_function_rows),
            (loss.edited.new, loss.rewrite.new_function_rows),
        )
    )
    if not loss.is_narrowed and any(after[message] >= before[message] for message in messages):
        return True
    names = loss.names_on_its_lines
    is_checked_elsewhere = any(
        names - _COMMON_SUBJECTS
        and names <= {*line.names}
        and _is_a_check(line, loss.old)
        and line not in loss.rewrite.written
        for line in reading.written
    )
    return is_checked_elsewhere or any(
        (not loss.is_narrowed and not messages.isdisjoint(line.tokens))
        or _repeats(line, text, loss.old)
        or (
            "if" in line.tokens and line not in loss.rewrite.written and not constants.isdisjoint(line.tokens)
        )
        for line in reading.written
    )


def _repeats(line: Line, condition: str, file: Outline) -> bool:
    """Whether a line has a condition. A bare name counts only on a line that decides something."""
    decides = _is_a_check(line, file) or not _JOINS_CONDITIONS.isdisjoint(line.tokens)
    is_there = len(condition) > 8 and condition in "".join(line.tokens).replace("!=", "==")
    return is_there and (decides or not condition.isidentifier())


def _is_a_check(line: Line, file: Outline) -> bool:
    return _has_a_checking_word(line, file) or bool(re.search(r"NotNull|[aA]ssert\w*!?\(", line.text))


def _has_a_checking_word(line: Line, file: Outline) -> bool:
    return not (_CHECKS | file.traits.checking_words).isdisjoint(line.tokens)


def _is_the_point_of_the_change(loss: Loss, reading: Reading) -> bool:
    """Whether the message says so, or the change is a fix that does little else."""
    return (
        says_it_removes(reading.message_for(loss.edited), loss.rewrite)
        or speaks_of(reading.subjects_for(loss.edited), loss.rewrite.lost, least=2)
        or is_a_small_fix(loss.edited, reading)
    )


def is_a_small_fix(edited: EditedFile, reading: Reading) -> bool:
    size = sum(max(len(one.removed), len(one.written)) for file in reading.files for one in file.rewrites)
    return size <= _MOST_LINES_OF_A_FIX and bool(reading.fixes_to(edited))


def _has_another_source(loss: Loss, reading: Reading) -> bool:
    """Whether the change also edits the function that gives the subject its value."""
    start = first_row(loss.check.node)
    setting = [line for line in loss.old.lines(range(start - 6, start + 1)) if line.defined & loss.names]
    called = {call.name for line in setting[-1:] for call in loss.old.calls(range(line.row, line.row + 1))}
    edited = (one for file in reading.files for one in file.rewrites if one.function != loss.rewrite.function)
    return any(short_name(rewrite.function_name) in called for rewrite in edited)


def _is_subsumed(loss: Loss, exposed: Line) -> bool:
    """Whether what follows copes anyway: a test of the subject's type, or a loop over what may be empty."""
    if _IS_EMPTY.search(one_line(loss.condition)) and loss.check.exit is Exit.LEAVES:
        is_a_loop = "for" in exposed.tokens or "foreach" in exposed.tokens
        return is_a_loop and not _REPORTS_A_FAILURE.search(one_line(loss.check.node).partition("return")[2])
    rest = {token for line in loss.rewrite.written for token in line.tokens} if loss.is_narrowed else set()
    if _asks_if_there_is_any(loss.old, loss.condition) and rest & {"instanceof", "isinstance", "?."}:
        return True
    gives_back = len(exposed.tokens) == 2 and exposed.tokens[0] == "return"
    if gives_back and re.search(r"return (?:null|None|nil)\b", one_line(loss.check.node)):
        return True  # it returned what the subject held anyway
    later = loss.edited.new.lines(range(exposed.row, exposed.row + 2))
    is_a_test = all("if" in line.tokens for line in later[:1]) and not set(MEMBER_MARKS) & {*exposed.tokens}
    return is_a_test and any("instanceof" in line.tokens or "isinstance" in line.tokens for line in later)


def _is_left_to_a_callee(loss: Loss, reading: Reading) -> bool:
    """Whether a function that this one calls gains a check in the same change."""
    called = {call.name for call in loss.edited.new.calls(loss.rewrite.new_function_rows)}
    checking = (
        edited.new.function_at(line.row)
        for edited in reading.files
        for rewrite in edited.rewrites
        for line in rewrite.written
        if rewrite.function != loss.rewrite.function and _has_a_checking_word(line, edited.new)
    )
    return any(function.name in called for function in checking if function)


def _is_redefined(loss: Loss, reading: Reading) -> bool:
    """Whether the change declares or sets a field that the check asked about, which may now always pass."""
    above = loss.old.lines(range(loss.rewrite.old_function_rows.start, first_row(loss.check.node)))
    own_names = {token for line in above for token in line.tokens}
    fields = {subject[-1] for subject in loss.subjects if len(subject) > 1 or subject[0] not in own_names}
    return any(
        token in fields and (line.after(at) in ("=", ":") or "def" in line.tokens or _declares(line, at))
        for line in reading.written
        for at, token in enumerate(line.tokens)
    )


def _declares(line: Line, at: int) -> bool:
    return at == len(line.tokens) - 1 and not {"=", "(", "return"} & {*line.tokens} and not line.is_member(at)


def _names_what_is_gone(loss: Loss, reading: Reading) -> bool:
    """Whether the check went with an option or a function that it used."""
    new, old, text = loss.edited.new, loss.old, one_line(loss.condition)
    names = [name for name in loss.names_on_its_lines if name in text]
    gone = [name for name in names if not new.offsets_of(name) and len(old.offsets_of(name)) > 1]
    before = {
        name
        for line in old.lines(range(loss.rewrite.old_function_rows.start, loss.rewrite.old_rows.start))
        for name in line.names
    }
    after = {name for line in new.lines(loss.rewrite.new_function_rows) for name in line.names}
    is_variable_gone = (
        loss.check.exit is Exit.FAILS and not loss.rewrite.written and loss.names & before - after
    )
    return bool(is_variable_gone) or any(not reading.code.has_word(name, old.family) for name in gone)
