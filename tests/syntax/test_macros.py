"""Functions in C and C++ survive the preprocessor, and what is hidden from the grammar is still code."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from astonish import assess, parse
from astonish.syntax.document import Document, Hunk
from astonish.syntax.source import Source

SPLIT = "int f(int a) {\n#ifdef A\n if (a > 1) {\n#else\n if (a > 2) {\n#endif\n  g();\n }\n return 0;\n}\n"
BRANCHES = "int f(void) {\n IF_BIT(p, r) {\n  a();\n } else {\n  IF_BIT(q, r) { b(); } else { c(); }\n }\n}\n"
EITHER = [
    SPLIT,
    BRANCHES,
    "API_EXPORT int f(void) { return 0; }",
    "API_EXPORT BOOL WINAPI f(void) { return 0; }",
    "PUBLIC(const char *) f(void) { return 0; }",
    "static __printf(1, 2) struct box * __must_check f(void) { return 0; }",
    "static noinline void f(void) __acquires(lock) NO_THROW { }",
    "int f(int a UNUSED, _In_reads_(a) char __user *b, size_t c ATTR((unused))) { return 0; }",
    "BEGIN_DECLS\nDEFINE_TYPE(Box, box, TYPE_OBJECT)\n\nstatic void f(void) { }\nEND_DECLS",
    "void die(const char *text, ...) NORETURN PRINTF(1, 2);\nint f(void) { return 0; }",
    "void f(void) { list_for_each(at, &all) { g(at); } each(at) if (at) { g(at); } FOREVER { g(0); } }",
    "void f(void) { IF_BIT(p) a(); else b(); for_each(struct box *, at, all)\n g(at); }",
    "#ifdef A\nint f(int a) {\n#elif B\nint f(long a) {\n#else\nint f(void) {\n#endif\n return 0;\n}",
    "int f(int a\n#ifdef A\n , int b) {\n#else\n ) {\n#endif\n return 0;\n}",
    "int f(void)\n#ifdef A\n{ return 1; }\n#else\n{ return 2; }\n#endif",
    "void f(void) {\n#if A\n if (a) { } else\n#endif\n if (c) { }\n#if B\n else if (e) { }\n#endif\n}",
    "void f(void) {\n#if A\n if (a) {\n#endif\n b();\n#if A\n }\n#endif\n}",
    "void f(void) {\n if (a) {\n#if A\n } else if (b) {\n#else\n } else {\n#endif\n }\n}",
    "void f(void) {\n#if A\n#if B\n while (a) {\n#else\n while (b) {\n#endif\n#else\n {\n#endif\n }\n}",
    "void f(void) {\n#if 0\n it's { not code\n#endif\n}",
    '#ifdef __cplusplus\nextern "C" {\n#endif\nint f(void) { return 0; }\n#ifdef __cplusplus\n}\n#endif',
    "#define SWAP(a) do { /* why */ \\\n if (a) { g(); } \\\n } while (0)\nint f(void) { return 0; }",
    'int all[] = {\n#include "all.def"\n#if A\n 1,\n#endif\n};\nint f(void) { return 0; }',
]
LATER = "\n\nint later(void) {\n return 1;\n}\n"


@pytest.mark.parametrize("language", ["c", "cpp"])
@pytest.mark.parametrize("text", EITHER)
def test_no_function_is_lost_or_invented(text, language):
    parsed = parse(text + LATER, language)
    assert [function.name.partition("(")[0] for function in parsed.functions] == ["f", "later"]
    assert not parsed.has_error
    spelled = "".join(token.text for token in parsed.tokens()).replace(" ", "")
    assert spelled == "".join((text + LATER).replace("/* why */", "").replace("\\\n", "").split())


@pytest.mark.parametrize(
    ("language", "text", "names"),
    [
        ("cpp", "class MY_API Box { public: int size() const { return n; } };", ["Box.size()"]),
        ("cpp", 'struct API DEPRECATED("x") Box final : Base<int> { Box() {} };', ["Box.Box()"]),
        ("cpp", "template <class T> class API URL<T *> { void f() OVERRIDE {} };", ["URL<T *>.f()"]),
        ("cpp", "namespace lib VISIBLE(default) { void f() {} }", ["lib.f()"]),
        ("cpp", "BEGIN_NAMESPACE namespace lib { void f() {} } END_NAMESPACE", ["lib.f()"]),
        (
            "cpp",
            "class A {\n Q_OBJECT\n Q_PROPERTY(int a READ a)\n"
            "public slots:\n void f() {}\nsignals:\n void g();\n};",
            ["A.f()"],
        ),
        (
            "cpp",
            "INLINE A::A(int a) NOEXCEPT : b{a}, c(a), d(a) {} INLINE A::~A() {} API A::operator bool() {}",
            ["A.A(int)", "A.~A()", "A.operator bool()"],
        ),
        ("cpp", "void f() { struct Local { Local(int a) {} }; }", ["f()", "f().Local.Local(int)"]),
        ("cpp", 'TEST_CASE("adds") { SECTION("one") { g(); } }', ["TEST_CASE()"]),
        ("cpp", 'auto s = R"x(\n#if A {)")x"; API int f() { return 1\'000; }', ["f()"]),
        ("cpp", "struct A { void f() override {}; int g(B b = {}) const { FAIL(1) } };", ["A.f()", "A.g(B)"]),
        ("cpp", "struct A { OPTION(double, rate) = 0.1; A() NOEXCEPT : b(0) {} };", ["A.A()"]),
        ("cpp", "OPEN_NS BEGIN_EXPORT template <class T> struct A { void f() {} };", ["A.f()"]),
        ("cpp", "template <class T> auto f(T a) -> decltype(a.b(), void()) {}", ["f(T)"]),
        ("c", "API int PREFIXED(size)(void) { return 0; }", ["size"]),
        ("c", "void f(void) { if IS_ZERO(a) { g(); } struct packed Box { int a; } b; }", ["f"]),
        ("c", "int f(a, b) size_t a; char *b; { return 0; }", ["f"]),
        ("c", "static void (*f(int class))(int) { return 0; }", ["f"]),
        ("c", "SYSCALL_DEFINE1(close, unsigned, fd) { return 0; }", ["close"]),
        ("c", "#if A\nint f(void) { return 1; }\n#else\nint g(void) { return 2; }\n#endif\n", ["f", "g"]),
        ("c", "#if A\nint f(int a) {\n#else\nint g(void) { }\nint f(long a) {\n#endif\n}", ["g", "f"]),
    ],
)
def test_names(language, text, names):
    assert [function.name for function in parse(text, language).functions] == names


@pytest.mark.parametrize(
    ("text", "old", "new", "line"),
    [(SPLIT, "a > 2", "a >= 2", 5), (SPLIT, "ifdef A", "ifdef B", 2), (BRANCHES, "(p, r)", "(p, s)", 2)],
)
def test_a_change_to_hidden_code_is_a_change(repo, text, old, new, line):
    repo.commit("Start", {"a.c": text})
    repo.edit("Change", "a.c", old, new)
    (review,) = assess(repo, "HEAD", jobs=1).commits
    assert [(found.line, found.function) for found in review.lines] == [(line, "f")]
    repo.edit("Comment", "a.c", new, f"{new} /* why */")
    assert assess(repo, "HEAD", jobs=1).commits[0].risk == 0


def lines_of(document, wanted=None):
    return document.read(np.ones(document.source.rows, bool) if wanted is None else wanted)[0].lines


@pytest.mark.parametrize("language", ["c", "cpp"])
@given(data=st.data())
def test_incremental_and_partial_reads_equal_a_fresh_whole_one(language, data):
    pool = ("\n".join(EITHER) + "\n").encode().splitlines(keepends=True)
    rows = (data.draw(st.sampled_from(EITHER)) + LATER).encode().splitlines(keepends=True)
    document = Document.of(Source.of(b"".join(rows)), language)
    for _ in range(3):
        start = data.draw(st.integers(0, len(rows)))
        end = data.draw(st.integers(start, min(start + 2, len(rows))))
        rows[start:end] = inserted = data.draw(st.lists(st.sampled_from(pool), max_size=2))
        source = Source.of(b"".join(rows))
        document, _ = document.edited(source, [Hunk(start, end, start, start + len(inserted))])
        expected = lines_of(Document.of(source, language))
        assert lines_of(document).tolist() == expected.tolist()
        wanted = np.array(data.draw(st.lists(st.booleans(), min_size=len(rows), max_size=len(rows))), bool)
        assert lines_of(document, wanted).tolist() == expected[wanted[expected["row"]]].tolist()


def test_a_rename_must_reach_the_hidden_arm(repo):
    repo.commit("Start", {"a.c": SPLIT})
    risks = []
    for uses in (3, 2):
        renamed = SPLIT.replace("int a)", "int b)").replace("(a >", "(b >", uses - 1)
        repo.commit("Rename", {"a.c": renamed})
        risks.append(assess(repo, "HEAD", jobs=1).commits[0].risk)
        repo.git("reset", "--hard", "HEAD~")
    assert risks[0] < risks[1]


PIECES = [
    *"class struct enum namespace template operator public static int if else API f".split(),  # noqa: SIM905
    *'( ) { } [ ] < > ; : :: , = * ~ -> 1 \' /* */ // \\ R"( "'.split(),  # noqa: SIM905
    *("\n", "\n#if A\n", "\n#if 0\n", "\n#else\n", "\n#endif\n", "\n#define A ", "#"),
]


@pytest.mark.parametrize("language", ["c", "cpp"])
def test_any_text_gives_a_tree_in_order(language):
    chance = random.Random(0)
    for _ in range(2000):
        tree = parse(" ".join(chance.choices(PIECES, k=chance.randrange(25))), language).tree
        parent = tree.parent[1:]
        assert (parent < np.arange(1, len(tree))).all()
        assert (np.diff(tree.start) >= 0).all()
        assert not tree.is_leaf[parent].any()
