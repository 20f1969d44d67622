"""Major's mutants.log, testMap.csv, covMap.csv and killMap.csv."""

import re
from collections import defaultdict
from collections.abc import Container
from pathlib import Path

from astonish.assist.mutants.files import Sources, read_bytes
from astonish.assist.mutants.matrix import MAX_TEXT, Entry, Fate, Mutant, Reading, Test, assemble, check_pairs
from astonish.core.errors import AstonishError
from astonish.core.tables import read_columns

REMEDY = 'run Major with exportKillMap="true" (in Defects4J, -Dmajor.exportKillMap=true)'
LOG = "mutants.log"
_FILE_NAME = re.compile(r"(.*?)(?:(?:kill|cov|test)Map\.csv|kill\.csv|summary\.csv|mutants\.log)")
# Number, operator, its two symbols, class, method, line, an offset in newer versions, and the change.
_LOG_LINE = re.compile(
    r"(\d+):(\w+):[^:]*:[^:]*:([\w.$]+)(?:@([^:(]*)[^:]*)?:(\d+):(?:\d+:)?(.*?) ?\|==> ?(.*)",
)


def is_major(path: Path) -> bool:
    return bool(_FILE_NAME.fullmatch(path.name))


def read_major(path: Path, source: Path | None) -> Reading:
    """Read a run of Major. `path` is any of its files, and the others are found beside it."""
    log, test_map, coverage_map, kill_map = (
        _beside(path, name) for name in (LOG, "testMap.csv", "covMap.csv", "killMap.csv")
    )
    if not (kill_map or coverage_map):
        raise AstonishError(f"there is no killMap.csv with {path}; {REMEDY}")
    if not (log and test_map):
        raise AstonishError(f"{path} needs Major's {'testMap.csv' if log else LOG} in the same folder")
    mutants, warnings = _mutants(log, source)
    tests = _tests(test_map)
    killers = _tests_of_mutants(kill_map, mutants, tests) if kill_map else {}
    if coverage_map:
        covering = _tests_of_mutants(coverage_map, mutants, tests)
    else:
        check_pairs(path, len(mutants) * len(tests))
        covering = {number: list(tests) for number in mutants}
        warnings.append(f"there is no covMap.csv with {path}, so every test is taken to cover every mutant")
    not_killed = Fate.SURVIVED if kill_map else Fate.UNKNOWN
    entries = [
        Entry(mutant, Fate.KILLED if n in killers else not_killed, covering.get(n, ()), killers.get(n, ()))
        for n, mutant in mutants.items()
    ]
    return Reading(assemble(path, entries, tests), REMEDY, is_partial=not killers, warnings=warnings)


def _beside(path: Path, name: str) -> Path | None:
    """Find another file of the same run, if there is one.

    Runs may share a log: 7f.0.killMap.csv goes with 7f.0.testMap.csv and 7f.mutants.log.
    """
    prefix = _FILE_NAME.sub(r"\1", path.name)
    shorter = (prefix[: dot.end()] for dot in reversed([*re.finditer(r"^|\.", prefix)]))
    return next(
        (file for start in (prefix, *shorter) if (file := path.with_name(start + name)).is_file()), None
    )


def _mutants(log: Path, source: Path | None) -> tuple[dict[str, Mutant], list[str]]:
    records = []
    for number, line in enumerate(re.split(r"\r\n?|\n", read_bytes(log).decode("utf-8-sig", "replace")), 1):
        if record := _LOG_LINE.fullmatch(line.strip()):
            records.append(record.groups(""))
        elif re.match(r"\d+:[A-Z]+:", line) or (line.strip() and not records):  # others continue a change
            raise AstonishError(f"{log}, line {number}: this is not a mutant as Major writes them")
    sources = Sources(log, source, (_file(record[2]) for record in records))
    mutants = {}
    for name, operator, owner, method, line, before, after in records:
        file = _file(owner)
        mutants[name] = Mutant(
            id=name,
            path=sources.path(file),
            line=int(line),
            column=int(name),  # Major numbers the mutants of a line in their order
            end_line=int(line),
            end_column=int(name),
            function=f"{owner.rpartition('.')[2]}.{method}",
            operator=operator,
            code=sources.line(file, int(line)),
            before=before[:MAX_TEXT],
            after=after[:MAX_TEXT],
        )
    if 2 * sum(bool(m.code) and m.before[:3] not in m.code for m in mutants.values()) > len(mutants):
        sources.warn_of_other_version()
    return mutants, sources.warnings


def _tests_of_mutants(path: Path, mutants: Container[str], tests: Container[str]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for line, (test, mutant) in read_columns(path, ("testno", "mutantno"), content=read_bytes(path)):
        check_pairs(path, line)
        if test not in tests or mutant not in mutants:
            stranger = (
                f"mutant {mutant!r} is not in {LOG}"
                if test in tests
                else f"test {test!r} is not in testMap.csv"
            )
            raise AstonishError(f"{path}, line {line}: {stranger}")
        found[mutant].append(test)
    return found


def _tests(path: Path) -> dict[str, Test]:
    """The tests by their numbers. A name is "a.BTest::adds", "a.BTest[adds]" or "a.BTest"."""
    tests = {}
    for line, (number, name) in read_columns(path, ("testno", "testname"), content=read_bytes(path)):
        if not (number.isdecimal() and name):
            raise AstonishError(f"{path}, line {line}: a test needs a whole number and a name")
        owner, *method = re.split(r"::|\[", name.removesuffix("]"), maxsplit=1)
        tests[number] = Test(owner, "".join(method) or owner.rpartition(".")[2])
    return tests


def _file(owner: str) -> str:
    return owner.partition("$")[0].replace(".", "/") + ".java"
