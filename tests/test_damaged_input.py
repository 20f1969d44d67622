"""Whatever happens to a file, reading it gives a result or a clear error."""

import io
import json
import random
from contextlib import suppress

import numpy as np
import pytest
from samples import code, module, text

from astonish import AstonishError, load_corpus, load_model, save_model, train
from astonish.history.edits.hunks import line_diffs
from astonish.history.fixes.trackers import read_bugs
from astonish.history.git.diffs import TreeDiffs
from astonish.history.git.repository import Repository
from astonish.history.opening import open_clone
from astonish.risk.evaluation.label_files import read_line_labels

FILLERS = [
    b"",
    b"\n",
    b"\t",
    b",",
    b'"',
    b"-",
    b"0",
    b"9" * 30,
    b"\xff",
    b"\0",
    b"null",
    b"[]",
    b"{}",
    b"nan",
]
JIRA = {"key": "A-1", "fields": {"issuetype": {"name": "Bug"}, "created": "2020-01-31T10:00:00+0100"}}
GITHUB = {
    "number": 1,
    "labels": [{"name": "bug"}],
    "createdAt": "2020-01-31T10:00:00Z",
    "url": "a/b/issues/1",
}
ITEM = "<item><key>A-1</key><type>Bug</type><created>Fri, 31 Jan 2020 10:00:00 +0100</created></item>"
SAMPLES = {
    "jira.csv": (
        read_bugs,
        "Issue key,Issue Type,Created\nA-1,Bug,31/01/20 10:00\nA-2,Task,31/Jan/20 9:00 AM\n",
    ),
    "jira.json": (read_bugs, json.dumps({"issues": [JIRA]})),
    "jira.xml": (read_bugs, f'<?xml version="1.0" encoding="utf-8"?><rss>{ITEM}</rss>'),
    "github.json": (read_bugs, json.dumps([GITHUB])),
    "lines.csv": (read_line_labels, f"commit,path,line\n{'a' * 40},a.py,3\n"),
    "rows.jsonl": (load_corpus, json.dumps({"code": "def f(): pass", "language": "python", "repo": "r"})),
}


def damaged(file, times):
    """Rewrites the file each time, with a few pieces replaced."""
    chance, whole = random.Random(0), file.read_bytes()
    for _ in range(times):
        content = bytearray(whole)
        for _ in range(chance.randint(1, 3)):
            at, start = chance.randint(0, len(content)), chance.randrange(len(whole))
            size = chance.choice([0, 1, 1, 2, 5, 20])
            content[at : at + size] = chance.choice(
                [*FILLERS, whole[start : start + 9], chance.randbytes(size)]
            )
        file.write_bytes(content)
        yield file


@pytest.mark.parametrize("name", SAMPLES)
def test_tables_and_exports(tmp_path, name):
    read, content = SAMPLES[name]
    (tmp_path / name).write_text(content)
    assert read(tmp_path / name)
    passed = 0
    for file in damaged(tmp_path / name, 400):
        with suppress(AstonishError):
            read(file)
            passed += 1
    assert 0 < passed < 400


def test_arpa(tmp_path):
    corpus, passed = text("a b c\nb c a b\nc\n"), 0
    save_model(train(corpus, order=3), tmp_path / "m.arpa")
    for file in damaged(tmp_path / "m.arpa", 1500):
        with suppress(AstonishError):
            assert not np.isnan(load_model(file).bits(corpus).total).any()
            passed += 1
    assert 0 < passed < 1500


@pytest.mark.parametrize("name", ["ngram", "mix"])
def test_a_model_file_is_refused_or_gives_the_same_bits(tmp_path, name):
    corpus = code(module(0, 1))
    model = train(corpus, name)
    save_model(model, tmp_path / "m")
    for file in damaged(tmp_path / "m", 300):
        with suppress(AstonishError):
            assert load_model(file).bits(corpus).total == pytest.approx(model.bits(corpus).total)


def test_content_and_names_that_look_like_a_diff(repo):
    pieces = [
        b"\n",
        b"\n",
        b"\r",
        b"\0",
        b"\xff",
        b"@@ -1,2 +3 @@ ",
        b"diff --git a/0 b/0",
        b"\\ No newline",
        b"+",
    ]
    chance = random.Random(0)
    names = [f"{chance.choice([':100644 ', 'R100', '@@ -1 +1 '])}{n}" for n in range(150)]
    old, new = (
        {name: b"".join(chance.choices(pieces, k=chance.randrange(25))) for name in names} for _ in "ab"
    )
    parent, commit = repo.commit("Old", old), repo.commit("New", new)
    with open_clone(Repository.find(repo)) as clone:
        (diffs,) = TreeDiffs(clone.objects, clone.cache, clone.gaps, clone.progress).between(
            [(parent, commit)]
        )
        all_hunks = line_diffs(clone.objects, [(a.blob, b.blob) for a, b in diffs])
    assert {diff.new.path for diff in diffs} == {name for name in names if old[name] != new[name]}
    for diff, hunks in zip(diffs, all_hunks, strict=True):
        before, after = (io.BytesIO(side[diff.new.path]).readlines() for side in (old, new))
        for hunk in reversed(hunks):
            before[hunk.old_start : hunk.old_end] = after[hunk.new_start : hunk.new_end]
        assert before == after
