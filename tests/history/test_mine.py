import csv
import time

import pyarrow.parquet
import pytest
from repos import CALCULATOR

from astonish import AstonishError, mine
from astonish.mining import export, summaries


def changes(repo, *columns, **options):
    rows = mine(repo, **options).tables["function_changes"].to_pylist()
    return [tuple(row[column] for column in columns) for row in rows if row["commit"] == repo.head]


def test_functions_before_and_after(repo):
    repo.commit("Start", {"calc.py": CALCULATOR + "\n\ndef old():\n    raise Gone\n"})
    text = CALCULATOR.replace("    count =", "    assert values\n    count =").replace("add(", "plus(")
    repo.commit("Change", {"calc.py": "def new(): yield 1\n\n\n" + text})
    assert changes(repo, "change", "old_name", "name", "old_start_line", "start_line", "end_line") == [
        ("added", None, "new", None, 1, 1),
        ("modified", "add", "plus", 1, 4, 6),
        ("modified", "mean", "mean", 6, 9, 12),
        ("deleted", "old", "old", 11, None, None),
    ]


def test_a_function_that_only_loses_a_line_is_modified(repo):
    repo.commit("Start", {"a.py": "def f():\n    a()\n\n    b()\n"})
    repo.commit("Shorten", {"a.py": "def f():\n    a()\n"})
    assert changes(repo, "change", "old_code", "code", code=True) == [
        ("modified", "def f():\n    a()\n\n    b()", "def f():\n    a()")
    ]


def test_a_line_belongs_to_its_innermost_function(repo):
    repo.commit("Start", {"a.js": "function f() {\n  function g() {\n    return 1;\n  }\n  h(x => 2);\n}\n"})
    repo.edit("Inner", "a.js", "1", "3")
    assert changes(repo, "name") == [("f.g",)]
    repo.edit("One-line closure", "a.js", "2", "4")
    assert changes(repo, "name") == [("f",)]


def test_merges_renames_and_reformatting_count_once(repo):
    repo.commit("Start", {"calc.py": CALCULATOR})
    repo.git("checkout", "-b", "side")
    repo.edit("Change", "calc.py", "a + b", "b + a")
    repo.git("checkout", "main")
    repo.merge("side")
    repo.edit("Reformat", "calc.py", "    ", "\t")
    repo.git("mv", "calc.py", "maths.py")
    repo.commit("Rename")
    tables = mine(repo).tables
    assert len(tables["commits"]) == 5
    assert tables["function_changes"]["name"].to_pylist() == ["add", "mean", "add"]


def test_code_that_moves_between_files_is_neither_written_nor_removed(repo):
    add, mean = CALCULATOR.split("\n\n\n")
    repo.commit("Start", {"calc.py": f"{add}\n\n\n{mean}", "stats.py": "import os\n"})
    grown = mean + "    log(count)\n"
    repo.commit("Split", {"calc.py": f"{add}\n", "stats.py": f"import os\n\n\n{grown}"})
    assert changes(repo, "path", "name", "change", "lines_written", "lines_removed", "lines_moved") == [
        ("calc.py", "mean", "deleted", 0, 0, 3),
        ("stats.py", "mean", "added", 1, 0, 3),
    ]


def test_an_unknown_hash_among_the_listed_fixes_is_reported_and_the_rest_count(repo):
    repo.commit("Start", {"calc.py": CALCULATOR})
    listed = repo.edit("Swap", "calc.py", "a + b", "b + a")
    settings = f'fixes = ["deadbeef", "{listed[:9]}"]\nnot-fixes = ["0123456", "7654321"]\n'
    repo.commit("Configure", {".astonish.toml": settings})
    mined = mine(repo)
    assert mined.tables["fixes"]["commit"].to_pylist() == [listed]
    assert mined.warnings == [
        "The setting fixes lists 1 unknown commit: deadbeef.",
        "The setting not-fixes lists 2 unknown commits: 0123456, 7654321.",
    ]


def test_mines_only_ancestors_and_every_root(repo):
    first = repo.commit("One root", {"a.py": "a = 1\n"})
    repo.git("checkout", "--orphan", "other")
    repo.commit("Another root", {"a.py": None, "b.py": "b = 1\n"})
    assert len(mine(repo).tables["commits"]) == 1
    repo.merge("main", "--allow-unrelated-histories")
    assert len(mine(repo).tables["commits"]) == 3
    assert mine(repo, first).tables["commits"]["commit"].to_pylist() == [first]


def test_tables_agree_in_both_formats(project, tmp_path):
    mined = mine(project)
    mined.write(tmp_path / "out")
    mined.write(tmp_path / "out", "csv")
    for name, table in mined.tables.items():
        stored = pyarrow.parquet.read_table(tmp_path / "out" / f"{name}.parquet")
        assert stored.to_pylist() == table.to_pylist()
        assert stored.schema.metadata[b"astonish.format"] == b"1"
        with (tmp_path / "out" / f"{name}.csv").open(newline="") as stream:
            assert len(list(csv.DictReader(stream))) == len(table) > 20
    subjects = {row["commit"]: row["message"] for row in mined.tables["commits"].to_pylist()}
    assert all(
        subjects[link].startswith("Add step") for link in mined.tables["inducing"]["inducing"].to_pylist()
    )


def test_formulas_stay_text_in_csv(repo, tmp_path):
    repo.commit("=SUM(A1)", {"@a.py": CALCULATOR})
    mine(repo).write(tmp_path, "csv")
    assert ",'=SUM(A1)," in (tmp_path / "commits.csv").read_text()
    assert ",'@a.py," in (tmp_path / "function_changes.csv").read_text()


def test_export_replaces_only_its_own_files(repo, tmp_path):
    (tmp_path / "fixes.csv").write_text("mine")
    with pytest.raises(AstonishError, match="not from an earlier export"):
        mine(repo).write(tmp_path, "csv")
    assert (tmp_path / "fixes.csv").read_text() == "mine"
    mine(repo).write(tmp_path)
    repo.commit("Start")
    mine(repo).write(tmp_path)
    assert len(pyarrow.parquet.read_table(tmp_path / "commits.parquet")) == 1


def test_bulk_imports_are_counted_and_are_never_fixes(repo):
    repo.commit("Start", {"a.py": "a = 1\n"})
    repo.commit("Fix everything", {f"m{n}.py": f"v = {n}\n" for n in range(101)} | {"vendor/x.py": "x = 1\n"})
    mined = mine(repo)
    assert (mined.bulk_commits, len(mined.tables["fixes"]), mined.files_left_out) == (1, 0, {"vendored": 1})


def test_workers_and_the_cache_change_no_table(repo, tmp_path, monkeypatch):
    repo.commit("Start", {"calc.py": CALCULATOR, "other.py": CALCULATOR})
    for number, (old, new) in enumerate([("a + b", "a - b"), ("count", "size"), ("a - b", "b + a")] * 2):
        repo.edit("Fix the sum", "calc.py" if number < 3 else "other.py", old, new)
    monkeypatch.setenv("ASTONISH_CACHE", str(tmp_path / "alone"))
    expected = mine(repo, jobs=1, code=True).tables
    assert expected["features"]["renamed"].to_pylist()[2] > 0

    monkeypatch.setenv("ASTONISH_CACHE", str(tmp_path / "shared"))
    monkeypatch.setattr(export, "_COMMITS_WORTH_A_WORKER", 1)
    monkeypatch.setattr(summaries, "_LEAST_FILES", 1)
    collect = summaries.Summaries.collect

    def once_the_worker_has_its_share(self):
        self._history.clone.crew._started[1].result()
        time.sleep(0.05)
        return collect(self)

    monkeypatch.setattr(summaries.Summaries, "collect", once_the_worker_has_its_share)
    assert mine(repo, jobs=2, code=True).tables == expected
    monkeypatch.setattr(summaries.Summaries, "collect", collect)
    assert mine(repo, jobs=1, code=True).tables == expected
