"""Against a parser that the real ANTLR tool generates."""

import json
import subprocess

import pytest
from repos import astonish

from astonish import AntlrParser, AstonishError, load_corpus, parse, score, stats, train
from astonish.syntax.tree import SyntaxTree

GRAMMAR = r"""
grammar Calc;
file : functionDecl* ;
functionDecl : 'fun' NAME '(' NAME? ')' nothing '=' sum ';' ;
nothing : ;
sum : sum '+' sum | '(' sum ')' | atom ;
atom : NAME | NUMBER | STRING ;
NAME : [a-zé]+ ;
NUMBER : [0-9]+ ;
STRING : '"' ~'"'* '"' ;
COMMENT : '#' ~'\n'* -> channel(HIDDEN) ;
SPACE : [ \n]+ -> skip ;
"""
PROGRAM = '# café\nfun é(a) =\n  a + "€ x";\nfun g() = 1;\n'


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grammar")
    (folder / "Calc.g4").write_text(GRAMMAR)
    subprocess.run(["antlr4", "-Dlanguage=Python3", "-encoding", "utf-8", "Calc.g4"], cwd=folder, check=True)
    return folder


@pytest.fixture
def parser(folder):
    return AntlrParser(folder, "file", "calc")


@pytest.mark.external
def test_gives_the_same_kind_of_tree(parser):
    parsed = parse(PROGRAM.replace("\n", "\r\n"), parser)
    tree = parsed.tree
    assert isinstance(tree, SyntaxTree)
    assert parsed.functions == [("é", 2, 3), ("g", 4, 4)]
    assert [token.text for token in parsed.tokens() if token.is_content] == ["é", "a", "a", '"€ x"', "g", "1"]
    assert " ".join(map(tree.kind, range(len(tree)))).endswith(
        "functionDecl fun NAME ( ) = sum atom NUMBER ;"
    )
    assert tree.parent[-4:].tolist() == [len(tree) - 10, len(tree) - 4, len(tree) - 3, len(tree) - 10]
    assert parse("# nothing", parser).tokens() == []


@pytest.mark.external
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("fun f() = 1 ?;", "token recognition"),
        ("fun f() = ;", "line 1"),
        ("fun f() = 1; 2", "ends before"),
        (f"fun f() = {'(' * 5000}1{')' * 5000};", "too deeply"),
    ],
    ids=["lexer", "parser", "leftover", "depth"],
)
def test_any_error_is_a_failure(parser, text, cause):
    with pytest.raises(AstonishError, match=cause):
        parse(text, parser)


@pytest.mark.external
def test_corpora_and_models(folder, parser, tmp_path):
    for number in range(5):
        (tmp_path / f"{number}.calc").write_text(PROGRAM + f"fun h(b) = b + {number};\n" * 400)
    (tmp_path / "bad.calc").write_text("fun ?")
    (tmp_path / "other.py").write_text("x = 1")
    table = stats(tmp_path, language=parser, jobs=2)
    assert (table.results[0].functions, table.skipped) == (7, {"rejected by the grammar": 1})
    options = ["--antlr", folder, "--start-rule", "file", "--language", ".calc", "--format", "json"]
    for command in (
        ["zipf"],
        ["entropy", "--model", "treelstm-paper,tree", "--unit", "function", "--folds", "2"],
    ):
        rows = json.loads(astonish(*command, tmp_path, *options, check=True).stdout)["results"]
        assert rows[0]["language"].startswith("calc (CalcParser")
        assert rows[0].get("view", "labels") == "labels"
    model = train(tmp_path, "treelstm-paper", language=parser, limit=30)
    assert score(tmp_path / "0.calc", model, language=parser).functions
    with pytest.raises(AstonishError, match="the model is for calc"):
        score(tmp_path / "other.py", model)


@pytest.mark.external
def test_a_snippet_is_parsed_from_its_own_rule(folder, tmp_path):
    (tmp_path / "rows.jsonl").write_text(json.dumps({"code": "  a + 1", "language": "calc"}))
    (corpus,) = load_corpus(tmp_path, AntlrParser(folder, "sum", "calc")).corpora.values()
    assert corpus.entries[0].functions == (("<anonymous>@1", 1, 1, 0),)


@pytest.mark.external
def test_bad_settings_name_the_cause(folder):
    with pytest.raises(AstonishError, match="its first is file"):
        AntlrParser(folder, "unit", "calc")
    with pytest.raises(AstonishError, match="--language"):
        AntlrParser(folder, "file")


def test_a_folder_without_a_parser_says_how_to_make_one(tmp_path):
    with pytest.raises(AstonishError, match="antlr4 -Dlanguage=Python3"):
        AntlrParser(tmp_path, "file")
    (tmp_path / "BadLexer.py").write_text("this.x")
    with pytest.raises(AstonishError, match="cannot load"):
        AntlrParser(tmp_path, "file")
