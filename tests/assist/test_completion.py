import pytest
from samples import module, write_project

from astonish import AstonishError, Completer, complete, train


@pytest.fixture
def folder(tmp_path):
    return write_project(tmp_path / "project")


def at_end(folder, text, model=None, **options):
    (folder / "new.py").write_bytes(text.encode())
    rows = text.removeprefix("\ufeff").split("\n")
    return complete(folder / "new.py", len(rows), len(rows[-1]) + 1, model, **options)


@pytest.mark.parametrize("name", ["ngram", "cache", "mix", "tree"])
def test_completes_code_that_does_not_parse(folder, name):
    model = train(folder) if name == "ngram" else name
    suggestions = at_end(folder, "\ufeffdef f(rows):  # é中\r\n    for index in ", model, top=3)
    assert suggestions[0].text == "range"
    assert (
        1 >= sum(s.probability for s in suggestions) > suggestions[0].probability > suggestions[1].probability
    )


def test_partial_and_finished_words(folder):
    assert [s.text for s in at_end(folder, "zebra_count = 1\nx = ['é', zeb")] == ["zebra_count"]
    assert at_end(folder, "for index in range")[0].text == "("
    assert at_end(folder, "qqq") == []
    assert at_end(folder, "")[0].text == "def"


def test_the_rest_of_the_line_is_not_peeked_at(folder):
    (folder / "new.py").write_text("for index in secret(1):\n    below()\n")
    texts = [s.text for s in complete(folder / "new.py", 1, 14, top=0)]
    assert (texts[0], "below" in texts, "secret" in texts) == ("range", True, False)


def test_a_file_alone(tmp_path):
    assert at_end(tmp_path, "a.open()\n" * 3 + "a.")[0].text == "open"


def test_a_kept_completer_answers_as_a_fresh_one(folder):
    model, text = train(folder, "mix"), module(40)
    kept = Completer(model, "new.py", "python")
    for end in (400, 410, 90, 600, 0):
        assert kept.suggest(text[:end]) == Completer(model, "new.py", "python").suggest(text[:end])


@pytest.mark.parametrize(
    ("line", "column", "cause"), [(0, 1, "lines 1 to"), (999, 1, "lines 1 to"), (1, 99, "columns 1 to")]
)
def test_position_out_of_range(folder, line, column, cause):
    with pytest.raises(AstonishError, match=cause):
        complete(folder / "m0.py", line, column)


def test_a_data_set_is_not_completed(tmp_path):
    (tmp_path / "a.jsonl").write_text("{}")
    with pytest.raises(AstonishError, match="is a table"):
        complete(tmp_path / "a.jsonl", 1, 1)
