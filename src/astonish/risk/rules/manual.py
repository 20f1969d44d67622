"""The manual's page of rules, made from their docstrings. As a script, it prints that page."""

from collections.abc import Sequence

from astonish.risk.rules import RULES, Rule
from astonish.risk.rules.protocol import Inspecting

_INTRODUCTION = """\
<!-- Made from the rules' docstrings: python -m astonish.risk.rules.manual > docs/rules.md -->

# Rules

A rule reports one fact that takes seconds to check, with evidence from the project itself. Rules read
[the product's code](first-run.md#the-products-code), and so leave out tests. In a change they report only
what that change brings. They pass over a change of more than 100 files or 10,000 new lines, unless a
[gate](reviews.md#gates) is set on them. In a language that is not [parsed](languages.md), only `undoes-fix`
runs.

[Results](results.md#rules) says how often each rule fires and how often it is right.
[Settings](settings.md) says how to turn one off, and [Adding a rule](adding-a-rule.md) how to write one.
"""


def manual_page(rules: Sequence[Rule]) -> str:
    rows = [
        f"| [`{rule.id}`](#{rule.id}) | {rule.documentation.splitlines()[0]} | "
        f"{'yes' if isinstance(rule, Inspecting) else 'no'} |\n"
        for rule in rules
    ]
    table = "| Rule | What it finds | Also in `astonish check` |\n|---|---|---|\n" + "".join(rows)
    return "\n".join([_INTRODUCTION, table, *(f"## {rule.id}\n\n{rule.documentation}\n" for rule in rules)])


if __name__ == "__main__":
    print(manual_page(RULES), end="")
