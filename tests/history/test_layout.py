"""Layout against meaning, language by language."""

import pytest
from edits import edit_of

from astonish import assess, line_origins

C = "void f() {{\n{}\n}}\n".format
JAVA = "class A {{ void f() {{\n{}\n}} }}\n".format
GO = "package p\nfunc f() {{\n{}\n}}\n".format
RUST = "fn f() {{\n{}\n}}\n".format
PHP = "<?php\n{}\n".format

LAYOUT = [
    ("javascript", "a = 1\nb = 2", "a = 1;\nb = 2;"),
    ("javascript", "a();\n[b] = c;", "a()\n;[b] = c"),
    ("javascript", "f(x => x)", "f((x) => x)"),
    ("javascript", "x = a && b || c % d * e", "x = (a && b) || (c % d) * e"),
    ("javascript", "x = a && (b && c)", "x = a && b && c"),
    ("javascript", "x = (a ? (b ? c : d) : (e ? f : g))", "x = a ? b ? c : d : e ? f : g"),
    ("javascript", "(function () {}())", "(function () {})()"),
    ("javascript", "x = (new A).b()", "x = new A().b()"),
    ("javascript", "x = new A", "x = new A()"),
    ("javascript", "x = 'it\\'s'", 'x = "it\'s"'),
    ("javascript", "x = {'a': 1, 'b-c': 2,}", 'x = { a: 1, "b-c": 2 }'),
    ("javascript", "x = [0XAB, 1.50, .5, 1E+3, 2.0]", "x = [0xab, 1.5, 0.5, 1e3, 2]"),
    ("javascript", "x = `a ${f('b',c)}`", 'x = `a ${f(\n  "b",\n  c,\n)}`'),
    (
        "javascript",
        "x = <p>one two <b>three</b> <i /></p>",
        'x = (\n<p>\n one\n two{" "}\n <b>three</b>{" "}\n <i />\n</p>\n)',
    ),
    (
        "javascript",
        "import {b, a} from 'x'\nimport c from 'c'",
        "import c from 'c'\nimport {\na,\nb,\n} from 'x'",
    ),
    (
        "typescript",
        "type A = B | C\ninterface D { a: 1, b: (E)[] }",
        "type A =\n | B\n | C;\ninterface D {\n a: 1;\n b: E[];\n}",
    ),
    ("python", "x = a + \\\n  b", "x = (\n  a\n  + b\n)"),
    ("python", "for (a, b) in c: d(a); e(b)", "for a, b in c:\n    d(a)\n    e(b)"),
    ("python", "a, = b", "(a,) = b"),
    ("python", "class A(): pass", "class A:\n    pass"),
    ("python", "x = u'a' + Rb'\\d' + '''b\n c'''", 'x = "a" + rb"\\d" + """b\n c"""'),
    ("python", "x = 'one two'", 'x = (\n  "one "\n  "two"\n)'),
    ("python", "from a import c, b\nimport d", "import d\nfrom a import (\n  b,\n  c,\n)"),
    ("python", "with a as b, c: pass", "with (\n  a as b,\n  c,\n):\n  pass"),
    ("python", "if a:\n  b()\n  if c:\n    d()\ne()", "if a:\n    b()\n    if c:\n        d()\ne()"),
    ("go", GO("if (a) { b(); c(); }"), GO("if a {\nb()\nc()\n}")),
    (
        "go",
        'package p\nimport (\n"b"\n"a"\n)\nfunc f() (int) {}',
        'package p\nimport (\n"a"\n"b"\n)\nfunc f() int {}',
    ),
    ("c", '#include <b.h>\n#include "a.h"\n', '#include <b.h>\n#  include "a.h"\n'),
    ("c", C('g("one two");'), C('g("one "\n"two");')),
    (
        "c",
        "#define F(x) do { g(x+1); } while(0)\n",
        "#define F(x) \\\n do { \\\n g(x + 1); \\\n } while (0)\n",
    ),
    ("cpp", "A<B<C> > a = {1, 2,};", "A<B<C>> a = {1, 2};"),
    ("java", JAVA('g("one two");'), JAVA('g("one "\n+ "two");')),
    ("java", JAVA('s = """\n  a\n   b\n  """;'), JAVA('s = """\n    a\n     b\n    """;')),
    ("csharp", JAVA("x = (a * b) + c;"), JAVA("x = a * b + c;")),
    (
        "rust",
        RUST("match a { 1 => b(), _ => return, }"),
        RUST("match a {\n1 => {\nb()\n}\n_ => {\nreturn;\n}\n}"),
    ),
    ("rust", RUST("g(|x| x + 1);"), RUST("g(|x| {\nx + 1\n});")),
    ("rust", "use b::{d, c};\n#[cfg(x)]\nuse a::{e};", "#[cfg(x)]\nuse a::e;\nuse b::{c, d};"),
    ("ruby", "a = 'b'; c = [1, 2,]", 'a = "b"\nc = [1, 2]'),
    ("ruby", "a = <<~X\n  b\nX\n", "a = <<~X\n    b\n  X\n"),
    ("php", PHP("$a = 'b';"), PHP('$a = "b";')),
    ("bash", "if a;  then b|c 'd' >e; fi", 'if a\nthen\n  b | c \\\n "d" > e\nfi'),
    ("bash", "f(){\nx=$((1+2)); [[ -n $x&&$y ]]\n}", "f() {\n  x=$(( 1 + 2 ))\n  [[ -n $x && $y ]]\n}"),
    (
        "html",
        "<script>\nf('a')\n</script>\n<p><b></b></p>",
        '<script>\nf("a");\n</script>\n<p>\n<b></b>\n</p>',
    ),
    ("cython", "f(a)", "f(\n  a,\n)"),
    ("perl", "my $a='b';", 'my $a =\n  "b";'),
    ("cython", "if a:\n  b('x',\n  c)", 'if a:\n    b(\n        "x", c)'),
    ("kotlin", "fun f() {\nval a = b.c()\n}", "fun f() {\n  val a =\n    b\n      .c()\n}"),
    ("haskell", "f = do\n  a\n  b c", "f = do\n    a\n    b\n      c"),
    ("lua", "a = 'b' c = 1", 'a = "b"\nc = 1'),
    ("python", "x = f'{a[\"k\"]+1:>3}'", "x = f\"{a['k'] + 1:>3}\""),
    ("python", "from m import b\nfrom m import a\n", "from m import a, b\n"),
    ("python", "import b, a\n", "import a\nimport b\n"),
    ("python", "import a.c\nimport a.b\n", "import a.b\nimport a.c\n"),
    ("javascript", "import {b} from 'm'\nimport a from 'm'\n", "import a, {b} from 'm'\n"),
    ("rust", "use m::b;\nuse m::a;\n", "use m::{a, b};\n"),
    ("go", 'package p\nimport "b"\nimport c "a"\n', 'package p\nimport (\n\tc "a"\n\t"b"\n)\n'),
    ("bash", 'x=`a b`\necho "in `pwd`"\n', 'x=$(a b)\necho "in $(pwd)"\n'),
    ("bash", "a # b\nc\n", "a # b\r\nc\n"),
    ("python", "a()\nb()\n", "a()\r\nb()\r\n"),
    ("matlab", "y = [a-1, f(b -1)];", "y = [a - 1,f(b - 1)];"),
    ("julia", "y = [f(x) for x in a]", "y = [\n  f(x)\n  for x in a\n]"),
    (
        "kotlin",
        "import b.B\nimport a.A\nval a = f(b, (c * d) + 1);",
        "import a.A\nimport b.B\nval a = f(\n  b,\n  c * d + 1,\n)",
    ),
    ("kotlin", 'val a = f() { "${b} ${ c+1 }" + 0XFF }', 'val a = f { "$b ${c + 1}" + 0xff }'),
    ("kotlin", 'val a = """\n  b\n  """.trimIndent()', 'val a =\n  """\n    b\n    """\n    .trimIndent()'),
    (
        "swift",
        "import B\nimport A\nif (a) { f([1, 2]); }",
        "import A\nimport B\nif a {\n  f([\n    1,\n    2,\n  ])\n}",
    ),
    ("swift", "let a = f() { 1000000 }", "let a = f { 1_000_000 }"),
    ("swift", 'let s = """\n  a\n  """', 'let s = """\n    a\n    """'),
    ("swift", "let x = a??b+c", "let x = a ?? b + c"),
    ("elixir", "x = a-1", "x = a - 1"),
    ("vim", "let a=f(1,2)\nset  b\n", "let a = f(1, 2)\n  set b\n"),
]
CODE = [
    *(
        (language, wrap("x = (a + b) * c;"), wrap("x = a + b * c;"))
        for language, wrap in [
            ("c", C),
            ("cpp", C),
            ("java", JAVA),
            ("csharp", JAVA),
            ("go", GO),
            ("rust", RUST),
            ("javascript", str),
            ("python", str),
            ("ruby", str),
            ("php", PHP),
        ]
    ),
    *(
        (language, wrap("x = 'a';"), wrap('x = "a";'))
        for language, wrap in [
            ("c", C),
            ("cpp", C),
            ("java", JAVA),
            ("csharp", JAVA),
            ("go", GO),
            ("rust", RUST),
            ("kotlin", str),
            ("haskell", str),
            ("sql", str),
            ("objective-c", str),
        ]
    ),
    ("javascript", "x = a - (b - c)", "x = a - b - c"),
    ("javascript", "x = (a ? b : c) ? d : e", "x = a ? b : c ? d : e"),
    ("javascript", "x = (await a).b", "x = await a.b"),
    ("javascript", "x = (a?.b).c", "x = a?.b.c"),
    ("javascript", "x = new (a())()", "x = new a()()"),
    ("javascript", "x = new A().b()", "x = new A.b()"),
    ("javascript", "x = (new A)(1)", "x = new A(1)"),
    ("javascript", "f((a, b))", "f(a, b)"),
    ("javascript", "f = () => ({})", "f = () => {}"),
    ("javascript", "x = [a,,]", "x = [a,]"),
    ("javascript", "if (a);\nb()", "if (a)\nb()"),
    ("javascript", "a;\n[b] = c", "a\n[b] = c"),
    ("javascript", "for (a;;) {}", "for (;a;) {}"),
    ("javascript", "function f() { return a }", "function f() { return\na }"),
    ("javascript", "function f() {\nreturn (\na\n)\n}", "function f() {\nreturn\na\n}"),
    ("javascript", "x = `a\n b`", "x = `a\n  b`"),
    ("javascript", "x = `a\nb`", "x = `a\n\nb`"),
    ("javascript", "x = `${a}`", "x = '${a}'"),
    ("javascript", 'x = "a\'b"', "x = 'a\"b'"),
    ("javascript", "x = <p><a /> <b /></p>", "x = <p><a />\n<b /></p>"),
    ("javascript", "x = <p>a <b /></p>", "x = <p>a\n<b /></p>"),
    ("javascript", "import 'a'\nimport 'b'", "import 'b'\nimport 'a'"),
    ("javascript", "import {a} from 'a'", "import a from 'a'"),
    ("typescript", "type A = (B | C)[]", "type A = B | C[]"),
    ("python", "x = (a,)", "x = (a)"),
    ("python", "x = (\n  a,\n)", "x = (\n  a\n)"),
    ("python", "x = b[a,]", "x = b[a]"),
    ("python", "x = a,", "x = a"),
    ("python", "f((a, b))", "f(a, b)"),
    ("python", "assert (a, b)", "assert a, b"),
    ("python", "x = (a < b) < c", "x = a < b < c"),
    ("python", "x = (-a) ** b", "x = -a ** b"),
    ("python", "x = (not a) == b", "x = not a == b"),
    ("python", "x = 1.0", "x = 1"),
    ("python", "x = ['a', 'b']", "x = ['a' 'b']"),
    ("python", "x = f'{a}'", "x = '{a}'"),
    ("python", "x = '''a\n b'''", "x = '''a \n b'''"),
    ("python", "x = a \\\n-b", "x = a\n-b"),
    ("python", "def f():\n  return a", "def f():\n  return\n  a"),
    ("python", "for a in b:\n  if a:\n    c\n  else:\n    d", "for a in b:\n  if a:\n    c\nelse:\n    d"),
    ("python", "def f():\n if a:\n  b\n  c\n", "def f():\n  if a:\n    b\n  c\n"),
    ("python", "if a: b; c", "if a: b\nc"),
    ("python", "import a\nsetup()\nimport b", "import b\nsetup()\nimport a"),
    ("python", "if x:\n  import a\n  import b", "if x:\n  import a\nimport b"),
    ("go", GO("return g()"), GO("return\ng()")),
    ("c", "#define F(x) x\n", "#define F (x) x\n"),
    ("c", '#define S "a b"\n', '#define S "a  b"\n'),
    ("c", "#define A b \\\n c();\n", "#define A b\n c();\n"),
    (
        "c",
        '#ifdef X\n#include "a.h"\n#endif\n#include "b.h"\n',
        '#ifdef X\n#include "b.h"\n#endif\n#include "a.h"\n',
    ),
    ("c", C("x = (*p).a;"), C("x = *p.a;")),
    ("c", C("x = (int) (a + b);"), C("x = (int) a + b;")),
    ("c", C("SQUARE((a + b));"), C("SQUARE(a + b);")),
    ("c", C('g("\\x1" "2");'), C('g("\\x12");')),
    ("java", JAVA('s = """\n  a\n  b""";'), JAVA('s = """\n  a\n   b""";')),
    ("rust", RUST("x = (a,);"), RUST("x = (a);")),
    ("rust", RUST("g(|x| { h(x); });"), RUST("g(|x| h(x));")),
    ("rust", RUST("g();"), RUST("g()")),
    ("rust", RUST("(a.b)();"), RUST("a.b();")),
    ("rust", "#[cfg(x)]\nuse a;\nuse b;", "#[cfg(x)]\nuse b;\nuse a;"),
    ("ruby", "a = '#{b}'", 'a = "#{b}"'),
    ("ruby", "a = '\\n'", 'a = "\\n"'),
    ("ruby", "def f\n  return a\nend", "def f\n  return\n  a\nend"),
    ("ruby", "a - b", "a -b"),
    ("ruby", "a[b]", "a [b]"),
    ("php", PHP("$a = '$b';"), PHP('$a = "$b";')),
    ("bash", "rm $dir/build", "rm $dir /build"),
    ("bash", "rm $a$b$c", "rm $a$b $c"),
    ("bash", "echo ${a:-b}", "echo ${a:- b}"),
    ("python", "from a import *\nfrom b import *", "from b import *\nfrom a import *"),
    ("bash", "[ a ]", "[a]"),
    ("rust", "mod a { use b; }\nmod c { use d; }", "mod a { use d; }\nmod c { use b; }"),
    ("python", "def f():\n  import b\n  x\ndef g():\n  y\n", "def f():\n  x\ndef g():\n  import b\n  y\n"),
    ("cython", "x = (\n a,\n)", "x = (\n a\n)"),
    ("html", "<script>\nreturn a\n</script>", "<script>\nreturn\na\n</script>"),
    ("bash", "x=1", "x = 1"),
    ("bash", "x=a b", "x= a b"),
    ("bash", "x=1 a", "x=1\na"),
    ("bash", "a \\\nb", "a\nb"),
    ("bash", "a 2>b", "a 2 >b"),
    ("bash", "[ $a = b ]", "[ $a=b ]"),
    ("bash", "echo '$a'", 'echo "$a"'),
    ("bash", "echo $a", 'echo "$a"'),
    ("bash", "cat <<X\na\nX\n", "cat <<X\n a\nX\n"),
    ("perl", "print '$a';", 'print "$a";'),
    ("groovy", "a = '$b'", 'a = "$b"'),
    ("fish", "rm $dir/build", "rm $dir /build"),
    ("powershell", "rm $dir/build", "rm $dir /build"),
    ("powershell", "echo '$a'", 'echo "$a"'),
    ("kotlin", "fun f() {\n  return a\n}", "fun f() {\n  return\n  a\n}"),
    ("kotlin", 'val a = "$b c"', 'val a = "$b  c"'),
    ("objective-c", "#define F(x) x\n", "#define F (x) x\n"),
    *(
        (language, "if a:\n  b()\n  c()\n", "if a:\n  b()\nc()\n")
        for language in ("cython", "gdscript", "nimrod")
    ),
    ("coffeescript", "if a\n  b()\n  c()\n", "if a\n  b()\nc()\n"),
    ("haskell", "f = do\n  when a $ do\n    b\n    c\n", "f = do\n  when a $ do\n    b\n  c\n"),
    ("fsharp", "if a then\n  b()\n  c()\n", "if a then\n  b()\nc()\n"),
    ("java", JAVA('s = """\n    a\n    """;'), JAVA('s = """\n    a\n  """;')),
    ("java", JAVA('s = """\n    a\n    b\n    """;'), JAVA('s = """\n  a\n    b\n    """;')),
    ("csharp", JAVA('s = """\n    a\n    """;'), JAVA('s = """\n    a\n  """;')),
    ("php", PHP("$s = <<<X\n    a\n    X;"), PHP("$s = <<<X\n    a\n  X;")),
    ("ruby", "s = <<~X\n    a\n    b\nX\n", "s = <<~X\n  a\n    b\nX\n"),
    ("swift", 'let s = """\n    a\n    """', 'let s = """\n    a\n  """'),
    ("python", "from a import f\nfrom b import f\n", "from b import f\nfrom a import f\n"),
    ("python", "import a as f\nimport c\nimport f\n", "import f\nimport a as f\nimport c\n"),
    ("python", "from m import a as f, b as f\n", "from m import b as f, a as f\n"),
    ("python", "from m import a\nfrom n import b\n", "from m import a, b\n"),
    ("python", "from m import a\nfrom n import b\n", "from m import b\nfrom n import a\n"),
    ("javascript", "import {a} from 'm'\nimport {b} from 'n'", "import {b} from 'm'\nimport {a} from 'n'"),
    ("go", 'package p\nimport a "a"\n', 'package p\nimport (\n\t_ "a"\n)\n'),
    ("python", "x = f'{a=}'", "x = f'{a = }'"),
    ("python", "x = f'{a:d}'", "x = f'{a: d}'"),
    ("python", "x = f'{a[\"k\"]}'", "x = f'{a[\"k \"]}'"),
    ("python", "x = f'{a}'", "x = f'{{a}}'"),
    ("bash", "x=`a \\$b`", "x=$(a \\$b)"),
    ("bash", "x='`a`'", "x='$(a)'"),
    *((language, "cd /tmp\n", "cd /tmp\r\n") for language in ("bash", "fish")),
    *((language, "y = [a - 1];", "y = [a -1];") for language in ("matlab", "octave", "julia")),
    *((language, "y = [1 2 3 4];", "y = [1 2\n3 4];") for language in ("matlab", "julia")),
    ("matlab", "y = {a(1)};", "y = {a (1)};"),
    *((language, "x = f - 1", "x = f -1") for language in ("coffeescript", "elixir", "fsharp", "crystal")),
    (
        "kotlin",
        "val a = when (b) {\n  1 -> c\n  !is D -> e\n}",
        "val a = when (b) {\n  1 -> c\n  is D -> e\n}",
    ),
    ("kotlin", "fun f() {\n  val a = b !is D\n}", "fun f() {\n  val a = b is D\n}"),
    ("kotlin", 'val a = "${b}c"', 'val a = "$bc"'),
    ("kotlin", "val a = (b + c) * d", "val a = b + c * d"),
    ("kotlin", "val a = (b ?: c).d", "val a = b ?: c.d"),
    ("kotlin", 'val a = """\n  b\n"""', 'val a = """\n    b\n"""'),
    ("swift", "let a = (b + c) * d", "let a = b + c * d"),
    ("swift", "let x = a ? .b : c", "let x = a?.b : c"),
    ("vim", 'let a = "\\n"\n', "let a = '\\n'\n"),
    ("vim", "nnoremap ab c\n", "nnoremap a bc\n"),
    ("vim", "nnoremap x :a<CR>\n", "nnoremap x: a<CR>\n"),
    ("vim", "set a=b\n", "set a =b\n"),
    ("vim", 'nnoremap x "_d\n', 'nnoremap x "+d\n'),
]


@pytest.mark.parametrize(("language", "one", "other"), LAYOUT)
def test_layout_is_no_change_and_lines_keep_their_origin(language, one, other):
    for before, after in ((one, other), (other, one)):
        edit = edit_of(language, before, after)
        assert not edit.changes_code
        assert (edit.old_row_of(through_layout=True) >= 0).all()


@pytest.mark.parametrize(("language", "one", "other"), CODE)
def test_meaning_is_a_change(language, one, other):
    assert edit_of(language, one, other).changes_code
    assert edit_of(language, other, one).changes_code


@pytest.mark.parametrize("language", ["python", "cython"])
def test_a_dedent_beside_another_change_is_found(language):
    before = "for a in b:\n    c(1)\n    d()\n"
    assert edit_of(language, before, "for a in b:\n    c(2)\nd()\n").written["row"].tolist() == [1, 2]
    assert edit_of(language, before, "for a in e:\n    c(1)\nd()\n").written["row"].tolist() == [0, 2]


def test_a_new_guard_does_not_rewrite_what_it_guards():
    edit = edit_of("python", "def f():\n  a()\n  b()\n", "def f():\n  if x:\n    a()\n    b()\n")
    assert edit.written["row"].tolist() == [1]


def test_a_real_edit_in_a_reformatted_file_is_found_on_its_own_line():
    before = "".join(f"if (a{n}) {{\nif (b) {{\nf('x', {n})\n}}\n}}\n" for n in range(9))
    after = "".join(f'if (a{n}) {{\n  if (b) {{\n    f("x", {n});\n  }}\n}}\n' for n in range(9))
    edit = edit_of("javascript", before, after.replace(", 4", ", 5"))
    assert (edit.written["row"].tolist(), edit.removed["row"].tolist()) == ([22], [22])


def test_only_the_new_import_among_sorted_ones_is_written():
    edit = edit_of("python", "import d\nimport c\nimport a\n", "import a\nimport b\nimport c\nimport d\n")
    assert (edit.written["row"].tolist(), len(edit.removed)) == ([1], 0)
    assert edit.old_row_of(through_layout=True).tolist() == [2, -1, 1, 0]


def includes(names):
    return "".join(f"#include {name}\n" if name else "\n" for name in names.split(" ")) + "int Queue_size;\n"


@pytest.mark.parametrize(
    ("before", "after", "is_code"),
    [
        ("<b.h> <a.h>", "<a.h> <b.h>", False),
        ("<a.h> <b.h>", "<b.h> <a.h>", True),
        ('<stdio.h> "config.h"', '"config.h" <stdio.h>', False),
        ('"config.h" <stdio.h>', '<stdio.h> "config.h"', True),
        ("<c.h> <b.h> <a.h>", "<b.h> <c.h> <a.h>", True),
        ("<z.h> <y.h>  <b.h> <a.h>", "<z.h> <y.h>  <a.h> <b.h>", False),
        ('"a.h" <vector> <stdio.h>', '<stdio.h>  <vector>  "a.h"', False),
        ("<a.h>  <b.h>", "<b.h>  <a.h>", True),
        ('"z.h" "b.h" "a.h"', '"z.h" "a.h" "b.h"', False),
        ('"a.h" "queue.h"', '"queue.h" "a.h"', False),
        ('"b.h" "a.h" "other.h"', '"other.h" "a.h" "b.h"', False),
        ("<a.h> <b.h> <a.h>", "<a.h> <b.h>", False),
        ("<a.h> <b.h> <a.h>", "<b.h>", True),
        ("<c.h> <a.h>  <c.h> <b.h>", "<a.h> <c.h>  <b.h> <c.h>", False),
        ('"a.h" "other.h"', '"other.h" "a.h"', True),
    ],
)
def test_includes_may_only_be_sorted(before, after, is_code):
    assert edit_of("c", includes(before), includes(after)).changes_code == is_code


def test_a_statement_that_crosses_a_brace_is_a_change():
    edit = edit_of("c", C("if (a) {\nb(1, 2, 3);\n}"), C("if (a) {\n}\nb(1, 2, 3);"))
    assert edit.changes_code


def test_origins_pass_through_a_formatter(repo):
    first = repo.commit("One", {"a.js": "const a = f(x => x, 'y')\n"})
    second = repo.commit("Two", {"a.js": "const a = f(x => x, 'y')\nconst b = a && c || d\n"})
    repo.commit(
        "Format", {"a.js": 'const a = f(\n  (x) => x,\n  "y",\n);\nconst b = (\n  (a && c) || d\n);\n'}
    )
    assert line_origins(repo, ["a.js"])["a.js"] == [first] * 4 + [second] * 3


@pytest.mark.parametrize(
    ("path", "before", "after", "line"),
    [
        ("a.vim", "nnoremap ab c\n", "nnoremap a bc\n", 1),
        ("a.py", "x = f('''a\nb''')\n", "x = f('''a\n\nb''')\n", 1),
        ("a.sh", "rm a \\\nb\n", "rm a\nb\n", 2),
    ],
)
def test_a_line_that_changed_only_in_meaning_is_ranked(repo, path, before, after, line):
    repo.commit("Before", {path: before})
    repo.commit("After", {path: after})
    (reviewed,) = assess(repo, "HEAD").commits
    assert reviewed.risk > 0
    assert [ranked.line for ranked in reviewed.lines] == [line]
