"""A gate judges what is under review, all of it, and nothing else."""

import json

import pytest
from repos import CALCULATOR, tangle
from typer.testing import CliRunner

from astonish import AstonishError, assess, check
from astonish.cli.main import app
from astonish.core.limits import BULK_FILES

GUARDED = "def name_of(user):\n    if user is None:\n        raise Missing()\n    return user.name\n"
UNGUARDED = "def name_of(user):\n    return user.name\n"
FORMATS = ["text", "json", "brief", "sarif", "github", "gitlab", "markdown"]


def risk(repo, *arguments):
    return CliRunner().invoke(app, ["risk", "-C", str(repo.path), *arguments], catch_exceptions=False)


@pytest.mark.parametrize(("settings", "options"), [("", ["--fail-above=0"]), ("fail-above = 0.0\n", [])])
def test_an_edit_to_the_readme_does_not_answer_for_old_commits(repo, settings, options):
    repo.commit("Start", {"calc.py": CALCULATOR, "README.md": "One\n", ".astonish.toml": settings})
    repo.commit("Tangle", {"b.py": tangle()})
    assert risk(repo, *options).exit_code == 1  # with a clean tree, the latest commits are what is shown
    repo.write({"README.md": "Two\n"})
    result = risk(repo, *options)
    assert result.exit_code == 0
    assert "Tangle" not in result.stdout
    assert "nothing to judge" in result.stderr


def test_a_range_is_gated_as_a_whole_too(repo):
    base = repo.commit("Start", {"calc.py": CALCULATOR})
    for name in "abc":
        repo.commit(f"Tangle {name}", {f"{name}.py": tangle().replace("def ", f"def {name}_")})
    review = assess(repo, f"{base}..")
    between = (review.commits[0].risk + review.overall.risk) / 2
    assert review.commits[0].risk < between
    result = risk(repo, f"{base}..", f"--fail-above={between}")
    assert result.exit_code == 1
    assert "gate: the range as a whole has a risk of" in result.stderr
    assert review.exceeds(between)


def test_a_tripped_gate_names_the_commit_and_the_finding(repo):
    repo.commit("Start", {"a.py": GUARDED})
    commit = repo.commit("Shorten", {"a.py": UNGUARDED})
    said = risk(repo, "HEAD", "--fail-on=any", "--fail-above=0").stderr
    assert "gate: dropped-check at a.py:2" in said
    assert f'gate: commit {commit[:10]} "Shorten" has a risk' in said


def test_a_slip_does_not_pass_a_gate_inside_a_sweep(repo):
    repo.commit("Start", {"a.py": GUARDED})
    repo.commit("Sweep", {"a.py": UNGUARDED} | {f"m{n}.py": f"x = {n}\n" for n in range(BULK_FILES)})
    assert assess(repo, "HEAD", fail_on="any").tripped
    assert "The rules were not run" in assess(repo, "HEAD").warnings[0]


def test_a_gate_refuses_a_range_whose_side_branch_is_cut_off(repo, tmp_path):
    repo.commit("Start", {"calc.py": CALCULATOR})
    repo.git("branch", "side")
    base = repo.commit("Base", {"base.py": "x = 1\n"})
    repo.git("checkout", "side")
    for number in range(3):
        repo.commit(f"Side {number}", {"side.py": f"y = {number}\n"})
    repo.git("checkout", "-")
    repo.git("merge", "--no-edit", "side")
    repo.git("clone", "--depth=2", repo.path.as_uri(), str(tmp_path / "shallow"))
    with pytest.raises(AstonishError, match="--unshallow"):
        assess(tmp_path / "shallow", f"{base}..HEAD", fail_above=1)


def test_a_gate_on_findings_refuses_a_clone_that_lacks_the_rest_of_the_code(repo, tmp_path):
    repo.commit("Start", {"a.py": "x = 1\n", "lib/b.py": CALCULATOR})
    repo.git("config", "uploadpack.allowFilter", "true")
    sparse = tmp_path / "sparse"
    repo.git("clone", "--filter=blob:none", "--sparse", repo.path.as_uri(), str(sparse))
    (sparse / "a.py").write_text("x = 2\n")
    with pytest.raises(AstonishError, match="partial clone"):
        assess(sparse, fail_on="any")


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_says_what_was_passed_over_and_gives_it_no_risk(repo, name):
    base = repo.commit("Start", {"calc.py": CALCULATOR})
    repo.commit("Add a page", {"Page.razor": "@code { int count = 0; }\n"})
    repo.commit("Edit the page", {"Page.razor": "@code { int count = 1; }\n"})
    reason = assess(repo, "HEAD").unscored[0].reason
    result = risk(repo, f"{base}..", "--format", name, "--fail-above=0.5")
    assert "Page.razor" in result.stdout
    assert reason.split()[-1] in result.stdout
    assert "0%" not in result.stdout
    assert "did not judge 1 file" in result.stderr


@pytest.mark.parametrize("name", ["text", "json", "sarif", "github", "markdown"])
def test_code_that_does_not_parse_is_named(repo, name):
    repo.commit("Start", {"calc.py": CALCULATOR})
    repo.commit("Break", {"broken.py": "def f(:\n    return ]\n"})
    printed = risk(repo, "HEAD", "--format", name).stdout
    assert (
        json.loads(printed)["partly_parsed"] == ["broken.py"] if name == "json" else "only in part" in printed
    )


@pytest.mark.parametrize("command", [["check"], ["risk", "HEAD"]])
@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "x = 1\ny = 2\nz = ]\n"),
        ("a.vue", '<template><p/></template>\n\n<script lang="coffee">\nf = -> 1\n</script>\n'),
    ],
)
def test_a_gate_warns_of_a_file_that_was_parsed_only_in_part(repo, command, path, text):
    repo.commit("Start", {"calc.py": CALCULATOR})
    repo.commit("Add more", {path: text})
    arguments = [*command, "-C", str(repo.path), "--fail-on=any"]
    result = CliRunner().invoke(app, [*arguments, "--format=brief"])
    assert result.exit_code == 0
    assert f"The first faulty line is at {path}:3." in " ".join(result.stderr.split())
    assert f"rejects some code): {path}" in CliRunner().invoke(app, arguments).stdout


def test_one_review_is_written_in_every_format(repo, tmp_path):
    repo.commit("Start", {"a.py": GUARDED})
    repo.commit("Shorten", {"a.py": UNGUARDED})
    writes = [f"--write={name}={tmp_path}/out/{name}" for name in FORMATS]
    assert risk(repo, "HEAD", "--fail-on=any", *writes).exit_code == 1
    for name in FORMATS:
        printed = risk(repo, "HEAD", "--fail-on=any", "--format", name).stdout
        assert (tmp_path / "out" / name).read_text() == printed


@pytest.mark.parametrize("write", ["sarif", "html=a.html", "json=."])
def test_a_bad_file_to_write_is_refused(repo, write):
    with pytest.raises(AstonishError, match="write"):
        risk(repo, f"--write={write}")


PADDING = "".join(f"\n\ndef part_{n}(rows):\n    return rows[{n}]\n" for n in range(9))


@pytest.mark.parametrize(
    ("path", "start"), [("a.py", "# @generated\n"), ("a.py", f"# {'x' * 30_000}\n"), ("vendor/a.py", "")]
)
def test_code_that_a_change_makes_unreadable_does_not_pass_unless_it_is_excluded(repo, path, start):
    base = repo.commit("Start", {"a.py": GUARDED + PADDING})
    repo.commit("Shorten", {"a.py": None} | {path: start + UNGUARDED + PADDING})
    with pytest.raises(AstonishError, match=f"cannot judge {path}"):
        assess(repo, f"{base}..", fail_on="any")
    repo.commit("Say so", {".astonish.toml": f'exclude = ["{path}"]\n'})
    assert not assess(repo, f"{base}..", fail_on="any").tripped


def test_an_edit_is_judged_though_its_file_moves_in_among_the_tests(repo):
    repo.commit("Start", {"a.py": GUARDED + PADDING})
    repo.commit("Shorten", {"a.py": None, "tests/test_a.py": UNGUARDED + PADDING})
    assert assess(repo, "HEAD", fail_on="any").tripped


def test_a_branch_that_is_older_than_the_gate_meets_it(repo):
    repo.commit("Start", {"a.py": GUARDED})
    repo.git("branch", "old")
    target = repo.commit("Set a gate", {".astonish.toml": 'fail-on = ["any"]\n'})
    repo.git("checkout", "old")
    repo.commit("Shorten", {"a.py": UNGUARDED})
    assert assess(repo, f"{target}..").tripped


def test_only_a_staged_dismissal_lets_staged_work_through(repo):
    repo.commit("Start", {"a.py": GUARDED, "README.md": "One\n"})
    repo.write({"a.py": UNGUARDED})
    repo.git("add", "a.py")
    (finding,) = assess(repo, staged=True).findings
    repo.write({".astonish.toml": f'dismissed = ["{finding.line.fingerprint}"]\n'})
    assert assess(repo, staged=True, fail_on="any").tripped
    repo.git("add", ".astonish.toml")
    assert not assess(repo, staged=True, fail_on="any").tripped


def test_a_path_does_not_bring_back_the_old_commits(repo):
    repo.commit("Start", {"lib/a.py": GUARDED, "README.md": "One\n"})
    repo.commit("Shorten", {"lib/a.py": UNGUARDED})
    repo.write({"README.md": "Two\n"})
    assert not assess(repo, paths="lib", fail_on="any").tripped


def test_check_does_not_pass_having_read_nothing(repo):
    repo.commit("Start", {"a.py": GUARDED, ".astonish.toml": 'exclude = ["*"]\n'})
    with pytest.raises(AstonishError, match="none of the product's code"):
        check(repo, fail_on="any")
