"""Graphs against cases worked out from each language's rules.

An expectation lists edges between lines, with E for the entry and X for the exit. Edges within a line are
left out.
"""

import textwrap

import pytest

import astonish
from astonish.syntax.languages import LANGUAGES

CONTROL = [
    (
        "py",
        "def f(a):\n while a:\n  if a > 1:\n   continue\n  elif a:\n   break\n  a = 1\n else:\n  return "
        "1\n g()",
        "E-2 2-3 2-9 3-4 3-5 4-2 5-6 5-7 6-10 7-2 9-X 10-X",
    ),
    ("py", "def f(a):\n if (a and\n  not (b or\n   c)):\n  g()\n h()", "E-2 2-3 2-6 3-4 3-6 4-5 4-6 5-6 6-X"),
    (
        "py",
        "def f():\n try:\n  return g()\n except A:\n  raise\n except:\n  pass\n finally:\n  h()\n k()",
        "E-2 2-3 3-4 3-9 4-5 4-6 5-9 6-7 7-9 9-10 9-X 10-X",
    ),
    (
        "py",
        "def f(a):\n match a:\n  case 1 if b:\n   g()\n  case x:\n   h()\n k()",
        "E-2 2-3 3-4 3-5 4-7 5-6 6-7 7-X",
    ),
    ("py", "def f():\n while True:\n  if g():\n   return\n h()", "E-2 2-3 3-4 3-2 4-X 5-X"),
    ("py", "def f():\n with a:\n  g()\n assert b\n h()", "E-2 2-3 3-2 2-4 2-X 4-5 4-X 5-X"),
    (
        "java",
        "class A "
        "{ void f() {\n a: for (int i = 0;\n i < 9;\n i++) {\n"
        " for (T t : ts) {\n if (t.x)\n continue a;\n break a;\n }}\n "
        "g(); }}",
        "E-2 2-3 3-5 3-10 4-3 5-6 5-4 6-7 6-8 7-4 8-10 10-X",
    ),
    (
        "java",
        "class A { void f() {\n switch (a) {\n case 1: g();\n default: h();\n break;\n case 2: k(); }\n "
        "m(); }}",
        "E-2 2-3 2-4 2-6 3-4 4-5 5-7 6-7 7-X",
    ),
    (
        "java",
        "class A "
        "{ int f() {\n return switch (a) {\n case 1 -> 2;\n default -> {\n while (b)\n yield 3;\n throw e; } "
        "}; }}",
        "E-2 2-3 2-4 3-2 4-5 5-6 5-7 6-2 7-X 2-X",
    ),
    (
        "java",
        "class A { void f() {\n try (var r = g()) {\n h();\n } catch (E e) {\n k(); }\n do\n m();\n while "
        "(a); }}",
        "E-2 2-3 2-4 3-4 3-7 4-5 4-X 5-7 7-8 8-7 8-X",
    ),
    (
        "js",
        "function f() {\n a: {\n if (b)\n break a;\n g(); }\n c &&\n h();\n k(); }",
        "E-2 2-3 3-4 3-5 4-6 5-6 6-7 6-8 7-8 8-X",
    ),
    (
        "js",
        "function f() {\n for (;;) {\n switch (a) {\n case 1: continue;\n case 2: break; }\n try "
        "{\n break;\n } finally {\n g(); } }\n h(); }",
        "E-2 2-3 3-4 3-5 3-6 4-2 5-6 6-7 7-9 9-10 10-X",
    ),
    ("ts", "function f(a?: T) {\n try {\n throw a;\n } catch {\n g(); }\n h(); }", "E-2 2-3 3-4 4-5 5-6 6-X"),
    (
        "php",
        "<?php function f() "
        "{\n foreach ($a as $b):\n switch ($b) {\n case 1: continue 2;\n case 2: break 2;\n"
        " default: continue; }\n "
        "g();\n endforeach;\n h() or\n die();\n k(); }",
        "E-2 2-3 2-9 3-4 3-5 3-6 4-2 5-9 6-7 7-2 9-10 9-11 10-X 11-X",
    ),
    (
        "php",
        "<?php function f() "
        "{\n a:\n if ($a)\n goto a;\n elseif ($b)\n match ($c) {\n 1 => g(),\n 2 => throw $e };\n h(); }",
        "E-2 2-3 3-4 3-5 4-2 5-6 5-9 6-7 6-8 7-9 8-X 9-X",
    ),
    (
        "go",
        "package p; func f() {\n switch a {\n case 1: fallthrough\n case 2: g()\n case 3: panic(1) }\n h() }",
        "E-2 2-3 2-4 2-5 2-6 3-4 4-6 5-X 6-X",
    ),
    (
        "go",
        "package p; func f() {\n L: for {\n select {\n case <-a: break\n case <-b: break L }\n g() }\n if "
        "x := h(); x {\n goto L }\n }",
        "E-2 2-3 3-4 3-5 4-6 5-7 6-2 7-8 7-X 8-2",
    ),
    (
        "rb",
        "def f\n xs.each do |x|\n next unless x\n break if y\n g\n end\n h until a\n k\nend",
        "E-2 2-3 2-7 3-2 3-4 4-5 4-7 5-2 7-8 8-X",
    ),
    (
        "rb",
        "def f\n g\nrescue A\n retry if a\n raise\nelse\n h\nensure\n k\nend",
        "E-2 2-3 2-7 3-4 3-9 4-2 4-5 4-9 5-9 7-9 9-X",
    ),
    (
        "rb",
        "def f\n case a\n when 1 then g\n else return\n end\n begin\n h\n end while b\n k\nend",
        "E-2 2-3 2-4 3-7 4-X 7-8 8-7 8-9 9-X",
    ),
]

DATA = [
    ("py", "def f(a, b):\n x = a\n if b:\n  x = 1\n  x += 1\n return x", "E-2:a E-3:b 4-5:x 2-6:x 5-6:x"),
    ("py", "def f(xs):\n x = 0\n for x in xs:\n  xs = g(x)\n return x", "E-3:xs 3-4:x 2-5:x 3-5:x"),
    (
        "py",
        "def f():\n x = 0\n try:\n  x = g()\n except E as e:\n  return x, e\n return x",
        "2-6:x 4-6:x 5-6:e 4-7:x",
    ),
    (
        "py",
        "def f(x, y, k):\n a = [x for x in y]\n g(k=o.y)\n h = lambda y: x + y\n return f'{k!r} {{a}}', h",
        "E-2:y E-4:x E-5:k 4-5:h",
    ),
    (
        "py",
        "def f(v):\n def g(): pass\n match v:\n  case P(v=[a, *b]):\n   g(a, b, v)",
        "E-3:v 2-5:g 4-5:a 4-5:b E-5:v",
    ),
    (
        "java",
        "class A "
        "{ int n; int f(int a) {\n n = a;\n for (int i = 0;\n i < n;\n i++)\n this.a = a(i);\n return n; }}",
        "E-2:a 2-4:n 3-4:i 5-4:i 3-5:i 3-6:i 5-6:i 2-7:n",
    ),
    (
        "js",
        "function f({a, b: [c]}) {\n let x = a;\n { let x = c;\n var y = x, z = y; }\n return `${x}` + "
        "{z}; }",
        "E-2:a E-3:c 3-4:x 2-5:x 4-5:z",
    ),
    ("ts", "function f(a: T, b?: U) {\n for (const a of b)\n g(a);\n return a; }", "E-2:b 2-3:a E-4:a"),
    (
        "php",
        "<?php function f($a) {\n foreach ($a as $k => $v)\n [$a, $b] = $v;\n echo \"$k\", '$v', $a; }",
        "E-2:a 2-3:v 2-4:k E-4:a 3-4:a",
    ),
    (
        "go",
        "package p; func f(a int) (err error) "
        "{\n b, err := g(a)\n if err := h(err); err != nil {\n return err }\n b += 1\n return k(b, err) }",
        "E-2:a 2-3:err 3-4:err 2-5:b 5-6:b 2-6:err",
    ),
    (
        "rb",
        'def f(a, k: 1)\n @n, b = a\n b.each { |a|\n @n += a }\n "#{a} #{o.k}" + @n\nend',
        "E-2:a 2-3:b 2-4:@n 3-4:a E-5:a 2-5:@n 4-5:@n",
    ),
]


def first_graph(folder, extension, code, view="cfg"):
    file = folder / f"a.{extension}"
    file.write_text(textwrap.dedent(code) + "\n")
    return astonish.graph(file, view).graphs[0]


def between_lines(graph, *kinds):
    place = [{"entry": "E", "exit": "X"}.get(node.label, node.line) for node in graph.nodes]
    return {
        f"{place[edge.source]}-{place[edge.target]}" + (f":{edge.variable}" if edge.variable else "")
        for edge in graph.edges
        if place[edge.source] != place[edge.target] and (not kinds or edge.kind in kinds)
    }


@pytest.mark.parametrize(("extension", "code", "expected"), CONTROL, ids=range(len(CONTROL)))
def test_control_flow(tmp_path, extension, code, expected):
    graph = first_graph(tmp_path, extension, code)
    assert between_lines(graph) == set(expected.split())
    assert [node.label for node in graph.nodes if node.label in ("entry", "exit")] == ["entry", "exit"]
    assert not graph.unsupported


@pytest.mark.parametrize(("extension", "code", "expected"), DATA, ids=range(len(DATA)))
def test_data_flow(tmp_path, extension, code, expected):
    assert between_lines(first_graph(tmp_path, extension, code, "dfg"), "data") == set(expected.split())


def test_every_language_with_graphs_has_cases():
    covered = {f".{extension}" for extension, *_ in CONTROL} & {f".{extension}" for extension, *_ in DATA} | {
        ".tsx"
    }
    assert all(covered & {*record.extensions.split()} for record in LANGUAGES.values() if record.flow)


def test_dependence_is_data_and_control(tmp_path):
    code = "def f(a):\n if a:\n  return\n while b:\n  a = g(a)\n h()"
    graph = first_graph(tmp_path, "py", code, "pdg")
    assert between_lines(graph, "control") == {"E-2", "2-3", "2-4", "4-5", "2-6"}
    assert between_lines(graph, "data") == between_lines(first_graph(tmp_path, "py", code, "dfg"))
    converted = graph.to_networkx()
    assert (len(converted), converted.number_of_edges()) == (len(graph.nodes), len(graph.edges))
    assert converted.nodes[0]["label"] == "entry"


@pytest.mark.parametrize(
    ("extension", "code"),
    [
        ("rb", "def f\n while a\n redo\n end\nend"),
        ("py", "def f():\n break\n g()"),
        ("js", "function f() { a = 1 @ 2; }"),
    ],
)
def test_unsupported_syntax_is_a_plain_node_and_counted(tmp_path, extension, code):
    graph = first_graph(tmp_path, extension, code)
    assert graph.unsupported == 1
    assert {edge.source for edge in graph.edges} == set(range(len(graph.nodes) - 1))


def test_top_level_is_shown_only_when_it_does_something(tmp_path):
    (tmp_path / "a.py").write_text("import os\n@d\ndef f(): pass\nclass A:\n  x = 1\n")
    (tmp_path / "b.py").write_text("def g(): return n\nn = 1\nif n: g()\n")
    assert [graph.name for graph in astonish.graph(tmp_path).graphs] == ["f", "g", "<top level>"]


def test_depth_and_width_have_no_limit(tmp_path):
    deep = (
        "function f(a) {"
        + "if (a) {\n" * 3000
        + "g(a);"
        + "}" * 3000
        + "return "
        + "||\n".join(["a"] * 5000)
        + "}"
    )
    assert len(first_graph(tmp_path, "js", deep, "pdg").nodes) == 3000 + 1 + 5000 + 3


def test_a_function_with_too_many_dependences_is_skipped(tmp_path):
    (tmp_path / "a.py").write_text("def f(x):\n" + " if a: x = x + 1\n" * 1500 + "def g(x): return x\n")
    found = astonish.graph(tmp_path, "dfg")
    assert [graph.name for graph in found.graphs] == ["g"]
    assert found.skipped == {"functions with over 1,000,000 edges": 1}
