"""Every kind of repository gets the right result, or a message that names the cause."""

import os
import subprocess
import sys

import pytest
from repos import CALCULATOR, Repo

from astonish import AstonishError, assess, mine, szz

only_linux = pytest.mark.skipif(sys.platform != "linux", reason="other file systems refuse these names")


def story(repo):
    repo.commit("Start", {"src/calc.py": CALCULATOR})
    bug = repo.edit("Change", "src/calc.py", "/ count", "/ (count - 1)")
    return bug, repo.edit("Fix the mean", "src/calc.py", "(count - 1)", "max(count, 1)")


def snapshot(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and "astonish" not in file.parts)
    return {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in files}


def test_empty_repository(repo):
    assert assess(repo).commits == []
    assert len(mine(repo).tables["commits"]) == 0
    repo.write({"a.py": "a = 1\n"})
    assert [line.code for line in assess(repo).commits[0].lines] == ["a = 1"]


def test_not_a_repository(tmp_path):
    with pytest.raises(AstonishError, match="not in a git repository"):
        assess(tmp_path)
    with pytest.raises(AstonishError, match="not a folder"):
        assess(tmp_path / "nowhere")


def test_bare_worktree_detached_and_subfolder_agree(repo, tmp_path):
    story(repo)
    expected = assess(repo)
    bare = repo.clone(tmp_path / 'bare:with "odd" name.git', "--bare")
    repo.git("worktree", "add", "--detach", tmp_path / "linked")
    assert assess(bare) == assess(tmp_path / "linked") == expected
    assert assess(repo.path / "src").commits == expected.commits
    assert len(expected.commits) == 3
    with pytest.raises(AstonishError, match="needs a work tree"):
        assess(bare, staged=True)


@pytest.mark.parametrize("option", ["--object-format=sha256", "--ref-format=reftable"])
def test_other_storage_formats(tmp_path, option):
    try:
        repo = Repo.create(tmp_path / "repo", option)
    except subprocess.CalledProcessError:
        pytest.skip("this git lacks the format")
    bug, fix = story(repo)
    assert szz(repo, [fix]).fixes[0].inducing == [bug]
    repo.write({"src/calc.py": None, "b.py": "b = 1\n"})
    assert [line.path for line in assess(repo).commits[0].lines] == ["b.py"]


def test_shallow_clone_does_not_blame_its_boundary_and_recovers(repo, tmp_path):
    bug, fix = story(repo)
    shallow = repo.clone(tmp_path / "shallow", "--depth=2")
    review = assess(shallow)
    assert [finding.commit for finding in review.commits] == [fix]
    assert "git fetch --unshallow" in review.warnings[0]
    assert szz(shallow, [fix]).fixes[0].inducing == []
    with pytest.raises(AstonishError, match="shallow"):
        assess(shallow, bug)
    shallow.git("fetch", "--unshallow")
    assert assess(shallow) == assess(repo)


def test_deep_shallow_clone_uses_the_prior(project, tmp_path):
    assert assess(project.clone(tmp_path / "shallow", "--depth=150"), model="own").model == "prior"


@pytest.mark.parametrize("spec", ["blob:none", "tree:0"])
def test_partial_clone_never_fetches(project, tmp_path, spec):
    partial = project.clone(tmp_path / "partial", f"--filter={spec}")
    partial.write({"app/module0.py": (partial.path / "app/module0.py").read_text() + "x = 1\n"})
    before = snapshot(partial.path)
    review = assess(partial)
    assert review.model == "prior"
    assert [line.code for line in review.commits[0].lines] == ["x = 1"]
    assert "partial clone" in review.warnings[0]
    assert snapshot(partial.path) == before


def test_missing_blob_is_reported_and_picked_up_when_it_returns(repo):
    bug, fix = story(repo)
    content = repo.git("show", f"{bug}:src/calc.py") + "\n"
    repo.lose(f"{bug}:src/calc.py")
    review = assess(repo, fix)
    assert "missing 1 object" in review.warnings[0]
    assert "not in this clone" in review.commits[0].unscored[0].reason
    repo.git("hash-object", "-w", "--stdin", stdin=content.encode())
    assert szz(repo, [fix]).fixes[0].inducing == [bug]


@pytest.mark.parametrize("lost", ["HEAD~2", "HEAD~2^{tree}", "HEAD~2:src"])
def test_missing_commit_or_tree_ends_history_there(repo, lost):
    _, fix = story(repo)
    repo.lose(lost)
    review = assess(repo)
    assert [finding.commit for finding in review.commits] == [fix]
    assert "missing" in review.warnings[0]


def test_missing_blob_in_a_rename(repo):
    story(repo)
    repo.commit("Move", {"src/calc.py": None, "b.py": CALCULATOR + "x = 1\n"})
    last = repo.commit("More", {"c.py": "c = 1\n"})
    repo.lose("HEAD~2:src/calc.py")
    assert [line.path for line in assess(repo, last).commits[0].lines] == ["c.py"]


def test_links_and_submodules_are_not_source(repo):
    repo.commit("Start", {"a.py": "a = 1\n"})
    (repo.path / "link.py").symlink_to("a.py")
    repo.git("add", "link.py")
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},sub.py")
    repo.git("commit", "-m", "Odd entries")
    (finding,) = assess(repo, "HEAD").commits
    assert (finding.risk, finding.lines, finding.unscored) == (0, [], [])


@only_linux
@pytest.mark.parametrize("name", [b"sp ace.py", b'q"\\\t\n.py', "é中.py".encode(), b"caf\xe9.py", b"-:*.py"])
def test_paths_are_kept_exactly(repo, name):
    path = os.fsdecode(name)
    repo.commit("Start", {"a.py": "a = 1\n"})
    repo.write({path: "def f():\n    return 1\n"})
    assert {line.path for line in assess(repo).commits[0].lines} == {path}
    repo.commit("Add")
    assert {line.path for line in assess(repo, "HEAD").commits[0].lines} == {path}
    expected = '"caf\\351.py"' if b"\xe9." in name else path
    assert mine(repo).tables["function_changes"]["path"].to_pylist() == [expected]


@pytest.mark.parametrize("stamp", [b"0 +0000", b"99999999999999999 +9999", b"-5 +0000", b"soon"])
@pytest.mark.parametrize("encoding", [b"ISO-8859-1", b"no-such"])
def test_odd_dates_names_and_messages(repo, stamp, encoding):
    bug, fix = story(repo)
    person = b"\xff <\xfe> " + stamp
    raw = b"tree %s\nparent %s\nauthor %s\ncommitter %s\nencoding %s\n\nFix caf\xe9" % (
        repo.git("rev-parse", f"{fix}^{{tree}}").encode(), bug.encode(), person, person, encoding,
    )  # fmt: skip
    odd = repo.git("hash-object", "-w", "-t", "commit", "--literally", "--stdin", stdin=raw)
    tables = mine(repo, odd).tables
    assert tables["commits"].to_pylist()[-1]["message"] == (
        "Fix caf\ufffd" if encoding == b"no-such" else "Fix café"
    )
    assert tables["inducing"]["inducing"].to_pylist() == [bug]
    assert assess(repo, odd).commits[0].risk == assess(repo, fix).commits[0].risk


def test_configuration_changes_nothing_and_runs_nothing(repo, tmp_path, monkeypatch):
    bug, fix = story(repo)
    repo.write({"src/calc.py": CALCULATOR + "x = 1\n", "new.py": "y = 2\n"})
    repo.git("add", "new.py")

    def results(cache):
        monkeypatch.setenv("ASTONISH_CACHE", str(tmp_path / cache))
        return assess(repo), assess(repo, staged=True), assess(repo, f"{bug}..{fix}"), szz(repo, [fix])

    expected = results("plain")
    program = tmp_path / "program"
    program.write_text(f"#!/bin/sh\ntouch '{tmp_path}/ran'\n")
    program.chmod(0o755)
    repo.git("replace", "--graft", fix)
    repo.write({".git/info/attributes": "* diff=x filter=a=b\n*.py -diff\n"})
    programs = (
        "diff.external diff.x.textconv diff.x.command filter.a=b.clean filter.a=b.process core.fsmonitor"
    )
    settings = dict.fromkeys([*programs.split(), "gpg.program", "core.pager"], program)
    settings |= {"diff.noprefix": "true", "diff.renames": "false", "diff.algorithm": "patience"}
    settings |= {"color.ui": "always", "log.showSignature": "true", "status.showUntrackedFiles": "no"}
    for name, value in (
        settings | {"filter.a=b.required": "true", "i18n.logOutputEncoding": "UTF-16"}
    ).items():
        repo.git("config", name, value)
    for name, value in {"EXTERNAL_DIFF": program, "DIFF_OPTS": "-u9", "DIR": tmp_path, "TRACE": 1}.items():
        monkeypatch.setenv(f"GIT_{name}", str(value))
    before = snapshot(repo.path)
    assert results("configured") == expected
    assert snapshot(repo.path) == before
    assert not (tmp_path / "ran").exists()


def test_converted_line_ends_in_the_work_tree_are_no_change(repo):
    story(repo)
    repo.git("config", "core.autocrlf", "true")
    text = (repo.path / "src/calc.py").read_text()
    repo.write({"src/calc.py": (text + "x = 1\n").replace("\n", "\r\n")})
    assert assess(repo, model="lines-added").commits[0].reasons == ["Writes 1 line of code in 1 file"]


def test_conflicts(repo):
    story(repo)
    repo.git("checkout", "-b", "side", "HEAD~1")
    repo.edit("Other", "src/calc.py", "count - 1", "count - 2")
    repo.git("merge", "main", check=False)
    assert assess(repo).commits[0].commit is None
    with pytest.raises(AstonishError, match="conflicts"):
        assess(repo, staged=True)
