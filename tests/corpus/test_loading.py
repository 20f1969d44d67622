import gzip
import json

import pyarrow
import pyarrow.parquet
import pytest
from samples import module, write_project

from astonish import AstonishError, load_corpus
from astonish.corpus import caching, reading
from astonish.corpus.trees import is_leaf

SNIPPETS = {
    "go": "func (b *B) Size() int {\n\treturn 1\n}",
    "java": "@Override\n    public Box(int a) {\n        super(a);\n    }",
    "javascript": "function (a) {\n  return a;\n}",
    "php": "public static function size($a)\n    {\n        return $a;\n    }",
    "python": "    def size(self):\n        return 1",
    "ruby": "def size\n      1\n    end",
}


def words(corpus):
    return [corpus.vocabulary[token].decode() for token in corpus.tokens]


@pytest.mark.parametrize("name", ["rows.jsonl", "rows.jsonl.gz", "rows.parquet"])
def test_code_search_net_snippets_parse_and_keep_only_their_own_tokens(tmp_path, name):
    file = tmp_path / name
    if name.endswith("parquet"):
        rows = [{"repository_name": "a/b", "language": k, "func_code_string": v} for k, v in SNIPPETS.items()]
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), file)
    else:
        rows = [
            json.dumps({"repo": "a/b", "path": "x", "language": k.title(), "code": v})
            for k, v in SNIPPETS.items()
        ]
        content = ("\ufeff" + "\r\n\r\n".join(rows)).encode()
        file.write_bytes(gzip.compress(content) if name.endswith("gz") else content)
    corpora = load_corpus(tmp_path).corpora
    assert corpora.keys() == SNIPPETS.keys()
    for language, corpus in corpora.items():
        (entry,) = corpus.entries
        assert "".join(words(corpus)[:-1]) == "".join(SNIPPETS[language].split())
        assert (entry.has_error, entry.project, len(entry.functions)) == (False, "a/b", 1)
        assert is_leaf(corpus).sum() == len(corpus.tokens) - 1
    assert list(load_corpus(file, "php").corpora) == ["php"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl", b'{"code": "a", "language": "go"}\n{"code": ', r"a.jsonl, row 2: not one JSON object"),
        ("a.jsonl", b"\n[1]", "a.jsonl, row 2: expected an object"),
        ("a.jsonl", b'{"body": "a"}', "no column named 'code'. Its columns are body"),
        ("a.jsonl", b'{"code": "a"}', "no column that names the language; give --language"),
        ("a.jsonl", b"[" * 100_000, "row 1: not one JSON"),
        ("a.jsonl.gz", gzip.compress(b"\n" * 999, mtime=0)[:-9], "cannot read .*a.jsonl.gz"),
        ("a.parquet", b"junk", "cannot read .*a.parquet"),
        ("a.txt", bytes(range(32)), "a.txt is binary"),
        ("a.txt", b" \n", "1 empty"),
        ("a.py", b"# nothing\n", "1 empty"),
        ("a.xyz", b"a", "give --language"),
    ],
)
def test_bad_input_names_the_file_and_row(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(AstonishError, match=cause):
        load_corpus(tmp_path / name)


@pytest.mark.parametrize(
    "content",
    [
        "a b\r\n\r\nc".encode("utf-16"),
        b"a b\n\nc\n",
        b"a b\r\rc",
        b"\xef\xbb\xbfa\t b \r\n\r\nc",
        b"<s> a b </s>\n\n<s> c </s> ",
    ],
)
def test_text_is_a_sentence_a_line(tmp_path, content):
    (tmp_path / "tokens").write_bytes(content)
    corpus = load_corpus(tmp_path / "tokens", "text").corpora["text"]
    assert words(corpus) == ["a", "b", "</s>", "</s>", "c", "</s>"]
    assert corpus.line.tolist() == [1, 1, 1, 2, 3, 3]


def test_folders_are_deduplicated_and_skips_are_counted(repo):
    write_project(repo.path, 2)
    repo.write(
        {
            "copy.py": "# a copy\n" + module(0).replace("\n", "\r\n"),
            "vendor/v.py": "v = 1",
            "a.kt": "val a = 1",
        }
    )
    repo.write(
        {".gitignore": "built.py", "built.py": "b = 1", "notes.txt": "not code", "gen.py": "# @generated\na"}
    )
    loaded = load_corpus(repo.path)
    assert {name: len(corpus) for name, corpus in loaded.corpora.items()} == {"python": 2, "kotlin": 1}
    assert loaded.skipped == {"duplicate": 1, "generated": 1, "vendored": 1}
    assert words(load_corpus(repo.path, "text").corpora["text"]) == ["not", "code", "</s>"]
    assert list(load_corpus(repo.path / "gen.py", "ruby").corpora) == ["ruby"]


def test_cache_and_workers_change_nothing_and_edits_are_seen(tmp_path, monkeypatch):
    def read(**options):
        corpus = load_corpus(tmp_path / "p", **options).corpora["python"]
        return corpus.entries, {name: array.tolist() for name, array in corpus.to_arrays().items()}

    write_project(tmp_path / "p")
    expected = read(jobs=1)
    monkeypatch.setenv("ASTONISH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(caching, "_WORTH_CACHING_BYTES", 0)
    monkeypatch.setattr(reading, "_BATCH_BYTES", 4000)
    stages = []
    assert read(jobs=2) == read(progress=lambda *step: stages.append(step)) == expected
    assert stages == []
    (stored,) = (tmp_path / "cache/corpora").iterdir()
    stored.write_bytes(stored.read_bytes()[:-50])
    assert read(jobs=1) == expected
    (tmp_path / "p/m0.py").write_text(module(0).replace("index", "INDEX"))
    (tmp_path / "p/m3.py").write_text("# nothing")
    (tmp_path / "p/m5.py").rename(tmp_path / "p/a.py")
    updated = read(jobs=1, progress=lambda *step: stages.append(step))
    assert stages[0] == ("Parsing files", 0, 3)
    assert load_corpus(tmp_path / "p").skipped == {"empty": 1}
    stored.unlink()
    assert read(jobs=1) == updated != expected
