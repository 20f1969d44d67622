import csv
import gzip
import io
import json

import numpy as np
import pandas
import polars
import pyarrow
import pytest
from samples import function

from astonish import AstonishError, load_corpus, stats
from astonish.corpus.arrays import Corpus, Entry
from astonish.corpus.snippets import encode_snippet, encode_snippets

CODES = [function(1), '    def f(a):\n        return "é;" + a\t# x', "@cached\ndef g(): return 1, 2"]


def words(source, **options):
    corpus = load_corpus(source, "python", **options).corpora["python"]
    return [corpus.vocabulary[token].decode() for token in corpus.tokens]


def separated(separator=",", header=("id", "code"), ending="\r\n", **options):
    stream = io.StringIO()
    rows = [header, *([number, code][-len(header) :] for number, code in enumerate(CODES))]
    csv.writer(stream, delimiter=separator, lineterminator=ending, **options).writerows(rows)
    return stream.getvalue()


SAVED = {
    "plain.csv": separated().encode(),
    "semicolons.CSV": ("\ufeffsep=;\r\n" + separated(";", (" ID ", "Code"))).encode(),
    "titled.csv": ("Our functions,\n,\n" + separated(ending="\n") + ",\n\n").encode(),
    "quoted.csv": separated(quoting=csv.QUOTE_ALL).encode("cp1252"),
    "windows.csv": separated(ending="\n").replace("\n", "\r\n").encode(),
    "unicode.tsv": separated("\t").encode("utf-16"),
    "alone.csv": separated(";", ["code"]).encode(),
    "packed.csv.gz": gzip.compress(separated().encode()),
    "pasted.csv": separated().replace(" ", "\xa0").encode(),
    "rows.ndjson": "\n".join(json.dumps({"Code": code}) for code in CODES).encode(),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_as_people_save_it_gives_the_clean_result(tmp_path, name):
    (tmp_path / name).write_bytes(SAVED[name])
    assert words(tmp_path / name) == words(CODES)


@pytest.mark.parametrize(
    "source",
    [
        pandas.DataFrame({"body": CODES, 7: [1, "two", None]}, index=["a", "b", "c"]),
        polars.DataFrame({"body": CODES}),
        polars.DataFrame({"body": CODES}).lazy(),
        pyarrow.table({"Body": pyarrow.array(CODES).dictionary_encode()}),
        {"body": CODES},
        [{"body": code} for code in CODES],
    ],
)
def test_tables_in_memory(source):
    assert words(source, column="body") == words(CODES)


def test_series_strings_and_corpora(tmp_path):
    expected = words(CODES)
    for source in (
        pandas.Series(CODES),
        polars.Series(CODES),
        pyarrow.array(CODES),
        iter(CODES),
        np.array(CODES),
    ):
        assert words(source) == expected
    loaded = load_corpus(CODES, "python")
    assert words(loaded) == words(loaded.corpora["python"]) == expected
    assert words("x = a.b") == ["x", "=", "a", ".", "b", "</s>"]
    assert words(["x" * 5000 + " = 1", None, "y"])[-2:] == ["y", "</s>"]
    for mistyped in ("srcc", "my project", "my code/a.py", "a.py"):
        with pytest.raises(AstonishError, match="does not exist"):
            words(mistyped)
    with pytest.raises(AstonishError, match="not both"):
        words([tmp_path, CODES[0]])


def test_languages_as_people_name_them():
    table = {"code": ["int a;", "let a", "var a = 1", "a = 1"], "Lang": ["C++", "JS", "\uff27olang.", None]}
    loaded = load_corpus(table | {"path": [None, None, None, "a/b.rb"]})
    assert loaded.corpora.keys() == {"cpp", "javascript", "go", "ruby"}
    assert stats({"code": CODES, "language": ["en"] * 3}, language="Python3").results[0].files == 3


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "id,code\n1,a\n2,f(a, b)\n", r"a.csv, row 2 \(line 3\): it has 3 cells"),
        ("a.csv", "id,code\n1,def f():\n  pass\n", r"row 2 \(line 3\): it has 1 cell"),
        ("a.csv", 'id,code\n1,"a\nb"\n2,"open\n3,c\n', r"row 2 \(line 4\): unexpected end"),
        ("a.csv", "id;body\n1;a\n", "no column named 'code'. Its columns are id, body; name the one"),
        ("a.csv", "code,Code\na,b\n", "two columns named code"),
        ("a.csv", "id,code\n", "no python to read"),
        ("a.xlsx", "PK", "save it as CSV"),
    ],
)
def test_a_malformed_table_is_refused_with_its_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(AstonishError, match=cause):
        load_corpus(tmp_path / name, "python")


def test_a_column_needs_a_table(tmp_path):
    (tmp_path / "a.py").write_text("a = 1")
    with pytest.raises(AstonishError, match="only a table has a column 'body'"):
        load_corpus(tmp_path, column="body")


BATCHES = {
    "python": [
        *CODES,
        "# nothing",
        "def f(:\n  (",
        "else:\n  a",
        "f = lambda: 1; g = lambda: 2",
        '"""',
        "a\r\nb",
    ],
    "java": ["int f() { return 1; }", "package a; class B { B() {} }", "} {", "/* open", "f(x -> 1);"],
    "javascript": ["f()", "(a)", "async size() { return 1 }", "function (a) {}", "`a", "a: 1, b() {}"],
    "php": ["<?php echo 1;", "public function f() {}", "echo $a;"],
    "c": ["MY_API int f(void) { return 1; }", "int g(void) { return 2; }", "#if A\nint a;\n#endif"],
    "ruby": ["def f\n  <<~A\n  b", "def g = 1", "__END__\na"],
}


@pytest.mark.parametrize("language", BATCHES)
def test_a_batch_of_snippets_equals_each_alone(language):
    def plain(corpus):
        columns = ("category", "line", "gap", "label", "field", "up", "first_token")
        text = [corpus.vocabulary[token] for token in corpus.tokens]
        return corpus.entries, text, [getattr(corpus, name).tolist() for name in columns]

    snippets = BATCHES[language]
    entries = [Entry("t", "t", "t", "", 0, lines=1, row=row + 1) for row in range(len(snippets))]
    batch = Corpus.join(encode_snippets(snippets, language, entries))
    alone = [
        encode_snippet(snippet, language, entry) for snippet, entry in zip(snippets, entries, strict=True)
    ]
    documents = sorted(map(batch.document, range(len(batch))), key=lambda one: one.entries[0].row)
    assert [*map(plain, documents)] == [plain(one) for one in alone if len(one.tokens) > 1]
