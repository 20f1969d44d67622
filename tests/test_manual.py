"""The examples in the manual run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from mutant_reports import save, stryker
from repos import astonish
from samples import function, module, write_project
from typer.testing import CliRunner

from astonish.cli.main import app

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = [
    found for page in PAGES for found in re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)
]


# These need a network, Java or a cluster, and have tests of their own.
NEEDS_MORE = re.compile("https://|--antlr|--scheduler")


def commands(page):
    blocks = "".join(re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL))
    lines = re.findall(r"^astonish ([^|\n]*)", blocks, re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines if not NEEDS_MORE.search(line)]


def csv_of(rows):
    return "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in rows)


@pytest.fixture
def workplace(project, monkeypatch):
    """Every file that the examples name."""
    monkeypatch.chdir(project.path)
    project.git("tag", "v2.0", "HEAD~9")
    project.git("reset", "--hard", "HEAD~2")
    project.commit("Add a limit", {"app/limit.py": "def is_over(count):\n    return count > LIMIT\n"})
    project.edit("APP-1 Mend a bound", "app/limit.py", ">", ">=")
    folders = ["src", "mine", "ours", "theirs", "others", "corpora", "../other-project"]
    for seed, folder in enumerate(folders):
        project.write({f"{folder}/m{n}.py": module(10 * seed + n, 2) for n in range(5)})
    names = project.git("rev-list", "--no-merges", "HEAD").split()
    sentences = "".join(f"the {n % 7} of {n % 11} is {n}\n" for n in range(300))
    bugs = "Issue key,Issue Type\nAPP-1,Bug\n"
    project.write(
        {
            "src/parser.py": "def parse(text):\n" + "    text = text.strip()\n" * 45,
            **dict.fromkeys(["brown.txt", "tokens.txt", "test.txt"], sentences),
            **dict.fromkeys(["bugs.csv", "lang-bugs.csv"], bugs),
            "commits.csv": "commit,buggy\n" + "".join(f"{c},{n % 3 == 0}\n" for n, c in enumerate(names)),
            "lines.csv": f"commit,path,line\n{names[0]},app/limit.py,2\n",
            "functions.csv": csv_of(
                [("task", "author", "code"), *((n // 2, n % 2, function(n)) for n in range(20))]
            ),
            "pairs.csv": csv_of([("buggy", "fixed"), *((function(n), function(n, 6)) for n in range(10))]),
            "sentences.conllu": "".join(f"1\t{n}\t_\tNUM\t_\t_\t0\troot\t_\t_\n\n" for n in range(20)),
            "java.model": (ROOT / "tests/formats/treelstm-format2.model").read_bytes(),
            "reports/mutation/mutation.json": "",
        }
    )
    for name in ("v1.json", "v2.json", "reports/mutation/mutation.json"):
        save(project.path / name, stryker())
    shutil.copytree(".git", "commons-lang/.git")


@pytest.mark.usefixtures("workplace")
@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_commands_succeed_in_order(page):
    for arguments in commands(page):
        done = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert (done.exit_code, bool(done.stdout)) == (0, True), (arguments, done.output)


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_example_prints_something(example, repo, monkeypatch, capsys):
    write_project(repo.path / "src")
    repo.commit("Start")
    monkeypatch.chdir(repo.path)
    exec(example, {})
    assert capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for name, anchor in re.findall(r"\]\(([\w/.-]+)(?:#([\w-]+))?\)", page.read_text()):
        headings = re.findall(r"^#+ (.*)", (page.parent / name).read_text(errors="replace"), re.MULTILINE)
        assert not anchor or anchor in [
            re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
        ]


def test_the_readmes_sample_is_real_output(project):
    cart = (
        "def total(items, coupon):\n"
        "    price = sum(item.price for item in items)\n"
        "    return price - coupon.value\n"
    )
    project.commit("Add a cart", {"shop/cart.py": cart})
    project.edit(
        "Fix negative totals", "shop/cart.py", "price - coupon.value", "max(price - coupon.value, 0)"
    )
    discount = (
        "    for item in items:\n"
        "        if item.count >= BULK and not coupon.exclusive:\n"
        "            price -= item.price * item.count * RATE\n"
    )
    project.commit(
        "Give a discount on bulk orders",
        {"shop/cart.py": cart.replace("    return", f"{discount}    return")},
    )
    (sample,) = re.findall(r"```text\n\$ astonish risk HEAD\n(.*?)```", PAGES[0].read_text(), re.DOTALL)
    assert astonish("risk", "HEAD", cwd=project).stdout == sample
