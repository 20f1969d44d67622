"""The walk through a first run shows real output, and the examples in the guides to adding a part work."""

import re
import shlex
from pathlib import Path
from xml.etree.ElementTree import fromstring

import pytest
import slips
from repos import CALCULATOR
from typer.testing import CliRunner

from astonish import assess, check
from astonish.cli.main import app
from astonish.risk import rule_choice
from astonish.risk.models.catalogue import MODELS

DOCS = Path(__file__).parent.parent / "docs"

ORDERS = """\
def refund(order_id, amount):
    order = find_order(order_id)
    if order is None:
        raise UnknownOrder(order_id)
    order.balance -= amount
    return order.save()
"""
LABELS = """\
def draw_box(width, height):
    return Box(width * SCALE, height * SCALE)


def print_label(parcel):
    return draw_box(parcel.height, parcel.width)
"""


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)


def example(page, number=0):
    """The names that one of a guide's listings defines."""
    names = {"__name__": __name__}
    exec(blocks(page, "py")[number], names)
    return names


def test_the_first_run_shows_real_output(project, monkeypatch):
    monkeypatch.chdir(project.path)
    project.commit("Add refunds and labels", {"shop/orders.py": ORDERS, "shop/labels.py": LABELS})
    project.edit(
        "Fix refunds above the balance", "shop/orders.py", "amount\n", "min(amount, order.balance)\n"
    )
    orders = project.path / "shop/orders.py"
    guard = "    if order is None:\n        raise UnknownOrder(order_id)\n"
    receipt = "    send_receipt(order_id, amount)\n"
    orders.write_text(orders.read_text().replace(guard, "").replace("    return", f"{receipt}    return"))
    first, dismissed, checked = blocks("first-run.md", "text")

    def run(sample):
        command, _, expected = sample.partition("\n")
        printed = CliRunner().invoke(app, shlex.split(command)[2:], catch_exceptions=False).stdout
        if expected.endswith("…\n"):
            expected = expected.removesuffix("…\n")
            printed = printed[: len(expected)]
        assert printed == expected

    run(first)
    (project.path / ".astonish.toml").write_text(blocks("first-run.md", "toml")[0])
    run(dismissed)
    run(checked)


def test_the_example_rule_passes_its_example_test(repo, monkeypatch):
    rule = example("adding-a-rule.md")["SelfComparison"]()
    monkeypatch.setattr(slips, "RULES", (*slips.RULES, rule))
    example("adding-a-rule.md", 1)["test_a_name_compared_with_itself_is_found"](repo)
    monkeypatch.setattr(rule_choice, "RULES", [rule])
    assert [finding.message for finding in check(repo).findings] == ["`low` is compared with itself."]


def test_the_example_model_ranks_a_change(repo, monkeypatch):
    monkeypatch.setitem(MODELS, "by-length", example("adding-a-risk-model.md")["ByLength"])
    repo.commit("Start", {"calc.py": CALCULATOR})
    (commit,) = assess(repo, "HEAD", model="by-length").commits
    assert commit.risk == pytest.approx(6 / 106, abs=1e-6)
    assert sum(function.risk for function in commit.functions) == pytest.approx(commit.risk, abs=1e-5)


def test_the_example_format_writes_xml(repo):
    repo.commit("Start", {"labels.py": LABELS})
    (text,) = example("adding-a-format.md")["junit_lines"](check(repo))
    assert [case.get("name") for case in fromstring(text).iter("testcase")] == ["labels.py:6"]
