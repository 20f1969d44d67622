"""The contract that every parsed language meets."""

import ast
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import astonish
from astonish import AstonishError, parse
from astonish.assist.names.functions import Functions
from astonish.corpus.loading import load_corpus
from astonish.syntax.detection import language_in, language_of
from astonish.syntax.document import NODE_KINDS, Document, Hunk
from astonish.syntax.languages import LANGUAGES, grammar, kinds_of
from astonish.syntax.source import Source

SCRIPT = (
    'class Box {\n  size(a) {\n    // note\n    if (a > 1) {\n      return f("x\\ny", 2);\n    }\n  }\n}\n'
)
BRACES = '{\n    // note\n    if (a > 1) {\n      return f("x\\ny", 2);\n    }\n  }\n'
SAMPLES = {
    "bash": ('z=1\nsize() {\n  # note\n  if ((a > 1)); then\n    return $(f "x\\ny" 2)\n  fi\n}\n', "size"),
    "c": (f"int z;\nchar *size(int a) {BRACES}", "size"),
    "cpp": (f"struct Box {{\n  int size(const int &a) {BRACES}}};\n", "Box.size(int&)"),
    "csharp": (f"class Box {{\n  int size(int a) {BRACES}}}\n", "Box.size(int)"),
    "go": (f"package p\nfunc (b *Box) size(a int) int {BRACES}", "Box.size"),
    "java": (f"class Box {{\n  int size(final int[] a) {BRACES}}}\n", "Box.size(int[])"),
    "javascript": (SCRIPT, "Box.size"),
    "typescript": (SCRIPT.replace("(a)", "(a: number)"), "Box.size"),
    "tsx": (SCRIPT + "const e = <b>hi</b>;\n", "Box.size"),
    "php": (f"<?php class Box {{\n  function size($a) {BRACES}}}\n", "Box.size"),
    "python": (
        'class Box:\n  def size(a):\n    # note\n    if a > 1:\n      return f("x\\ny", 2)\n',
        "Box.size",
    ),
    "ruby": (
        'class Box\n  def size(a)\n    # note\n    if a > 1\n      return f("x\\ny", 2)\nend\nend\nend\n',
        "Box.size",
    ),
    "kotlin": (f"class Box {{\n  fun size(a: Int): Int {BRACES}}}\n", "Box.size(Int)"),
    "swift": (f"extension Box {{\n  func size(of a: Int) -> Int {BRACES}}}\n", "Box.size(of:)"),
    "vue": (
        f'<script setup>{SCRIPT}</script>\n<template>\n<p :a="b">{{{{ c }}}}</p>\n</template>\n',
        "Box.size",
    ),
    "vue-tsx": (f'<script lang="tsx">{SCRIPT}const e = <b>hi</b>;\n</script>\n', "Box.size"),
    "svelte": (
        f'<script lang="ts">{SCRIPT}</script>\n{{#each a as b}}\n<p>{{b}}</p>\n{{/each}}\n',
        "Box.size",
    ),
    "rust": (f"impl<T> Box<T> {{\n  fn size(a: i32) {BRACES}}}\n", "Box.size"),
}
every_language = pytest.mark.parametrize("language", LANGUAGES)


def whole(document):
    return document.read(np.ones(document.source.rows, bool))[0]


def fresh(content, language):
    return Document.of(Source.of(content), language)


@every_language
def test_record_names_real_node_kinds(language):
    record = LANGUAGES[language]
    lists = (record.functions, record.scopes, record.strings, record.branches, record.calls, record.imports)
    kinds = " ".join(
        [*lists, record.comments, record.keywords, record.bodies, record.parameter_lists]
    ).split()
    assert [kind for kind in kinds if not grammar(record).id_for_node_kind(kind, True)] == []
    assert grammar(record).node_kind_count <= NODE_KINDS
    labels = [language_of(f"a/b{ending.upper()}") for ending in record.extensions.split()]
    assert {language_in(SAMPLES[language][0].encode(), label) for label in labels} == {language}


@every_language
def test_layout_names_real_node_kinds(language):
    layout = LANGUAGES[language].layout
    family = LANGUAGES[language].family or language
    sharing = [record for record in LANGUAGES.values() if (record.family or record.name) == family]
    known = {name for record in sharing for name, _ in kinds_of(record)} | {"ERROR"}
    named = " ".join([*layout.rule_of, layout.sequences, layout.starts, layout.indented])
    assert set(named.replace("/", " ").split()) - known == set()


@every_language
def test_reader_and_locals_name_real_node_kinds(language):
    record = LANGUAGES[language]
    sharing = [other for other in LANGUAGES.values() if type(other.reader) is type(record.reader)]
    known = {name for other in sharing for name, _ in kinds_of(other)}
    lists = vars(type(record.reader)) | vars(type(record.locals))
    words = ("reserved_words", "defining_words", "measures")
    named = [kinds for name, kinds in lists.items() if isinstance(kinds, frozenset) and name not in words]
    assert {kind.partition(".")[0] for kinds in named for kind in kinds} - known == set()


def test_no_code_outside_a_languages_file_tests_its_name():
    def names_in(node):
        if isinstance(node, ast.Compare):
            held = [node.left, *node.comparators]
        else:
            held = node.keys if isinstance(node, ast.Dict) else getattr(node, "elts", [])
            held = [node.value] if isinstance(node, ast.MatchValue) else held
        return [part for part in held if isinstance(part, ast.Constant) and part.value in LANGUAGES]

    package = Path(astonish.__file__).parent
    allowed = ("syntax/languages/", "study/published.py")  # which has the paper's figures by language
    found = [
        f"{file.relative_to(package)}:{name.lineno}"
        for file in package.rglob("*.py")
        if not file.relative_to(package).as_posix().startswith(allowed)
        for node in ast.walk(ast.parse(file.read_bytes()))
        for name in names_in(node)
    ]
    assert found == []


@every_language
def test_tokens_and_functions(language):
    text, name = SAMPLES[language]
    parsed = parse(text, language)
    is_content = {token.text: token.is_content for token in parsed.tokens()}
    assert not parsed.has_error
    assert [(function.name, function.start_line) for function in parsed.functions] == [(name, 2)]
    assert all(is_content[text] for text in ("f", '"x\\ny"', "2"))
    assert not any(is_content[text] for text in ("if", ">", "("))
    assert is_content["return"] == (language == "bash")  # where it is a command
    assert not any("note" in text for text in is_content)


@every_language
def test_a_function_has_a_body_for_the_name_check(language, tmp_path):
    file = tmp_path / f"a{LANGUAGES[language].extensions.split()[0]}"
    file.write_text(SAMPLES[language][0])
    corpus = load_corpus(file, jobs=1).corpora[language]
    assert [function.name for function in Functions.of(corpus).listed] == ["size"]


@every_language
def test_tree_is_in_pre_order_and_children_lie_within_parents(language):
    tree = parse(SAMPLES[language][0], language).tree
    parent = tree.parent[1:]
    assert tree.parent[0] == -1
    assert (parent < np.arange(1, len(tree))).all()
    assert (tree.start[parent] <= tree.start[1:]).all()
    assert (tree.end[parent] >= tree.end[1:]).all()
    assert not tree.is_leaf[parent].any()
    assert any(tree.kind(node).startswith("if") for node in range(len(tree)))


@every_language
def test_line_ends_byte_order_mark_and_latin_1_change_nothing(language):
    plain = SAMPLES[language][0].encode()
    odd = b"\xef\xbb\xbf" + plain.replace(b"\n", b"\r\n").replace(b"note", b"caf\xe9")
    assert whole(fresh(odd, language)).lines.tolist() == whole(fresh(plain, language)).lines.tolist()


@every_language
@given(data=st.data())
def test_incremental_and_partial_reads_equal_a_fresh_whole_one(language, data):
    rows = SAMPLES[language][0].encode().splitlines(keepends=True)
    pool, document = [*rows, b"/*\n", b"*/\n", b'"\n'], fresh(b"".join(rows), language)
    for _ in range(3):
        start = data.draw(st.integers(0, len(rows)))
        end = data.draw(st.integers(start, min(start + 2, len(rows))))
        inserted = data.draw(st.lists(st.sampled_from(pool), max_size=2))
        rows[start:end] = inserted
        document, _ = document.edited(
            Source.of(b"".join(rows)), [Hunk(start, end, start, start + len(inserted))]
        )
        reference = fresh(b"".join(rows), language)
        assert str(document.syntax.root_node) == str(reference.syntax.root_node)
        wanted = np.array(data.draw(st.lists(st.booleans(), min_size=len(rows), max_size=len(rows))), bool)
        expected, part = whole(reference), document.read(wanted)[0]
        expected = expected.select(wanted[expected.lines["row"]])
        assert part.lines.tolist() == expected.lines.tolist()
        assert part.nodes.tolist() == expected.nodes.tolist()


@pytest.mark.parametrize(
    ("language", "text", "names"),
    [
        (
            "java",
            "class A { A() {} void f(int a) {} void f(String... a) {} }",
            ["A.A()", "A.f(int)", "A.f(String...)"],
        ),
        ("python", "def f():\n  def g(): pass\nh = lambda: 1\ndef f(): pass", ["f@1", "f.g", "h", "f@4"]),
        (
            "javascript",
            "const f = () => 1;\nrun(() => 1, () => 2)",
            ["f", "<anonymous>@2:5", "<anonymous>@2:14"],
        ),
        ("ruby", "module M\n class A\n  def self.f; end\n  def f; end\n end\nend", ["M.A.self.f", "M.A.f"]),
        ("javascript", "run(() => { it('adds', () => 1) })", ["<anonymous>@1", "it('adds')"]),
        ("cpp", "namespace n { int *A::f(int a) { return 0; } }", ["n.A.f(int)"]),
        ("rust", "impl Show for A { fn f() {} }", ["<A as Show>.f"]),
        ("csharp", "class A { int P { get { return 1; } } ~A() {} }", ["A.P.get", "A.~A()"]),
        (
            "kotlin",
            "class A(val n: Int) {\n init { f() }\n constructor(s: String) : this(1)\n"
            " var p = 1\n  get() = 2\n"
            "  set(v) {}\n val q by lazy { 1 }\n companion object { fun of(vararg a: Int) = 1 }\n}\n"
            'fun <T> List<T>.f(g: (T) -> Unit) {\n val h = { 1 }\n test("adds") { }\n}\n',
            [
                *("A.init", "A.constructor(String)", "A.p.get", "A.p.set", "A.q", "A.of(Int...)"),
                *("List.f((T) -> Unit)", "List.f((T) -> Unit).h", 'List.f((T) -> Unit).test("adds")'),
            ],
        ),
        (
            "swift",
            "class A<T> {\n init(n: Int, _ m: Int) {}\n deinit {}\n var p: Int { get { 1 } set {} }\n"
            " var q = 1 { didSet {} }\n subscript(i: Int) -> T { a[i] }\n}\n"
            "extension A.B {\n static func == (a: B, b: B) -> Bool { true }\n func f() {\n"
            " let g = { 1 }\n }\n}\n",
            [
                *("A.init(n:_:)", "A.deinit", "A.p", "A.p.get", "A.p.set", "A.q.didSet", "A.subscript(i:)"),
                *("A.B.==(a:b:)", "A.B.f()", "A.B.f().g"),
            ],
        ),
    ],
)
def test_overloads_nested_and_anonymous_functions_have_distinct_names(language, text, names):
    assert [function.name for function in parse(text, language).functions] == names


def test_ruby_heredoc_is_kept_though_the_grammar_calls_it_extra():
    assert any("hello" in token.text for token in parse("x = <<~A\n  hello\nA\n# no\n", "ruby").tokens())


def test_docstring_is_a_comment():
    assert [token.text for token in parse('"""Doc."""\nx = "kept"', "python").tokens()] == [
        "x",
        "=",
        '"kept"',
    ]


def test_deep_nesting_needs_no_recursion():
    text = "x = " + "1 +\n" * 20_000 + "1;"
    assert len(parse(text, "javascript").tokens()) == 40_004
    assert len(whole(fresh(text.encode(), "javascript")).lines) == 20_001


def test_only_line_feed_ends_a_line():
    assert [token.line for token in parse("a = '\u2028\x0c'\nb", "python").tokens()] == [1, 1, 1, 2]


def test_language_without_a_grammar_is_lexed():
    code = whole(fresh('// é\nval s = "a $b c" // note\n'.encode(), "scala"))
    assert code.lines["row"].tolist() == [1]
    assert code.tokens["column"][:4].tolist() == [0, 4, 6, 8]


def test_lexing_in_pieces_does_not_cut_comments_or_strings():
    block = "def f() {\n}\n\n"
    code = whole(fresh(f'{block}/*\n{block}{block}*/\nval s = """\n{block}"""\n{block}'.encode(), "scala"))
    assert code.lines["row"].tolist() == [0, 1, 11, 12, 13, 15, 16, 17]
    assert code.lines["tokens"].tolist()[3] == 1


@pytest.mark.parametrize(
    ("path", "language"),
    [
        ("a.kt", "kotlin"),
        ("a.swift", "swift"),
        ("a.svelte", "svelte"),
        ("Rakefile", "ruby"),
        ("a.pm", "perl"),
        ("a.sh", "bash"),
        ("a.ex", "elixir"),
        ("a.scala", "scala"),
    ]
    + [
        (name, None)
        for name in ("a.md", "a.json", "a.yml", "a.txt", "a.xml", "go.mod", "a.toml", "a.png", "LICENSE")
    ],
)
def test_what_is_source(path, language):
    assert language_of(path) == language


def test_unknown_language_is_named():
    with pytest.raises(AstonishError, match="cobol"):
        parse("", "cobol")


@pytest.mark.parametrize(("label", "name"), [('"adds"', 'it("adds")'), ('""', None), ("' '", None)])
def test_a_blank_string_is_no_label(label, name):
    (function,) = parse(f"it({label}, () => 1)", "javascript").functions
    assert function.name == (name or "<anonymous>@1")
