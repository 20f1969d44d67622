"""Made-up kill matrices, written as each tool writes them."""

import json
from xml.sax.saxutils import escape

NOUNS = ("price", "weight", "height", "count", "margin", "total", "speed", "delay", "angle", "width")
CHANGES = (("ArithmeticOperator", "a + b", "a - b"), ("EqualityOperator", "a < b", "a <= b"))


def stryker(nouns=NOUNS[:6], blank_lines=0):
    """Every test covers everything, and kills the sum of its own noun; "edge" kills its comparison too."""
    names = [f"{noun} {case}" for noun in nouns for case in ("works", "edge")]
    lines, mutants = [""] * blank_lines, []
    for noun in nouns:
        lines.append(f"function {noun}Of(a, b) {{")
        for operator, before, after in CHANGES:
            lines.append(f"  keep({before});")
            cases = ("works", "edge") if "+" in before else () if noun == "height" else ("edge",)
            mutants.append(
                {
                    "id": str(len(mutants)),
                    "mutatorName": operator,
                    "replacement": after,
                    "location": {
                        "start": {"line": len(lines), "column": 8},
                        "end": {"line": len(lines), "column": 13},
                    },
                    "status": "Killed" if cases else "Survived",
                    "coveredBy": [str(number) for number in range(len(names))],
                    "killedBy": [str(names.index(f"{noun} {case}")) for case in cases],
                }
            )
        lines.append("}")
    return {
        "schemaVersion": "1.0",
        "files": {"src/shop.js": {"language": "javascript", "source": "\n".join(lines), "mutants": mutants}},
        "testFiles": {
            "test/shop.js": {"tests": [{"id": str(n), "name": name} for n, name in enumerate(names)]}
        },
    }


def mutants_of(document):
    return document["files"]["src/shop.js"]["mutants"]


def save(path, document):
    path.write_text(json.dumps(document))
    return path


JAVA = "package shop;\nclass Cart {\n  int sum(int a, int b) {\n    return a > 0 ? a + b : 0;\n  }\n}\n"


def java_source(folder):
    for package, code in (("shop", JAVA), ("other", "class Cart {}\n")):
        (folder / "src/main/java" / package).mkdir(parents=True)
        (folder / "src/main/java" / package / "Cart.java").write_text(code)
    return folder


def pit(*mutations, file="Cart.java"):
    """Each mutation is a status and its lists of tests, by tag."""
    elements = [
        f"<mutation detected='true' status='{status}'><sourceFile>{file}</sourceFile>"
        "<mutatedClass>shop.Cart</mutatedClass><mutatedMethod>sum</mutatedMethod>"
        "<methodDescription>(II)I</methodDescription><lineNumber>4</lineNumber>"
        f"<mutator>org.pitest.mutators.MathMutator</mutator><indexes><index>{number}</index></indexes>"
        f"<blocks><block>{number}</block></blocks>"
        + "".join(f"<{tag}>{escape('|'.join(tests))}</{tag}>" for tag, tests in lists.items())
        + "<description>removed call to java/util/List::add</description></mutation>"
        for number, (status, lists) in enumerate(mutations)
    ]
    return "\n".join(['<?xml version="1.0" encoding="UTF-8"?>', "<mutations>", *elements, "</mutations>"])


MAJOR = {
    "mutants.log": "1:AOR:+(int,int):-(int,int):shop.Cart@sum(int,int):4:a + b |==> a - b\n"
    "2:STD:<RETURN>:<NO-OP>:shop.Cart$Inner@sum(int,int):4:57:a > 0 ? a + b : 0 |==> <NO-OP>\n"
    "3:LVR:0:POS:shop.Cart:4:0 |==> 1\n",
    "testMap.csv": "TestNo,TestName,Runtime\n1,shop.CartTest[adds],3\n2,shop.CartTest::isZero,1\n",
    "covMap.csv": "TestNo,MutantNo\n1,1\n1,2\n2,2\n",
    "killMap.csv": "TestNo,MutantNo,[FAIL | TIME | EXC]\n2,2,FAIL\n",
}


def major(folder, without=()):
    for name, text in MAJOR.items():
        if name not in without:
            (folder / name).write_text(text)
    return folder
