"""Authors follow `.mailmap`, and nothing else."""

import pytest

from astonish import mine
from astonish.history.git.repository import Repository
from astonish.history.opening import open_history
from astonish.risk.features.kamei import kamei_measures

MAILMAP = """\
# Every form that git knows.
Ann Lee <ann@x.test>
<ann@x.test> <OLD@x.test>
Ann Lee <Ann@x.test> ann <root@localhost>
"""
AUTHORS = ["Ann <ann@x.test>", "Ann <old@x.test>", "Bob <root@localhost>", "Eve <>", "Ann <root@localhost>"]


@pytest.fixture
def team(repo):
    for number, author in enumerate(AUTHORS):
        repo.commit("Work", {"a.py": f"x = {number}\n", ".mailmap": MAILMAP})
        repo.git("commit", "--amend", "--no-edit", f"--author={author}")
    return repo


def authors(repo):
    return mine(repo).tables["commits"]["author"].to_pylist()


def test_authors_are_those_of_git_log(team, tmp_path):
    expected = ["ann@x.test", "ann@x.test", "root@localhost", "", "ann@x.test"]
    assert team.git("log", "--reverse", "--format=%aE").lower().split("\n") == expected
    assert authors(team) == authors(team.clone(tmp_path / "bare", "--bare")) == expected
    team.write({".mailmap": "<bob@x.test> <root@localhost>\n"})
    assert authors(team) == ["ann@x.test", "old@x.test", "bob@x.test", "", "bob@x.test"]


def test_a_map_in_the_users_configuration_changes_nothing(team, tmp_path):
    before = authors(team)
    (tmp_path / "map").write_text("<other@x.test> <ann@x.test>\n")
    team.git("config", "mailmap.file", str(tmp_path / "map"))
    assert authors(team) == before


def test_experience_counts_all_of_a_persons_addresses(team):
    with open_history(Repository.find(team), jobs=1) as history:
        (measures,) = kamei_measures(history, [history.changes.of(history.commits[team.head])])
    assert (measures["experience"], measures["developers"]) == (2, 3)
