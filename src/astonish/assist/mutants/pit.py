"""PIT's mutations.xml, and the linecoverage.xml that may lie beside it."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import fromstring

from astonish.assist.mutants.files import Sources, read_bytes
from astonish.assist.mutants.matrix import MAX_TEXT, Entry, Fate, Mutant, Reading, Test, assemble
from astonish.core.errors import AstonishError

REMEDY = "run PIT with -DfullMutationMatrix=true -DoutputFormats=XML -DexportLineCoverage=true"
_FATES = {
    "KILLED": Fate.KILLED,
    "SURVIVED": Fate.SURVIVED,
    "NO_COVERAGE": Fate.SURVIVED,
    "TIMED_OUT": Fate.TIMED_OUT,
    "MEMORY_ERROR": Fate.TIMED_OUT,
}
_LISTS = ("coveringTests", "killingTests", "succeedingTests")
# The last part of a JUnit 5 name that stands for several tests. A parameter's type may have brackets.
_GROUP = re.compile(
    r"[./]\[(?:engine|suite|runner|(?:nested-)?class(?:-template(?:-invocation)?)?|test-template|test-factory"
    r"|dynamic-container):[^/]*$"
)
_Blocks = dict[tuple[str, str, str], list[str]]


def read_pit(path: Path, content: bytes, source: Path | None) -> Reading:
    root = fromstring(content.lstrip())
    if root.tag != "mutations":
        raise AstonishError(f"{path} has no <mutations>, so it is not PIT's mutations.xml")
    found = [element for element in root.iter("mutation") if element.get("status") != "NON_VIABLE"]
    skipped = ["with status NON_VIABLE" for _ in root.findall("mutation[@status='NON_VIABLE']")]
    is_partial = any(element.find("killingTests") is None for element in found)
    blocks = _tests_of_blocks(path.with_name("linecoverage.xml"))
    if is_partial and not blocks:
        raise AstonishError(f"{path} has no full kill matrix; {REMEDY}")
    sources = Sources(path, source, map(_file, found))
    named = {name for element in found for tag in _LISTS for name in _names(element, tag)}
    classes = {_test(name).file for name in named.union(*blocks.values())}
    entries = [_entry(str(n), element, sources, blocks, classes) for n, element in enumerate(found, 1)]
    tests = {name: _test(name) for name in sorted({name for entry in entries for name in entry.covered_by})}
    return Reading(assemble(path, entries, tests), REMEDY, is_partial, sources.warnings, skipped)


def _entry(number: str, element: Element, sources: Sources, blocks: _Blocks, classes: set[str]) -> Entry:
    file, line = _file(element), int(_text(element, "lineNumber"))
    owner, method = _text(element, "mutatedClass"), _text(element, "mutatedMethod")
    instruction, code = int(element.findtext(".//index") or 0), sources.line(file, line)
    mutant = Mutant(
        id=number,
        path=sources.path(file),
        line=line,
        column=instruction,
        end_line=line,
        end_column=instruction,
        function=f"{owner.rpartition('.')[2]}.{method}",
        operator=_text(element, "mutator").rpartition(".")[2],
        code=code,
        before="",  # PIT changes bytecode, and only describes the change
        after=re.sub(r"(?:\w+/)+", "", element.findtext("description", "").strip()[:MAX_TEXT]),
    )
    covering, killing, succeeding = (_names(element, tag) for tag in _LISTS)
    signature = method + element.findtext("methodDescription", "").strip()
    in_blocks = {
        name
        for block in element.iter("block")
        for name in blocks.get((owner, signature, (block.text or "").strip()), ())
    }
    groups = {name for name in killing - covering - in_blocks if name in classes or _GROUP.search(name)}
    killing -= groups
    # When a group's set-up fails, PIT names the group, and each of its tests fails without being run.
    killing |= {
        name for name in (covering or in_blocks) - succeeding if any(_is_in(name, group) for group in groups)
    }
    # A mutant that timed out, or was not run, lists no tests.
    covered_by = covering | killing | succeeding or in_blocks
    fate = _FATES.get(element.get("status", ""), Fate.UNKNOWN)
    return Entry(mutant, fate, [*covered_by], killing | groups)


def _names(element: Element, tag: str) -> set[str]:
    return {name.strip() for name in element.findtext(tag, "").split("|")} - {""}


def _is_in(test: str, group: str) -> bool:
    """Whether a test is in a group, which JUnit 5 names by its tests' path and JUnit 4 by its class."""
    _, is_junit5, path = group.partition(".[engine:")
    return test.partition(".[engine:")[2].startswith(f"{path}/") if is_junit5 else _test(test).file == group


def _tests_of_blocks(path: Path) -> _Blocks:
    if not path.is_file():
        return {}
    return {
        (block.attrib["classname"], block.attrib["method"], block.attrib["number"]): [
            test.attrib["name"] for test in block.iter("test")
        ]
        for block in fromstring(read_bytes(path)).iter("block")
    }


def _test(name: str) -> Test:
    """Split a test's name into its class and its own name.

    JUnit 4 writes "a.BTest.adds(a.BTest)", and JUnit 5 "a.BTest.[engine:e]/[class:c]/[method:adds()]".
    """
    owner, is_junit5, parts = name.partition(".[engine:")
    if is_junit5:
        return Test(owner, " ".join(re.findall(r"/\[(?!class:|runner:)[\w-]+:([^\](]*)", parts)))
    method, bracket, arguments = re.sub(r"\([\w.$]*\)$", "", name).partition("[")
    owner, _, method = method.rpartition(".")
    return Test(owner, method + bracket + arguments)


def _file(element: Element) -> str:
    return "/".join([*_text(element, "mutatedClass").split(".")[:-1], _text(element, "sourceFile")])


def _text(element: Element, tag: str) -> str:
    if not (text := element.findtext(tag, "").strip()):
        raise ValueError(f"a mutation has no <{tag}>")
    return text
