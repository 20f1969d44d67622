import json
import subprocess
import sys

import pytest
from repos import CALCULATOR, astonish


def as_json(*arguments, **options):
    done = astonish(*arguments, "--format", "json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_json_contracts(project, tmp_path):
    review = as_json("risk", "HEAD~3..HEAD", "-C", project)
    for finding in (review["commits"][0], review["overall"]):
        assert finding.keys() >= {"commit", "risk", "reasons", "functions", "lines"}
        assert finding["functions"][0].keys() >= {"path", "name", "start_line", "end_line", "risk"}
        assert finding["lines"][0].keys() >= {"path", "line", "risk", "bits", "z"}
    assert review["model"] == "own"

    counts = as_json("-C", project, "mine", "--output", "out", "--tables", "csv", cwd=tmp_path)
    assert counts["commits"] == int(project.git("rev-list", "--count", "HEAD"))
    assert counts["function_changes"] > counts["fixes"] == counts["inducing"] > 20
    fix, inducing, *_ = (tmp_path / "out/inducing.csv").read_text().splitlines()[1].split(",")
    assert as_json("szz", fix[:9], cwd=project)["fixes"] == [
        {"fix": fix, "inducing": [inducing], "note": None}
    ]

    files = ["--predictions", tmp_path / "p.csv", "--line-predictions", tmp_path / "l.csv"]
    assert len(as_json("evaluate", *files, cwd=project)["folds"]) == 5
    assert (tmp_path / "p.csv").read_text().startswith("commit,fold,risk\n")
    assert (tmp_path / "l.csv").read_text().startswith("commit,path,line,risk\n")


def test_text_views(project):
    assert "fixes" in astonish("mine", cwd=project).stdout
    assert "induced by" in astonish("szz", ":/Fix a wrong", cwd=project).stdout
    assert "Pooled over the folds" in astonish("evaluate", cwd=project).stdout
    project.write({"app/new.py": "def step(item):\n    value = load(zebra, 3)\n"})
    lines = astonish("risk", cwd=project).stdout.splitlines()
    code = next(number for number, line in enumerate(lines) if "load(zebra" in line)
    assert lines[code + 1].index("^^^^^") == lines[code].index("zebra")


def test_gate(repo):
    repo.commit("Start", {"calc.py": CALCULATOR})
    risk = as_json("risk", cwd=repo)["commits"][0]["risk"]
    statuses = [astonish("risk", "--fail-above", str(p), cwd=repo).returncode for p in (risk / 2, risk, 50)]
    assert statuses == [1, 0, 2]


def test_terminal_escapes_and_markup_stay_text(repo):
    repo.commit("[bold]\x1b[2J:smile:", {"a\x1b[31m.py": "x = '\x1b]0;t\x07\u202e[/]é'\n"})
    shown = astonish("risk", cwd=repo, env={"PYTHONIOENCODING": "ascii"}).stdout
    assert "\x1b" not in shown
    assert "[bold]\\x1b[2J:smile:" in shown
    assert "\\u202e[/]\\xe9" in shown


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["risk", "nope"], "'nope' does not name"),
        (["risk", "--top", "-1"], "--top"),
        (["szz", "HEAD", "--variant", "z"], "no SZZ variant"),
        (["mine", "--output", "calc.py"], "not a folder"),
        (["evaluate", "--labels", "none.csv"], "cannot read none.csv"),
        (["evaluate", "--labels", "a.csv", "--predictions", "./a.csv"], "must differ"),
        (["evaluate", "--since", "01/02/2020"], "--since"),
    ],
)
def test_bad_input_exits_with_2(repo, arguments, cause):
    repo.commit("Start", {"calc.py": CALCULATOR})
    done = astonish(*arguments, cwd=repo)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def test_missing_git_is_named(repo):
    assert "git was not found" in astonish("risk", cwd=repo, env={"PATH": ""}).stderr


def test_help_loads_no_numeric_library():
    command = [sys.executable, "-X", "importtime", "-m", "astonish", "risk", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--staged" in done.stdout
    assert "numpy" not in done.stderr
