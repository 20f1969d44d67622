"""A fix and its backports count once."""

import pytest
from repos import CALCULATOR, DAY

from astonish import mine
from astonish.history.git.repository import Repository
from astonish.history.opening import open_history
from astonish.history.past import RecentPast


@pytest.fixture
def fix(repo):
    """On main. The branch `release` lacks it, and is checked out."""
    repo.commit("Start", {"calc.py": CALCULATOR})
    repo.git("branch", "release")
    repo.commit("Other work", {"other.py": "x = 1\n"})
    fixed = repo.edit("Fix the mean", "calc.py", "/ count", "/ max(count, 1)")
    repo.git("checkout", "release")
    repo.time += DAY
    return fixed


def merge(repo, branch="release"):
    repo.git("checkout", "main")
    repo.merge(branch, "-X", "ours")


def fixes(repo, revision=None):
    return mine(repo, revision).tables["fixes"]["commit"].to_pylist()


@pytest.mark.parametrize("options", [["-x"], []])
def test_a_cherry_pick_counts_once_both_are_merged(repo, fix, options):
    repo.git("cherry-pick", *options, fix)
    backport = repo.head
    merge(repo)
    tables = mine(repo).tables
    assert [row["commit"] for row in tables["commits"].to_pylist() if row["is_fix"]] == [fix]
    assert tables["inducing"]["fix"].to_pylist() == [fix]
    assert fixes(repo, "release") == [backport]


def test_the_same_patch_under_another_message(repo, fix):
    repo.commit("Shift", {"calc.py": "import os\n" + CALCULATOR})
    repo.edit("[1.x] Fix a division by zero (#8)", "calc.py", "/ count", "/ max(count, 1)")
    merge(repo)
    assert fixes(repo) == [fix]


@pytest.mark.parametrize("options", [["-x"], []])
def test_a_cherry_pick_that_had_to_be_adapted(repo, fix, options):
    repo.git("cherry-pick", *options, fix)
    repo.write({"calc.py": CALCULATOR.replace("/ count", "/ (count or 1)")})
    repo.git("commit", "--all", "--amend", "--no-edit")
    merge(repo)
    assert fixes(repo) == [fix]


def test_backports_to_two_branches(repo, fix):
    repo.git("branch", "older")
    for branch in ("release", "older"):
        repo.git("checkout", branch)
        repo.git("cherry-pick", "-x", fix)
        merge(repo, branch)
    assert fixes(repo) == [fix]


def test_another_fix_under_the_same_message_at_the_same_time(repo, fix):
    repo.time -= 2 * DAY
    other = repo.edit("Fix the mean", "calc.py", "a + b", "b + a")
    merge(repo)
    assert {*fixes(repo)} == {fix, other}


def test_the_same_fix_after_a_revert_is_another(repo, fix):
    repo.git("checkout", "main")
    repo.git("revert", "--no-edit", fix)
    revert = repo.head
    repo.git("cherry-pick", "-x", fix)
    assert fixes(repo) == [fix, revert, repo.head]


def test_a_function_holds_the_fix_once_and_each_commit_is_a_fix_on_its_own(repo, fix):
    repo.git("cherry-pick", fix)
    backport = repo.head
    merge(repo)
    edit = repo.edit("Count again", "calc.py", "len(values)", "len(list(values))")
    with open_history(Repository.find(repo), jobs=1) as history:
        change = history.changes.of(history.commits[edit])
        past = RecentPast(history.commits, history.changes, history.fixes)
        both = [history.commits[fix], history.commits[backport]]
        assert past.fixes_held(change, change.files[0]) == [both[:1]]
        assert list(history.fixes.among(both)) == both
        assert history.fixes.distinct_among(both[1:]) == both[1:]
