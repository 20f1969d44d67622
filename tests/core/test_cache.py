"""The cache is never corrupt or stale."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from repos import astonish

from astonish import AstonishError, assess
from astonish.core.files import replacing
from astonish.history import analysis, mining
from astonish.risk import facts, naturalness

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")

# Sends itself a signal in the middle of a stage, with work saved in small pieces.
STOPPED_RUN = """
import os, sys
from astonish.cli import main, risk
from astonish.history import analysis, mining
from astonish.risk import facts
from contextlib import nullcontext
analysis._BATCH_WORK, mining._COMMITS_PER_SAVE, facts._SAVE_EVERY = 300_000, 30, 10
stage, number, path = sys.argv[1:]
def stop(name, done, total):
    if name == stage and done > total / 2:
        os.kill(os.getpid(), int(number))
risk.showing_progress = lambda: nullcontext(stop)
sys.argv[1:] = ["risk", "-C", path, "--jobs", "1"]
main.main()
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
        ("Measuring surprise", "SIGKILL"),
        ("Parsing changes", "SIGINT"),
    ],
)
def test_resumes_after_a_kill(project, tmp_path, stage, name):
    command = [sys.executable, "-c", STOPPED_RUN, stage, str(signal.Signals[name].value), project.path]
    stopped = subprocess.run(command, capture_output=True, text=True)
    assert stopped.returncode in (-9, 130)
    assert "Traceback" not in stopped.stderr
    resumed, full = {}, {}
    review = assess(project, progress=lambda name, done, total: resumed.setdefault(name, total))
    assert review == cold(project, tmp_path, progress=lambda name, done, total: full.setdefault(name, total))
    assert 0 < resumed[stage] < full[stage] * 0.6


def test_two_runs_at_once(project):
    command = [sys.executable, "-m", "astonish", "risk", "--format", "json"]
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


@pytest.mark.parametrize("name", ["cache.sqlite", "counts.npz"])
@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: b"junk" * 999])
def test_damaged_files_are_rebuilt(project, tmp_path, monkeypatch, name, damage):
    monkeypatch.setattr(naturalness, "_EDITS_WORTH_SAVING", 1)
    assess(project, "HEAD~5")
    file = project.path / ".git/astonish/data" / name
    file.write_bytes(damage(file.read_bytes()))
    assert assess(project) == cold(project, tmp_path)


def test_rewritten_history(project, tmp_path, monkeypatch):
    monkeypatch.setattr(naturalness, "_EDITS_WORTH_SAVING", 1)
    assess(project)
    project.git("reset", "--hard", "HEAD~30")
    project.commit("Go another way", {"app/other.py": "def other(item):\n    return load(item, 3)\n"})
    project.git("reflog", "expire", "--expire=now", "--all")
    project.git("remote", "remove", "origin")
    project.git("gc", "--prune=now")
    assert assess(project) == cold(project, tmp_path)


def test_jobs_and_batch_sizes_change_nothing(project, tmp_path, monkeypatch):
    expected = cold(project, tmp_path, jobs=1, top=0)
    monkeypatch.setattr(analysis, "_BATCH_WORK", 500_000)
    monkeypatch.setattr(mining, "_COMMITS_PER_SAVE", 7)
    monkeypatch.setattr(facts, "_SAVE_EVERY", 3)
    assert assess(project, jobs=2, top=0) == expected


def test_uncommitted_work_leaves_no_trace(project):
    assess(project)
    project.write({"secret.py": "def unpublished_name():\n    pass\n"})
    assert assess(project).commits[0].functions[0].name == "unpublished_name"
    cache = project.path / ".git/astonish"
    assert not any(b"secret.py" in file.read_bytes() for file in cache.rglob("*") if file.is_file())
    assert not (cache / "scratch").exists()


def test_one_changed_letter_is_noticed(project):
    expected = assess(project)
    file, subject = project.path / ".git/astonish/data/cache.sqlite", expected.commits[0].subject.encode()
    assert subject in file.read_bytes()
    file.write_bytes(file.read_bytes().replace(subject, b"X" + subject[1:]))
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
