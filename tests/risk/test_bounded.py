"""The default review reads a bounded past, and makes do with what a clone holds."""

import pytest
from repos import CALCULATOR, Repo

from astonish import AstonishError, assess
from astonish.core.limits import RECENT_COMMITS
from astonish.risk.project import PEERS


def import_history(repo, messages):
    commits = (
        f"commit refs/heads/main\ncommitter T <t@example.com> {repo.time + number} +0000\n"
        f"data <<END\n{message}\nEND\nM 644 inline m{number % 30}.py\ndata <<END\nx = {number}\nEND\n"
        for number, message in enumerate(messages)
    )
    repo.git("fast-import", "--quiet", stdin="".join(commits).encode())
    repo.git("reset", "--hard")
    return repo


def test_the_work_does_not_grow_with_the_history(repo, tmp_path):
    import_history(repo, ["Fix it"] * 1500 + ["Add"] * (RECENT_COMMITS + 600))
    work = {}

    def count(stage, done, total):
        work.setdefault(stage, set()).add(total)

    found = assess(repo, "HEAD", progress=count)
    assert sum(work["Reading commits"]) <= RECENT_COMMITS + PEERS + 1
    assert sum(work["Parsing changes"]) <= PEERS + 1
    shallow = assess(repo.clone(tmp_path / "shallow", f"--depth={RECENT_COMMITS + 100}"), "HEAD")
    assert (shallow.commits, shallow.notes) == (found.commits, found.notes)


def test_risk_follows_the_share_of_recent_messages_that_are_fixes(tmp_path):
    risks = {}
    for every in (2, 10, 200, 1000):
        messages = ["Fix it" if number % every == 1 else "Add" for number in range(2, 402)]
        repo = import_history(Repo.create(tmp_path / str(every)), messages)
        repo.write({"calc.py": CALCULATOR})
        risks[every] = assess(repo).commits[0].risk
    assert risks[2] > risks[1000] > risks[10]
    assert risks[200] > risks[1000] / 2  # a stray fix among messages that are not understood


def test_a_shallow_clone_that_holds_the_base_is_enough_and_says_what_it_lacks(project, tmp_path):
    head = project.commit("Add", {"app/calc.py": CALCULATOR})
    shallow = project.clone(tmp_path / "shallow", "--depth=1")
    with pytest.raises(AstonishError, match="the tree before it is not here"):
        assess(shallow, "HEAD")
    # Git still calls HEAD a boundary after this.
    project.git("branch", "base", "HEAD~")
    shallow.git("fetch", "--depth=1", "origin", "base:base")
    whole = assess(project, head).commits[0]
    for revision in ("HEAD", "base..HEAD"):
        found = assess(shallow, revision)
        assert [(line.line, line.bits) for line in found.commits[0].lines] == [
            (line.line, line.bits) for line in whole.lines
        ]
        assert "holds only 1 earlier commit" in found.notes[1]


@pytest.mark.parametrize(
    ("option", "revision"),
    [("--depth=1", None), ("--filter=blob:none", "HEAD~9.."), ("--filter=tree:0", "HEAD")],
)
def test_a_gate_does_not_pass_what_the_clone_lacks(project, tmp_path, option, revision):
    with pytest.raises(AstonishError, match=r"--unshallow|without --filter"):
        assess(project.clone(tmp_path / "lacking", option), revision, fail_above=0.9)
