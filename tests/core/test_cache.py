"""The cache is never corrupt or stale."""

import functools
import json
import os
import shutil
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from repos import CALCULATOR, astonish

from astonish import AstonishError, assess, mine
from astonish.core import build, cache
from astonish.core.files import replacing
from astonish.history.edits import analysis, tallies
from astonish.history.git import diffs

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")

# Sends itself a signal in the middle of a stage, with work saved in small pieces.
STOPPED_RUN = """
import os, sys
from astonish.__main__ import main
from astonish.cli import risk
from astonish.history.edits import analysis
from astonish.history.git import diffs
from astonish.history.szz import inducing
from contextlib import nullcontext
analysis._MOST_BATCH_WORK, diffs._COMMITS_PER_SAVE, inducing._FIXES_PER_SAVE = 300_000, 30, 2
stage, number, path = sys.argv[1:]
def stop(name, done, total):
    if name == stage and total > 25 and done > total / 2:
        os.kill(os.getpid(), int(number))
risk.showing_progress = lambda: nullcontext(stop)
sys.argv[1:] = ["risk", "-C", path, "--jobs", "1", "--model", "own"]
main()
"""


def cold(project, tmp_path, **options):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ASTONISH_CACHE", str(tmp_path / "cold"))
        return assess(project, **options)


@posix_only
@pytest.mark.parametrize(
    ("stage", "name"),
    [
        ("Reading commits", "SIGKILL"),
        ("Parsing changes", "SIGKILL"),
        ("Tracing fixes", "SIGKILL"),
        ("Parsing changes", "SIGINT"),
    ],
)
def test_resumes_after_a_kill(project, tmp_path, stage, name):
    command = [sys.executable, "-c", STOPPED_RUN, stage, str(signal.Signals[name].value), project.path]
    stopped = subprocess.run(command, capture_output=True, text=True)
    assert stopped.returncode in (-9, 130)
    assert "Traceback" not in stopped.stderr
    resumed, full = Counter(), Counter()

    def note_largest(totals):
        return lambda name, done, total: totals.__ior__(Counter({name: total}))

    review = assess(project, model="own", progress=note_largest(resumed))
    assert review == cold(project, tmp_path, model="own", progress=note_largest(full))
    assert 0 < resumed[stage] < full[stage] * 0.6


def test_two_runs_at_once(project):
    command = [sys.executable, "-m", "astonish", "risk", "--format", "json", "--model", "own"]
    runs = [subprocess.Popen(command, cwd=project, stdout=subprocess.PIPE) for _ in range(2)]
    first, second = (json.loads(run.communicate()[0]) for run in runs)
    assert first == second
    assert first["model"] == "own"


@posix_only
def test_full_disk(project, tmp_path):
    import resource

    expected = cold(project, tmp_path)
    done = astonish(
        "risk", cwd=project, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000,) * 2)
    )
    assert done.returncode == 2
    assert "ASTONISH_CACHE" in done.stderr
    assert assess(project) == expected


def test_unwritable_cache_names_the_remedy(repo, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("ASTONISH_CACHE", str(tmp_path / "file"))
    with pytest.raises(AstonishError, match="ASTONISH_CACHE"):
        assess(repo)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[: len(data) // 2],
        lambda data: b"junk" * 999,
        lambda data: data[:20_000] + bytes(9000) + data[29_000:],
    ],
)
def test_damaged_files_are_rebuilt(project, tmp_path, damage):
    assess(project, "HEAD~5")
    file = project.path / ".git/astonish/data/cache.sqlite"
    file.write_bytes(damage(file.read_bytes()))
    assert assess(project) == cold(project, tmp_path)


def test_rewritten_history(project, tmp_path):
    assess(project)
    project.git("reset", "--hard", "HEAD~30")
    project.commit("Go another way", {"app/other.py": "def other(item):\n    return load(item, 3)\n"})
    project.git("reflog", "expire", "--expire=now", "--all")
    project.git("remote", "remove", "origin")
    project.git("gc", "--prune=now")
    assert assess(project) == cold(project, tmp_path)


def work_done(project, *arguments, **options):
    stages = set()
    assess(project, *arguments, **options, progress=lambda stage, done, total: stages.add(stage))
    return stages & {"Reading commits", "Parsing changes", "Reading the project's code", "Tracing fixes"}


def test_changed_settings_keep_what_does_not_depend_on_them(project, tmp_path):
    assert len(work_done(project, "HEAD", model="own")) == 4
    project.write({".astonish.toml": 'fix-patterns = ["^no such message"]'})
    assert work_done(project, "HEAD", model="own") == {"Tracing fixes"}
    project.write({".astonish.toml": 'exclude = ["legacy/"]'})
    assert work_done(project, "HEAD") == set()
    project.write({".astonish.toml": 'exclude = ["app/helper*"]\ntest-paths = ["app/module1.py"]'})
    assert assess(project) == cold(project, tmp_path)
    project.write({".astonish.toml": None})
    assert work_done(project, "HEAD", model="own") == set()


@pytest.mark.parametrize(
    ("module", "redone"),
    [
        ("risk/models/reasons.py", []),
        ("history/szz/ranking.py", ["Tracing fixes"]),
        ("history/edits/alignment.py", ["Parsing changes", "Reading the project's code", "Tracing fixes"]),
    ],
)
def test_an_upgrade_redoes_only_the_stages_that_it_touches(project, tmp_path, monkeypatch, module, redone):
    work_done(project, "HEAD", model="own")
    upgraded = shutil.copytree(build._PACKAGE, tmp_path / "new", ignore=shutil.ignore_patterns("__pycache__"))
    (upgraded / module).write_text((upgraded / module).read_text() + "# new\n")
    monkeypatch.setattr(build, "_PACKAGE", upgraded)
    for name in ("code_digest", "_files_of"):
        monkeypatch.setattr(build, name, getattr(build, name).__wrapped__)
    monkeypatch.setattr(build, "_needed_by", functools.cache(build._needed_by.__wrapped__))
    monkeypatch.setattr(cache, "code_digest", build.code_digest)
    assert sorted(work_done(project, "HEAD", model="own")) == redone


@pytest.mark.parametrize("restored", [False, True])
def test_what_git_has_pruned_is_shed_and_never_warned_of(repo, tmp_path, restored):
    bugs = tmp_path / "bugs.csv"
    bugs.write_text("Issue key,Issue Type\nAB-1,Bug\n")
    repo.commit("Start", {"calc.py": CALCULATOR})
    kept = repo.edit("AB-1 mend", "calc.py", "a + b", "b + a")
    pruned = repo.commit("AB-1 oops", {"withdrawn.py": "def withdrawn():\n    return 1\n"})
    assess(repo, issues=bugs), mine(repo, issues=bugs)
    file = repo.path / ".git/astonish/data/cache.sqlite"
    assert pruned.encode() in file.read_bytes()
    repo.git("reset", "--hard", kept)
    if restored:  # as in CI, after a forced push
        repo = repo.clone(tmp_path / "fresh")
        file = shutil.copytree(file.parent.parent, repo.path / ".git/astonish") / "data/cache.sqlite"
    else:
        repo.git("reflog", "expire", "--expire=now", "--all")
        repo.git("prune", "--expire=now")
    assert assess(repo, issues=bugs).warnings == mine(repo, issues=bugs).warnings == []
    assert kept.encode() in file.read_bytes()
    assert not any(word in file.read_bytes() for word in (pruned.encode(), b"withdrawn"))


def test_a_killed_runs_scratch_files_go_and_a_live_ones_stay(repo):
    repo.commit("Start", {"calc.py": CALCULATOR})
    folder = repo.path / ".git/astonish"
    with cache.open_cache(folder, is_private=False) as live:
        (folder / "scratch-killed").mkdir()
        assess(repo)
        assert list(folder.glob("scratch*")) == [live.scratch]


def test_jobs_and_batch_sizes_change_nothing(project, tmp_path, monkeypatch):
    expected = cold(project, tmp_path, jobs=1, top=0)
    monkeypatch.setattr(analysis, "_MOST_BATCH_WORK", 500_000)
    monkeypatch.setattr(diffs, "_COMMITS_PER_SAVE", 7)
    monkeypatch.setattr(tallies, "_BATCH_BYTES", 3000)
    assert assess(project, jobs=2, top=0) == expected


def test_uncommitted_work_leaves_no_trace(project):
    assess(project)
    project.write({"secret.py": "def unpublished_name():\n    pass\n"})
    assert assess(project).commits[0].functions[0].name == "unpublished_name"
    folder = project.path / ".git/astonish"
    assert not any(b"secret.py" in file.read_bytes() for file in folder.rglob("*") if file.is_file())
    assert not list(folder.glob("scratch*"))


def test_one_changed_letter_is_noticed(project):
    expected = assess(project)
    file, name = project.path / ".git/astonish/data/cache.sqlite", expected.commits[0].lines[0].path.encode()
    assert name in file.read_bytes()
    file.write_bytes(file.read_bytes().replace(name, b"X" + name[1:]))
    assert assess(project) == expected


def test_a_read_only_repository_is_cached_elsewhere(project, tmp_path, monkeypatch):
    # Permissions do not bind root, which tests often run as.
    monkeypatch.setattr(os, "access", lambda path, mode: project.path not in Path(path).parents)
    assert assess(project) == cold(project, tmp_path)
    assert not (project.path / ".git/astonish").exists()


def test_a_killed_runs_unfinished_file_is_removed_and_a_live_ones_kept(tmp_path):
    with subprocess.Popen([sys.executable, "-c", ""]) as ended:
        pass
    dead, live = (tmp_path / f".out.{pid}.tmp" for pid in (ended.pid, os.getppid()))
    dead.touch()
    live.touch()
    with replacing(tmp_path / "out") as unfinished:
        unfinished.touch()
    assert set(tmp_path.iterdir()) == {tmp_path / "out", live}


def test_a_stage_computes_only_what_it_lacks_and_keeps_whole_batches_of_a_stopped_run(tmp_path):
    asked = []

    def shout(words):
        asked.append("".join(words))
        for word in words:
            if word == "!":
                raise KeyboardInterrupt
            yield word.upper().encode()

    with cache.open_cache(tmp_path, is_private=True) as opened:
        stage = opened.stage("words")
        with pytest.raises(KeyboardInterrupt):
            stage.read_or_compute({word: word for word in "abc!"}, shout, per_save=2)
        for _ in range(2):
            found = stage.read_or_compute({"c": "c", "x": None, "a": "a", "b": "b"}, shout, per_save=2)
            assert list(found.items()) == [("c", b"C"), ("x", b"X"), ("a", b"A"), ("b", b"B")]
    assert asked == ["abc!", "cx", "x"]
