"""Code that the Kotlin and Swift grammars cannot follow keeps its tokens, and most of it its tree."""

import pytest
from edits import edit_of

from astonish import parse


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("kotlin", "class A { fun f() {} }\n"),
        (
            "kotlin",
            "class A {\n  class B\n  private constructor(val b: Int = g(1)) {\n    fun f() {}\n  }\n}\n",
        ),
        ("kotlin", "actual class A\ninternal actual constructor(a: Int) : B {\n  fun f() {}\n}\n"),
        ("kotlin", 'fun f() = $$"a $b"\n'),
        ("kotlin", "fun f() = 1\nval a = 1\n@Half("),  # the grammar's scanner would never return
        ("kotlin", "fun g() = when (a) {\n  is String if on -> 1\n  else if (b) -> 2\n}\nfun f() {}\n"),
        ("kotlin", "context(log: Logger) fun g() {}\ncontext(_: A<B>)\nprivate fun f() {}\n"),
        ("kotlin", "fun g() {\n  open.close()\n  final = 1\n  a.let { inline(it) }\n}\nopen fun f() {}\n"),
        ("swift", "func f() { done(.success(())) }\n"),
        ("swift", '#error("No")\nfunc f() {}\n'),
    ],
)
def test_what_a_grammar_cannot_follow_is_kept_from_it(language, text):
    parsed = parse(text, language)
    assert not parsed.has_error
    assert parsed.functions[-1].name.endswith("f()")
    assert "".join("".join(token.text for token in parsed.tokens()).split()) == "".join(text.split())


def test_a_change_below_a_parse_error_is_seen():
    text = "fun f() {\n  g(a,, b\n    c\n  d\n}\n\nfun h() {\n  return limit + 1\n}\n"
    assert parse(text, "kotlin").has_error
    assert edit_of("kotlin", text, text.replace("+ 1", "+ 2")).written["row"].tolist() == [7]


def test_a_guard_in_a_comment_stays_a_comment():
    assert not parse("/* when (a) {\n  is String if on -> 1\n} */\n", "kotlin").tokens()
