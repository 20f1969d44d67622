"""Every format, on findings that are built by hand and shown by `astonish check`."""

import json
import re
from dataclasses import replace
from html import unescape
from urllib.parse import unquote

import pytest
from rendering import Page
from repos import CALCULATOR, NASTY, NASTY_PATH
from typer.testing import CliRunner

import astonish
from astonish.cli.findings import FindingsFormat
from astonish.cli.main import app
from astonish.core.findings import (
    CodeEvidence,
    CommitEvidence,
    Finding,
    Inspection,
    Lines,
    RankedLine,
    WrongToken,
)
from astonish.core.links import WebHost
from astonish.report.findings.markdown import markdown_lines

FIX, HEAD = "1a2b3c4d5e" * 4, "f" * 40
COPY = Lines("lib/b.py", 7, 8)
FINDING = Finding(
    "missed-copy",
    RankedLine("a.py", 3, "\tif 名 <= size:", "get", "0123456789abcdef"),
    "The copy in `put` still has `<`.",
    suggestion="    if i <= size:\n        stop()",
    replaces=COPY,
    token=WrongToken("<=", 7, "<"),
    evidence=[CommitEvidence(FIX, "Fix the bound"), CodeEvidence("lib/b.py", 7, "    if i < size:")],
)
FOUND = Inspection(
    scope="2 files",
    findings=[FINDING],
    dismissed=[FINDING, FINDING],
    rules={"missed-copy": "An edit that missed a copy.\n\nCopies drift apart."},
    replaced={(None, COPY): "    if i < size:\n        stop()"},
)


@pytest.fixture
def shown(monkeypatch):
    def show(inspection, name):
        monkeypatch.setitem(vars(astonish), "check", lambda *_, **__: inspection)
        return CliRunner().invoke(app, ["check", "--format", name], catch_exceptions=False)

    return show


def test_check_passes_its_options_on(monkeypatch, tmp_path):
    calls = []
    monkeypatch.setitem(vars(astonish), "check", lambda *a, **options: calls.append((a, options)) or FOUND)
    CliRunner().invoke(app, ["check", "-C", str(tmp_path), "a", "b", "--fail-on", "any", "--jobs", "1"])
    ((arguments, options),) = calls
    assert (arguments, options["paths"], options["fail_on"], options["jobs"]) == (
        (tmp_path,),
        ["a", "b"],
        ["any"],
        1,
    )


@pytest.mark.parametrize("name", FindingsFormat)
def test_every_format_has_the_rule_its_help_the_evidence_and_the_dismissed(shown, name):
    done = shown(FOUND, name)
    text = Page(done.stdout).text if name == "markdown" else unescape(done.stdout)
    assert done.exit_code == 0
    for part in ("missed-copy", "An edit that missed a copy.", FIX[:10], "Fix the bound", "if i < size:"):
        assert part in text
    assert FINDING.line.fingerprint in text
    if name == "json":
        assert len(json.loads(text)["dismissed"]) == 2
    else:
        assert "2 findings are dismissed." in (done.stderr if name == "gitlab" else text)


@pytest.mark.parametrize("name", FindingsFormat)
def test_a_tripped_gate_says_what_tripped_it(shown, name):
    done = shown(replace(FOUND, fail_on=["missed-copy"]), name)
    assert (done.exit_code, done.stderr.splitlines()[-1]) == (1, "astonish: gate: missed-copy at a.py:3")
    assert "missed-copy at a.py:3" in done.stdout or name in ("text", "brief", "gitlab")


def test_the_terminal_marks_the_token_and_shows_the_edit(shown):
    assert shown(FOUND, "text").stdout.splitlines()[:13] == [
        "1 finding in 2 files. 2 findings are dismissed.",
        "",
        "a.py:3 [missed-copy] in get",
        "  The copy in `put` still has `<`.",
        "        3 | if 名 <= size:",
        "          |       ^^ expected `<`",
        "  Evidence: 1a2b3c4d5e Fix the bound",
        "  Evidence: lib/b.py:7: if i < size:",
        "  Suggested edit to lib/b.py:7-8:",
        "    - if i < size:",
        "    + if i <= size:",
        "          stop()",
        "  Fingerprint: 0123456789abcdef",
    ]


def test_no_findings(shown):
    clean = replace(FOUND, findings=[], dismissed=[])
    printed = [shown(clean, name).stdout for name in ("text", "brief", "github", "gitlab")]
    assert printed == ["No findings in 2 files.\n", "", "", "[]\n"]


@pytest.mark.parametrize("name", ["text", "brief", "github", "markdown"])
def test_a_deletion_shows_what_went(shown, name):
    line = replace(FINDING.line, deleted=["", "    verify(key)"])
    assert "verify(key)" in shown(replace(FOUND, findings=[replace(FINDING, line=line)]), name).stdout


def test_sarif_links_to_its_evidence_and_has_fixes(shown):
    both = replace(FOUND, findings=[FINDING, replace(FINDING, suggestion="")])
    edit, deletion = json.loads(shown(both, "sarif").stdout)["runs"][0]["results"]
    assert edit["locations"][0]["physicalLocation"]["region"] == {
        "startLine": 3,
        "startColumn": 7,
        "endColumn": 9,
    }
    (related,) = edit["relatedLocations"]
    assert f"[lib/b.py:7]({related['id']})" in edit["message"]["text"]
    (change,) = edit["fixes"][0]["artifactChanges"]
    assert change["artifactLocation"] == related["physicalLocation"]["artifactLocation"]
    assert change["replacements"] == [
        {"deletedRegion": {"startLine": 7, "endLine": 8}, "insertedContent": {"text": FINDING.suggestion}}
    ]
    assert deletion["fixes"][0]["artifactChanges"][0]["replacements"] == [
        {"deletedRegion": {"startLine": 7, "endLine": 9, "endColumn": 1}}
    ]


@pytest.mark.parametrize("name", FindingsFormat)
def test_users_text_stays_text(shown, name):
    lines = Lines(NASTY_PATH, 1, 1)
    finding = Finding(
        "missed-copy",
        RankedLine(NASTY_PATH, 1, NASTY, NASTY, "0123456789abcdef"),
        f"{NASTY}\n::error::`{NASTY}`",
        suggestion=f"```\n{NASTY}\n::error::",
        replaces=lines,
        token=WrongToken(NASTY[:40], 1, NASTY),
        evidence=[CommitEvidence(FIX, NASTY), CodeEvidence(NASTY_PATH, 1, NASTY)],
    )
    host = WebHost("github", "https://example.com/a/b")
    hostile = replace(FOUND, scope=NASTY, findings=[finding], dismissed=[], host=host, revision=HEAD)
    output = shown(replace(hostile, replaced={(None, lines): "```"}), name).stdout
    assert ("\x1b" in output, "##[" in output) == (False, False)
    assert len(re.findall(r"^\s*::", output, re.MULTILINE)) == (name == "github")
    if name in ("markdown", "gitlab"):
        page = Page(output if name == "markdown" else json.loads(output)[0]["content"]["body"])
        assert not page.tags & {"img", "script", "em"}
        assert all(link.startswith(host.address) for link in page.links)
        assert NASTY_PATH in unquote(page.links[-1])
    if name == "sarif":
        message = json.loads(output)["runs"][0]["results"][0]["message"]["text"]
        assert re.findall(r"(?<!\\)\]\((.*?)\)", message) == ["1"]
        assert "{{0}}" in message


@pytest.mark.parametrize(
    ("remote", "variables", "pages"),
    [
        ("https://me:se@cret@github.com/a/b.js.git", {}, "https://github.com/a/b.js"),
        ("git@github.com:a/b.git", {}, "https://github.com/a/b"),
        ("ssh://git@gitlab.com:22/a/b/c/", {}, "https://gitlab.com/a/b/c/-"),
        ("https://github.com/a/b?token=secret", {}, None),
        ("https://github.com@example.com/a/b", {}, None),
        (None, {}, None),
        (
            None,
            {"GITHUB_SERVER_URL": "https://example.com", "GITHUB_REPOSITORY": "a/b"},
            "https://example.com/a/b",
        ),
        (
            None,
            {"CI_PROJECT_URL": "https://me:secret@example.com:8443/a/b"},
            "https://example.com:8443/a/b/-",
        ),
        (None, {"CI_PROJECT_URL": "https://example.com/a/b", "CI_PROJECT_DIR": "elsewhere"}, None),
    ],
)
def test_the_summary_links_to_a_known_host(repo, monkeypatch, remote, variables, pages):
    repo.commit("Start", {"calc.py": CALCULATOR})
    fix = repo.edit("Fix the mean", "calc.py", "/ count", "/ max(count, 1)")
    head = repo.edit("Rework", "calc.py", "len(values)", "size(values)")
    if remote:
        repo.git("remote", "add", "origin", remote)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    page = Page("\n".join(markdown_lines(astonish.assess(repo, "HEAD"))))
    expected = [f"{pages}/blob/{head}/calc.py", f"{pages}/commit/{fix}"] if pages else []
    assert [link.removesuffix("#L6-L8").removesuffix("#L6-8") for link in page.links] == expected
    assert "Fix the mean" in page.text
