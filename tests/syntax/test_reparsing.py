import pytest

from astonish.syntax.document import Document, Hunk
from astonish.syntax.source import Source

ROWS = [b"int broken(void) { return 1 @ 2; }\n", *(b"int f%d(void) { return 1; }\n" % n for n in range(40))]


@pytest.mark.parametrize(("row", "is_afresh"), [(0, True), (3, True), (35, False)])
def test_only_an_edit_near_an_error_takes_a_fresh_tree(row, is_afresh):
    old = Document.of(Source.of(b"".join(ROWS)), "c")
    source = Source.of(b"".join([*ROWS[:row], ROWS[row].replace(b"1", b"x + 1"), *ROWS[row + 1 :]]))
    fresh = Document.of(source, "c")
    new, _ = old.edited(source, [Hunk(row, row + 1, row, row + 1)], known=fresh)
    assert new.has_error
    assert (new.syntax is fresh.syntax) == is_afresh
    assert str(new.syntax.root_node) == str(fresh.syntax.root_node)
