import json

import pytest
from repos import astonish as run

import astonish

PROJECTS = {
    "py": (
        "import util\nclass A:\n def __init__(s): pass\n def go(self): self.step(); print(1)\n def "
        "step(self): util.load(A())",
        "def load(x): x.go()\nclass B:\n def step(self): pass",
        "A.go>A.step A.go>?print A.step>load A.step>A.__init__",
    ),
    "java": (
        "class A { A() {} void go() { step(1); Math.abs(1); } void step() {} void step(int a) "
        "{ new B<T>().abs(a); } }",
        "class B { B() {} void abs(int a) {} }",
        "A.go()>A.step(int) A.go()>?abs A.step(int)>B.B() A.step(int)>B.abs(int)",
    ),
    "js": (
        "function go() { new B(); load(); o.go(); }",
        "class B { constructor() {} }\nconst load = () => 1",
        "go>B.constructor go>load go>?go",
    ),
    "php": (
        "<?php class A { function go() { $this->go(); new B(); B::make(); strlen(1); } }",
        "<?php class B { function __construct() {} static function make() {} }",
        "A.go>A.go A.go>B.__construct A.go>B.make A.go>?strlen",
    ),
    "go": (
        "package p\nfunc (a *A) Go() { load(); a.Step(); fmt.Println() }",
        "package p\nfunc load() {}\nfunc (a A) Step() {}",
        "A.Go>load A.Go>A.Step A.Go>?Println",
    ),
    "rb": (
        "class A\n def go(x)\n step\n x\n B.new\n end\n def step; puts 1; end\nend",
        "class B\n def initialize; end\n def step; end\nend",
        "A.go>A.step A.go>B.initialize A.step>?puts",
    ),
}


@pytest.mark.parametrize("extension", PROJECTS)
def test_calls_resolve_across_the_project(tmp_path, extension):
    own, other, expected = PROJECTS[extension]
    (tmp_path / f"a.{extension}").write_text(own + "\n")
    (tmp_path / f"util.{extension}").write_text(other + "\n")
    (graph,) = astonish.graph(tmp_path / f"a.{extension}", "calls").graphs
    names = ["?" * (not node.resolved) + node.label for node in graph.nodes]
    assert {f"{names[edge.source]}>{names[edge.target]}" for edge in graph.edges} == set(expected.split())
    assert all((edge.kind == "unresolved") != graph.nodes[edge.target].resolved for edge in graph.edges)


def test_an_unknown_receiver_may_be_any_of_a_few(tmp_path):
    (tmp_path / "a.py").write_text("class A:\n def f(s): pass\nclass B:\n def f(s): pass\ndef g(x): x.f()\n")
    assert [edge.kind for edge in astonish.graph(tmp_path, "calls").graphs[0].edges] == ["possible"] * 2


def test_the_command_keeps_code_as_text(tmp_path):
    (file := tmp_path / "a.py").write_text(
        'def f(x):\n    return "\x1b[2J\\\\"]; a -> b &lt;"[x]\n'.replace('\\\\"', '\\"')
    )
    (graph,) = json.loads(run("graph", file, "--view", "dfg", "--format", "json").stdout)["graphs"]
    assert graph["edges"] == [{"source": 0, "target": 1, "kind": "data", "variable": "x"}]
    assert graph["nodes"][1].keys() >= {"id", "label", "line"}
    dot, text = (run("graph", file, "--format", name).stdout for name in ("dot", "text"))
    assert "\x1b" not in dot + text
    assert r"\"\\x1b[2J\\\"]; a -> b &amp;lt;\"" in dot


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("a.rs", {}, "no graphs for rust"),
        ("a.py", {"function": "g"}, "no function named"),
        ("a.py", {"view": "ast"}, "one of cfg"),
    ],
)
def test_bad_requests(tmp_path, name, options, cause):
    (tmp_path / name).write_text("def f(): pass\n")
    with pytest.raises(astonish.AstonishError, match=cause):
        astonish.graph(tmp_path / name, **options)
