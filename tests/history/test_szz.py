from datetime import UTC, datetime

import pytest
from repos import CALCULATOR, DAY

from astonish import AstonishError, line_origins, mine, szz

BUG = "    return sum(values) / (count - 1)\n"


def inducing(repo, fix, **options):
    return szz(repo, [fix], **options).fixes[0].inducing


@pytest.fixture
def bug(repo):
    repo.commit("Start", {"calc.py": CALCULATOR})
    return repo.edit("Use the sample mean", "calc.py", "    return sum(values) / count\n", BUG)


def fix(repo, name="calc.py"):
    return repo.edit("Fix the mean", name, "count - 1", "count")


@pytest.mark.parametrize(
    "cosmetic",
    [
        "    return sum( values )/(count - 1)\n",
        "    return sum(values) / (count - 1)  # Bessel\n",
        "    return sum(\n        values,\n    ) / (\n        count - 1\n    )\n",
        BUG.replace("\n", "\r\n"),
    ],
)
def test_looks_through_layout(repo, bug, cosmetic):
    tidy = repo.edit("Tidy", "calc.py", BUG, cosmetic)
    fixed = fix(repo)
    assert inducing(repo, fixed) == [bug]
    assert inducing(repo, fixed, variant="b") == [tidy]


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-16", "\r\n"), ("utf-8", "\r")])
def test_looks_through_a_conversion(repo, bug, encoding, line_end):
    text = (repo.path / "calc.py").read_text().replace("\n", line_end)
    repo.commit("Convert", {"calc.py": text.encode(encoding)})
    fixed = repo.commit("Fix the mean", {"calc.py": text.replace("count - 1", "count").encode(encoding)})
    assert inducing(repo, fixed) == [bug]


def test_follows_a_rename_and_a_move(repo, bug):
    first, second = (repo.path / "calc.py").read_text().split("\n\n\n")
    filler = "".join(f"v{n} = {n}\n" for n in range(9))
    repo.commit("Grow", {"calc.py": f"{first}\n{filler}{second}"})
    repo.commit("Rename", {"calc.py": None, "lib/maths.py": f"{second}{first}\n{filler}"})
    assert inducing(repo, fix(repo, "lib/maths.py")) == [bug]


def test_ignores_the_comments_and_tests_that_a_fix_changes(repo, bug):
    repo.edit("Comment", "calc.py", "def add", "# adds\ndef add")
    repo.commit("Test", {"tests/test_calc.py": "assert mean([1]) == 2\n"})
    repo.write({"tests/test_calc.py": "assert mean([1]) == 1\n"})
    repo.write({"calc.py": (repo.path / "calc.py").read_text().replace("# adds", "# sums")})
    assert inducing(repo, fix(repo)) == [bug]


def test_follows_a_side_branch_into_a_file_renamed_on_main(repo):
    repo.commit("Start", {"calc.py": CALCULATOR})
    repo.git("checkout", "-b", "side")
    bug = repo.edit("Change", "calc.py", "/ count", "/ (count - 1)")
    repo.git("checkout", "main")
    repo.commit("Rename", {"calc.py": None, "maths.py": CALCULATOR.replace("a + b", "b + a")})
    repo.merge("side")
    assert inducing(repo, fix(repo, "maths.py")) == [bug]


def test_a_line_restored_by_a_revert_keeps_its_origin(repo, bug):
    other = repo.edit("Try", "calc.py", "count - 1", "count - 2")
    repo.git("revert", "--no-edit", other)
    assert inducing(repo, repo.head) == [other]
    assert inducing(repo, fix(repo)) == [bug]


def test_reverting_a_deletion_blames_the_deletion(repo, bug):
    deletion = repo.edit("Drop", "calc.py", "    count = len(values)\n", "")
    repo.git("revert", "--no-edit", deletion)
    assert inducing(repo, repo.head) == [deletion]


def test_ignore_revs_file(repo, bug):
    sweep = repo.edit("Rename a parameter", "calc.py", "values", "numbers")
    fixed = fix(repo)
    assert inducing(repo, fixed, variant="ag") == [sweep]
    repo.commit(
        "Ignore", {".git-blame-ignore-revs": f"\ufeff# sweep\r\n{sweep.upper()} # why\r\n{'0' * 40}\r\n"}
    )
    result = szz(repo, [fixed], variant="ag")
    assert result.fixes[0].inducing == [bug]
    assert "1 unknown commit" in result.warnings[0]


def test_indentation_is_a_change_in_python(repo):
    start = repo.commit("Start", {"a.py": "for x in xs:\n    use(x)\n    close()\n"})
    assert inducing(repo, repo.edit("Fix", "a.py", "    close", "close")) == [start]


def test_commenting_code_out_is_a_change(repo):
    start = repo.commit("Start", {"a.c": "void f() {\n  a();\n  b();\n}\n"})
    assert inducing(repo, repo.edit("Fix", "a.c", "  b();\n", "/*\n  b();\n*/\n")) == [start]


def test_latest_and_largest_variants(repo, bug):
    small = repo.edit("Small", "calc.py", "a + b", "a - b")
    large = repo.commit("Large", {"b.py": "x = 1\ny = 2\nz = 3\n"})
    latest = repo.edit("Latest", "calc.py", "len(values)", "len(values) + 1")
    fixed = repo.commit("Fix all", {"calc.py": CALCULATOR, "b.py": "x = 0\ny = 2\nz = 3\n"})
    assert inducing(repo, fixed, variant="ma") == [latest, large, small, bug]
    assert inducing(repo, fixed, variant="r") == [latest]
    assert inducing(repo, fixed, variant="l") == [large]


def test_unknown_hash_in_a_list_is_reported_and_the_rest_traced(repo, bug):
    result = szz(repo, ["f" * 40, fix(repo)[:8]])
    assert (result.unknown, result.fixes[0].inducing) == (["f" * 40], [bug])
    with pytest.raises(AstonishError, match="ffffff"):
        szz(repo, ["f" * 40])


def test_origins_equal_git_blame(project):
    paths = project.git("ls-files").split()
    blame = {
        path: [line[:40] for line in project.git("blame", "-l", "--root", path).splitlines()]
        for path in paths
    }
    assert line_origins(project, paths, through_layout=False) == blame


def test_octopus_and_evil_merges_equal_git_blame(repo):
    repo.commit("Start", {"a.py": "".join(f"v{n} = {n}\n" for n in range(30))})
    for n in (3, 13, 23):
        repo.git("checkout", "-b", f"b{n}", "main")
        repo.edit("Change", "a.py", f"v{n} =", f"w{n} =")
    repo.git("merge", "--no-commit", "b3", "b13")
    merge = repo.edit("Merge", "a.py", "v8 =", "evil =")
    origins = line_origins(repo, ["a.py"])["a.py"]
    assert origins == [line[:40] for line in repo.git("blame", "-l", "--root", "a.py").splitlines()]
    assert origins[8] == merge


def test_a_fix_must_change_the_products_code(repo, bug):
    repo.edit("Fix the mean", "calc.py", "def add", "# adds\ndef add")
    repo.commit("Fix the mean", {"tests/test_a.py": "x = 1\n"})
    fixed = fix(repo)
    assert mine(repo).tables["fixes"]["commit"].to_pylist() == [fixed]


def test_blames_who_wrote_the_token_and_not_who_last_touched_its_line(repo, bug):
    later = repo.edit("Round", "calc.py", "sum(values) /", "fsum(values) /")
    fixed = fix(repo)
    (traced,) = szz(repo, [fixed]).fixes
    assert traced.inducing == [bug]
    assert later in [candidate.commit for candidate in traced.candidates[1:]]
    assert sum(candidate.chance for candidate in traced.candidates) == pytest.approx(1, abs=1e-3)
    assert inducing(repo, fixed, variant="ag") == [later]


def test_follows_a_token_through_a_rename(repo):
    repo.commit("Start", {"calc.py": CALCULATOR + "\n\ndef size(count):\n    return count\n"})
    bug = repo.edit("Divide", "calc.py", "/ count", "/ count / count")
    rename = repo.edit("Rename", "calc.py", "count", "number")
    fixed = repo.edit("Fix", "calc.py", "/ number / number", "/ number")
    assert (inducing(repo, fixed), inducing(repo, fixed, variant="ag")) == ([bug], [rename])


@pytest.mark.parametrize(
    ("variant", "follows"), [("default", True), ("ma", True), ("r", True), ("ag", False)]
)
def test_code_moved_to_another_file(repo, bug, variant, follows):
    repo.commit("Grow", {"other.py": "".join(f"v{n} = {n}\n" for n in range(20))})
    kept, moved = (repo.path / "calc.py").read_text().split("\n\n\n")
    move = repo.commit(
        "Move", {"calc.py": kept + "\n", "other.py": (repo.path / "other.py").read_text() + moved}
    )
    assert inducing(repo, fix(repo, "other.py"), variant=variant) == [bug if follows else move]


def test_a_fix_that_only_adds_blames_the_code_that_it_guards(repo, bug):
    guarded = repo.edit(
        "Add", "calc.py", "def add", "def first(rows):\n    row = rows[0]\n    return row\n\n\ndef add"
    )
    repo.edit("Elsewhere", "calc.py", "a + b", "b + a")
    fixed = repo.edit("Fix", "calc.py", "    row =", "    assert rows\n    row =")
    assert inducing(repo, fixed) == [guarded]
    (traced,) = szz(repo, [fixed], variant="ag").fixes
    assert (traced.inducing, traced.note) == ([], "it only adds lines")


def test_a_fix_that_puts_a_line_back_blames_its_deletion(repo, bug):
    deletion = repo.edit("Drop", "calc.py", "    count = len(values)\n", "")
    repo.edit("Elsewhere", "calc.py", "a + b", "b + a")
    assert inducing(
        repo, repo.edit("Fix", "calc.py", "    return sum", "    count = len(values)\n    return sum")
    ) == [deletion]


def test_a_trailer_is_believed_if_it_names_an_ancestor(repo, bug):
    named = repo.commit("Call it", {"b.py": "mean([1])\n"})
    repo.git("checkout", "-b", "side")
    stranger = repo.commit("Aside", {"c.py": "x = 1\n"})
    repo.git("checkout", "main")
    fixed = repo.edit(
        f'Mend\n\nFixes: {named[:12]} ("Call it")\nFixes: {stranger}', "calc.py", "count - 1", "count"
    )
    assert szz(repo, [stranger, fixed]).fixes[1].inducing == [named]
    assert inducing(repo, fixed, trust_messages=False) == [bug]
    assert mine(repo).tables["fixes"]["evidence"].to_pylist() == ["trailer"]


def test_what_was_written_after_the_report_is_ruled_out(repo, bug, tmp_path):
    export = tmp_path / "bugs.csv"
    export.write_text(
        f"Issue key,Issue Type,Created\nAPP-1,Bug,{datetime.fromtimestamp(repo.time + 60, UTC)}\n"
    )
    repo.time += 5 * DAY
    attempt = repo.edit("Try", "calc.py", "count - 1", "count - 2")
    fixed = repo.edit("APP-1", "calc.py", "count - 2", "count")
    for variant in ("default", "b"):
        assert inducing(repo, fixed, variant=variant) == [attempt]
        assert inducing(repo, fixed, variant=variant, issues=export) == [bug]


def test_a_small_tested_change_that_names_an_issue_is_a_fix(repo, bug):
    repo.edit("APP-1 The mean of one value", "calc.py", "count - 1", "count - 2")
    repo.write({"tests/test_a.py": "x = 1\n"})
    fixed = repo.edit("APP-2 The mean of two values", "calc.py", "count - 2", "count")
    (found,) = mine(repo).tables["fixes"].to_pylist()
    assert (found["commit"], found["evidence"]) == (fixed, "shape")
