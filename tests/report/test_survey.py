"""What the report is made from."""

import re

import numpy as np
import pytest
from repos import astonish, tangle

from astonish import AstonishError, assess, mine, survey
from astonish.risk.survey import summaries
from astonish.risk.survey.track_record import ranking_record


def test_the_survey_agrees_with_the_other_commands(hostile):
    found = survey(hostile)
    places = {row.commit: place for place, row in enumerate(found.commits)}
    review = assess(hostile, top=0)
    for change in review.commits:
        place = places[change.commit]
        assert found.commits[place].risk == pytest.approx(change.risk, abs=1e-4)
        assert found.details[place].reasons == change.reasons
        assert [line.line for line in found.details[place].lines] == [line.line for line in change.lines[:3]]
    assert review.findings[0] in [one.finding for one in found.findings]
    assert all(detail.reasons for detail in found.details)
    links = {(link["fix"], link["inducing"]) for link in mine(hostile).tables["inducing"].to_pylist()}
    assert {(found.commits[a].commit, found.commits[b].commit) for a, b, _ in found.links} == links
    assert {place for place, row in enumerate(found.commits) if row.is_buggy} == {
        b for _, b, _ in found.links
    }
    assert found.track_record.metrics["Astonish"]["auc"] > 0.7
    assert found.track_record.curves["Lines added"][::50] == [0, 1]
    token = max(found.shadings[len(found.commits) - 1]["app/module1.py"], key=lambda token: token.bits)
    assert (token.bits > 11, token.expected[0][0]) == (True, "load")
    assert survey(hostile) == found  # from the cache


def test_workers_give_what_one_process_does(hostile, tmp_path, monkeypatch):
    alone = survey(hostile, jobs=1)
    monkeypatch.setenv("ASTONISH_CACHE", str(tmp_path / "another cache"))
    monkeypatch.setattr(summaries, "_FEWEST_FOR_A_WORKER", 50)
    assert survey(hostile, jobs=2) == alone


def changed_by_git(repo, commit):
    """For each path, the lines that `git show` adds and removes, with their numbers."""
    found = {}
    for part in repo.git("-c", "core.quotePath=false", "show", "-U0", "--format=", commit).split(
        "diff --git "
    )[1:]:
        path = re.findall(r"^(?:--- a|\+\+\+ b|rename to )/?(.*)", part, re.MULTILINE)[-1:]
        rows = found.setdefault("".join(path), [])
        for old, new, body in re.findall(r"^@@ -(\d+)\S* \+(\d+).*\n?((?:[-+].*\n?)*)", part, re.MULTILINE):
            for mark, start in (("-", old), ("+", new)):
                texts = [line[1:] for line in body.split("\n") if line.startswith(mark)]
                rows += [(mark, number, text) for number, text in enumerate(texts, int(start))]
    return found


def check_against_git(repo, found):
    """Each changed line is shown as git has it, or is counted in a gap at its place."""
    for place, diff in found.diffs.items():
        commit = found.commits[place].commit
        expected = changed_by_git(repo, commit)
        assert len(diff.files) + diff.other_files == len(expected)
        for file in diff.files:
            rest = list(expected[file.path])
            for mark, line, text in file.rows:
                if mark == "…":
                    del rest[: sum(int(count.replace(",", "")) for count in re.findall(r"\d[\d,]*", text))]
                elif mark != " ":
                    assert (mark, line, text) == rest.pop(0)
            assert rest == []


def test_every_diff_is_what_git_shows(project):
    found = survey(project)
    assert all(place in found.diffs for place, row in enumerate(found.commits) if row.risk)
    check_against_git(project, found)


def test_a_long_diff_marks_what_it_leaves_out_and_keeps_the_riskiest_function(repo):
    tables = {f"a{n}.py": "".join(f"V{n}_{row} = {row}\n" for row in range(150)) for n in range(8)}
    repo.commit("Start", tables | {"gone.py": "x = 1\n", "old.py": tangle().replace("tangle", "knot")})
    repo.git("mv", "old.py", "new.py")
    edited = {name: text.replace(" = ", " = 1 + ", 140) for name, text in tables.items()}
    repo.commit("Rework", edited | {"gone.py": None, "z.py": tangle(), "README.md": "Words\n"})
    repo.commit("Delete", {"a0.py": "".join(edited["a0.py"].splitlines(keepends=True)[50:])})
    found = survey(repo)
    check_against_git(repo, found)
    first, *others = found.diffs[1].files
    assert first.path == found.details[1].functions[0].path == "z.py"
    assert any(row.text.startswith("Lines not shown") for file in others for row in file.rows)
    assert {"Deleted", "Renamed from old.py"} <= {file.note for file in others}
    assert [row.text for row in found.diffs[2].files[0].rows if row.mark == " "] == edited["a0.py"].split(
        "\n"
    )[50:53]


@pytest.mark.parametrize(
    ("risk_noise", "size_noise", "words"),
    [
        (0.5, 5, "is better here than reading the largest"),
        (1, 1, "no better here than reading the largest changes first"),
        (1.5, 0.3, "worse here than reading the largest"),
        (1000, 1, "no better here than chance"),
    ],
)
def test_the_ranking_gets_the_verdict_that_it_earns(risk_noise, size_noise, words):
    random = np.random.default_rng(1)
    is_buggy, noise = random.random(1000) < 0.2, random.normal(size=1000)
    record = ranking_record(is_buggy, is_buggy + risk_noise * noise, is_buggy + size_noise * noise)
    assert words in record.verdict
    assert f"{is_buggy.mean():.0%} of all" in record.verdict


def test_a_rule_is_credited_when_a_later_commit_does_as_it_said(hostile):
    hostile.edit(
        "Mend", "app/users.py", "    return", "    if user is None:\n        raise Missing()\n    return"
    )
    found = survey(hostile)
    assert found.findings[-1].done_by == len(found.commits) - 1
    verdicts = {rule.rule: rule.verdict for rule in found.rules}
    assert "did as it said for 1 of its 1 finding" in verdicts["dropped-check"]
    assert "has not fired" in verdicts["wrong-token"]


def test_the_page_is_one_file_and_replaces_only_a_page(repo, tmp_path):
    repo.commit("Start </script><img>", {"a.py": tangle()})
    for _ in range(2):
        astonish("report", "--output", tmp_path / "r.html", cwd=repo, check=True)
    html = (tmp_path / "r.html").read_text()
    assert (html.count("</script>"), "<img" in html) == (3, False)
    (tmp_path / "r.html").write_text("<p>Mine")
    assert "not an earlier report" in astonish("report", "--output", tmp_path / "r.html", cwd=repo).stderr


def test_an_empty_repository_is_refused(repo):
    with pytest.raises(AstonishError, match="no commits"):
        survey(repo)


def test_empty_files_and_a_last_line_without_a_break(repo):
    repo.commit("Start", {"a.py": "x = 1", "gone/__init__.py": ""})
    repo.commit("Extend", {"a.py": "x = 1\ny = 2\n", "new/__init__.py": "", "b.py": ""})
    repo.commit("Delete", {"b.py": None, "a.py": "x = 1\ny = 3\n"})
    first, *others = survey(repo).diffs[1].files
    assert [row.text for row in first.rows][:3] == ["x = 1", "No line break at the end of the file", "x = 1"]
    assert {(file.note, len(file.rows)) for file in others} == {("New", 0)}
