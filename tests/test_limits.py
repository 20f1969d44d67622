"""Past each stated limit, the command refuses within a small memory cap."""

import gzip
import json
import sys

import pytest
from repos import astonish

from astonish.core import limits

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on data")
CAP = 700 << 20


def capped(*arguments, cwd):
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))

    return astonish(*arguments, cwd=cwd, preexec_fn=cap, env={"OPENBLAS_NUM_THREADS": "1"})


@pytest.mark.parametrize(
    ("name", "size", "command"),
    [
        ("a.txt", limits.MAX_TEXT_BYTES, "stats a.txt"),
        ("a.arpa", limits.MAX_TEXT_BYTES, "score a.py --model a.arpa"),
        ("a.jsonl", limits.MAX_ROW_BYTES, "stats a.jsonl"),
        ("a.csv", limits.MAX_LABEL_FILE_BYTES, "evaluate --labels a.csv"),
        ("a.csv", limits.MAX_LABEL_FILE_BYTES, "mine --issues a.csv"),
        ("a.json", limits.MAX_MUTATION_REPORT_BYTES, "mutants train a.json --output m"),
        (".astonish.toml", limits.MAX_SETTINGS_BYTES, "risk"),
    ],
)
def test_a_file_that_is_too_large(repo, name, size, command):
    repo.commit("Start", {"a.py": "x = 1\n"})
    with (repo.path / name).open("wb") as file:
        file.truncate(size + 1)
    done = capped(*command.split(), cwd=repo)
    assert done.returncode == 2
    assert f"than {size >> 20:,} MiB" in done.stderr


def test_a_small_file_that_unpacks_past_the_limit(tmp_path):
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(b"a b\n" * (1 << 22)) * 65)
    assert "larger than 1,024 MiB" in capped("stats", "a.txt.gz", cwd=tmp_path).stderr


def test_large_and_deep_source_is_left_out_and_the_rest_scored(repo):
    deep = "(\n" * (limits.MAX_NESTING + 1)
    repo.commit("Start", {"large.py": "x = 1\n" * 400_000, "deep.py": f"x = {deep}", "a.py": "x = 1\n"})
    (commit,) = json.loads(capped("risk", "--format", "json", cwd=repo).stdout)["commits"]
    assert [line["path"] for line in commit["lines"]] == ["a.py"]
    assert "larger than 2 MiB" in str(commit)
    assert "nested over 50,000" in str(commit)


def test_a_commit_with_too_many_files(repo):
    repo.commit("Start", {"a.py": "x = 1\n"})
    blob = repo.git("rev-parse", "HEAD:a.py")
    listing = "".join(f"100644 blob {blob}\tf{n}.py\n" for n in range(limits.MAX_CHANGED_FILES + 9))
    huge = repo.git("commit-tree", "-p", "HEAD", "-m", "Import", repo.git("mktree", stdin=listing.encode()))
    done = capped("risk", huge, cwd=repo)
    assert done.returncode == 2
    assert "20,000" in done.stderr
