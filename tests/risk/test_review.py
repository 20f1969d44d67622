from dataclasses import replace

import numpy as np
import pytest
from repos import CALCULATOR, Repo

from astonish import AstonishError, assess
from astonish.history.git.repository import Repository
from astonish.history.opening import open_history
from astonish.risk.features.counts import TreeCounts

PLAIN = "def step_900(item):\n    value = load(item, 3)\n    return value\n"
TANGLED = PLAIN.replace("    return", "    if value > limit_900:\n        value -= 900\n    return")


def last(repo, **options):
    return assess(repo, "HEAD", **options).commits[0]


def test_a_young_repository_uses_the_prior_and_says_so(repo):
    repo.commit("Start", {"calc.py": CALCULATOR})
    review = assess(repo)
    assert review.model == "prior"
    assert "shipped prior" in review.notes[0]
    assert 0 < review.commits[0].risk < 1


def test_own_model_takes_over_and_learns_what_gets_fixed(project):
    assert assess(project, "HEAD~110", model="own").model == "prior"
    risks = []
    for text in (PLAIN, TANGLED):
        project.write({"app/new.py": text})
        review = assess(project, model="own")
        risks.append(review.commits[0].risk)
    assert review.model == "own"
    assert risks[1] > 1.5 * risks[0]
    assert any("1 branch" in reason for reason in review.commits[0].reasons)


def test_no_argument_scores_the_latest_twenty_non_merges_riskiest_first(project):
    review = assess(project, top=0)
    assert {finding.commit for finding in review.commits} == set(
        project.git("rev-list", "--no-merges", "-20", "HEAD").split()
    )
    for found in [review.commits, *(part for f in review.commits for part in (f.lines, f.functions))]:
        risks = [item.risk for item in found]
        assert risks == sorted(risks, reverse=True)
    cut = assess(project, top=2)
    assert [finding.commit for finding in cut.commits] == [finding.commit for finding in review.commits[:2]]
    assert cut.commits[0].lines == review.commits[0].lines[:2]


def test_counts_moved_to_a_tree_and_narrowed_to_a_change_equal_a_fresh_count(project):
    project.commit(
        "Java", {"A.java": "class A {\n  int f() {\n    a();\n    b();\n  }\n}\n", "a.kt": "val a = 1\n"}
    )
    project.edit("Annotate", "A.java", "  int f", "  @Override\n  int f")
    project.edit("Wrap", "A.java", "    a();\n    b();\n", "    if (c) {\n    a();\n    b();\n    }\n")
    project.commit("Move and delete", {"app/module1.py": None, "a.kt": None, "a.kts": "val a = 1\n"})
    project.edit("Generate", "app/module2.py", "import os", "# @generated\nimport os")
    project.commit("Make a test of it", {"app/module3.py": None, "tests/module3.py": PLAIN})
    project.git("mv", "app/module4.py", "app/renamed.py")
    project.commit("Rename", {"b.js": "const a = load(1)\n"})
    project.git("mv", "b.js", "b.ts")
    project.commit("Type it")
    for path in ("A.java", "a.kts", "b.ts", "app/renamed.py", "tests/module3.py"):
        project.commit("Repeat", {path: 2 * (project.path / path).read_text()})
    with open_history(Repository.find(project)) as history:
        changes = history.changes.of_each(history.commits.recent(history.commits[project.head])[:40])
        moving, compared = TreeCounts(history), 0
        for change in [*moving.prepare(changes), *changes[::3]]:
            fresh = TreeCounts(history, is_for_any_line=True)
            for file in (file for file in change.files if len(file.edit.written)):
                found, expected = (
                    c.model_for(change, file).score(file.delta.written) for c in (moving, fresh)
                )
                assert np.array_equal(found.token_bits, expected.token_bits)
                assert np.array_equal(found.node_bits, expected.node_bits)
                compared += 1
    assert compared > 40


def test_work_tree_index_and_commit_score_alike(project):
    project.write({"app/new.py": TANGLED})
    unstaged = assess(project).commits[0]
    assert assess(project, staged=True).commits[0].risk == 0
    project.git("add", "--all")
    project.write({"app/later.py": PLAIN})
    staged = assess(project, staged=True).commits[0]
    project.commit("Add a step", {"app/later.py": None})
    assert (unstaged.commit, staged.commit) == (None, None)
    unnamed = [replace(finding, commit=None, subject="") for finding in (unstaged, staged, last(project))]
    assert unnamed[0] == unnamed[1] == unnamed[2]


def test_changes_to_no_source_leave_the_latest_commits_in_view(repo):
    head = repo.commit("Start", {"calc.py": CALCULATOR})
    repo.write({"notes.txt": "x", "node_modules/a/b.js": "b()"})
    review = assess(repo)
    assert review.commits[0].commit == head
    assert "touch no source" in review.notes[1]


def test_a_range_is_judged_from_its_merge_base(repo):
    repo.commit("Start", {"calc.py": CALCULATOR})
    repo.git("checkout", "-b", "topic")
    made = {repo.commit("One", {"a.py": "a = 1\nb = 2\n"}), repo.commit("Two", {"a.py": "a = 1\nc = 3\n"})}
    repo.git("checkout", "main")
    repo.edit("Elsewhere", "calc.py", "a + b", "b + a")
    review = assess(repo, "main..topic")
    assert {finding.commit for finding in review.commits} == made
    assert {line.code for line in review.overall.lines} == {"a = 1", "c = 3"}
    assert assess(repo, "...topic") == review
    empty = assess(repo, "main..main")
    assert (empty.commits, empty.overall.risk) == ([], 0)


def test_the_odd_token_is_marked_and_costs_bits(project):
    project.commit("Add", {"app/new.py": PLAIN + "\n\n" + PLAIN.replace("load(item", "load(zébra")})
    lines = {line.line: line for line in last(project).lines}
    assert lines[7].bits > lines[2].bits + 20
    assert lines[7].z > lines[2].z
    assert [(token.text, token.column) for token in lines[7].surprising] == [("zébra", 18)]
    function = next(function for function in last(project).functions if function.start_line == 6)
    assert function.bits == pytest.approx(sum(lines[n].bits for n in (6, 7, 8)), abs=0.05)
    assert lines[7].risk <= function.risk <= last(project).risk


def test_comments_and_layout_carry_no_risk(repo):
    repo.commit("Start", {"calc.py": CALCULATOR})
    repo.edit("Tidy", "calc.py", "    total = a + b\n", '    """Add."""\n    total = a+b  # sum\n')
    assert (last(repo).risk, last(repo).lines, last(repo).functions) == (0, [], [])


def test_line_ends_and_encodings_change_no_score(tmp_path):
    scores = []
    for save in (
        lambda text: text.encode(),
        lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode("latin-1"),
    ):
        repo = Repo.create(tmp_path / str(len(scores)))
        repo.commit("Start", {"calc.py": save(CALCULATOR)})
        repo.commit("More", {"calc.py": save(CALCULATOR + "# café\nx = '''a\nb'''\n")})
        scores.append(replace(last(repo), commit=None))
    assert scores[0] == scores[1]
    assert len(scores[0].lines) == 2


def test_a_parse_error_is_counted_and_is_no_surprise(repo):
    repo.commit("Start", {"A.java": "class A {\n}\n"})
    repo.edit("Add", "A.java", "}", "  void f(String @Nullable ... a) {\n    g(a);\n  }\n}")
    finding = last(repo)
    lines = {line.line: line for line in finding.lines}
    assert finding.parse_errors == ["A.java"]
    assert lines[2].tree_bits == 0 < lines[3].tree_bits


def test_other_languages_and_scripts_are_scored_from_tokens(repo):
    repo.write({"bin/run": "#!/usr/bin/env python3\ndef go(): pass\n", "a.kt": "// note\nval a = 1\n"})
    (repo.path / "bin/run").chmod(0o755)
    repo.commit("Start")
    assert {(line.path, line.line) for line in last(repo).lines} == {("a.kt", 2), ("bin/run", 2)}
    assert [function.name for function in last(repo).functions] == ["go"]


def test_source_that_is_not_scored_is_listed_with_its_reason(repo):
    files = {
        "big.py": ("x = 1\n" * 400_000, "larger than 2 MiB"),
        "gen.go": ("// Code generated by a tool. DO NOT EDIT.\npackage p\n", "generated"),
        "n.ipynb": ("{}", "a notebook"),
        "packed.js": ("a();" * 1000, "minified"),
        "vendor/a.go": ("package p\n", "vendored"),
        "wide.cs": (bytes(range(256)), "binary content"),
    }
    repo.commit("Start", {name: content for name, (content, _) in files.items()})
    assert [(file.path, file.reason) for file in last(repo).unscored] == [
        (n, why) for n, (_, why) in files.items()
    ]
    assert last(repo).lines == []


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"revision": "nope"}, "'nope' does not name"),
        ({"revision": "HEAD..nope"}, "'nope' does not name"),
        ({"revision": "--all"}, "'--all' does not name"),
        ({"revision": "HEAD:calc.py"}, "does not name"),
        ({"revision": "HEAD", "staged": True}, "not both"),
        ({"model": "magic"}, "no risk model 'magic'"),
        ({"top": -1}, "top must"),
        ({"jobs": 0}, "jobs must"),
    ],
)
def test_bad_arguments(repo, options, cause):
    repo.commit("Start", {"calc.py": CALCULATOR})
    with pytest.raises(AstonishError, match=cause):
        assess(repo, **options)
