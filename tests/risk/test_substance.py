"""Moves and renamed locals are next to no risk, and a deletion has a place."""

import pytest
from repos import astonish, tangle

from astonish import assess

KEPT = "".join(f"def keep_{n}(a):\n    return a.size * {n}\n\n\n" for n in range(30))
HANDLER = """\
def handle(request, key):
    body = request.read()
    if not verify(body, request.signature, key):
        raise Forbidden("bad signature")
    event = parse(body)
    return dispatch(event)
"""


def after(repo, before, files):
    repo.commit("Start", before)
    repo.commit("Change", files)
    return assess(repo, "HEAD", top=0).commits[0]


def test_a_split_module_is_not_new_code_but_an_edit_on_the_way_is(repo):
    short = "def first(a):\n    return a.head\n"
    whole = {"a.py": f"import os\n{KEPT}{tangle()}\n\n{short}"}
    moved = after(repo, whole, {"a.py": KEPT, "b.py": tangle(), "c.py": short})
    assert (moved.lines, moved.risk < 0.05) == ([], True)
    assert moved.reasons[0].startswith("Only moves code")
    method = "class B:\n" + "".join(f"    {line}\n" for line in tangle().splitlines())
    edited = after(
        repo,
        whole | {"b.py": None, "c.py": None},
        {"a.py": KEPT + short, "b.py": method.replace("> bound_7", ">= bound_7")},
    )
    assert [line.code.strip() for line in edited.lines if not line.deleted] == [
        "if tangle_7[key] >= bound_7 and not seen:",
        "class B:",
    ]


def test_a_copy_a_dedent_and_a_move_out_of_the_tests_are_new(repo):
    copied = after(
        repo,
        {"a.py": KEPT + HANDLER, "tests/b.py": tangle()},
        {"a.py": KEPT, "b.py": HANDLER, "c.py": HANDLER},
    )
    assert len(copied.lines) == 6
    slipped = tangle().replace("\n    return total", "\n        return total")
    assert len(after(repo, {"d.py": KEPT + tangle()}, {"d.py": KEPT, "e.py": slipped}).lines) >= 1
    assert len(after(repo, {"e.py": None}, {"tests/b.py": "\n", "a.py": KEPT + tangle()}).lines) > 40


@pytest.mark.parametrize("slip", ["rm -r $out /old", "rm -r '$out'/old"])
def test_a_space_or_a_quote_that_comes_on_the_way_is_new(repo, slip):
    kept = "".join(f"step_{n}() {{\n  run {n} now\n}}\n" for n in range(30))
    clean = 'clean() {\n  stop "$1" now\n  wait_for "$1" 5\n  rm -r $out/old\n  echo "$1" done\n}\n'
    files = {"a.sh": kept, "b.sh": clean.replace("rm -r $out/old", slip)}
    assert slip in [line.code.strip() for line in after(repo, {"a.sh": kept + clean}, files).lines]


RENAMED = {
    "a.py": "def f(AA):\n    BB = 0\n    for CC in AA:\n        if CC.size > BB:\n"
    "            BB = CC.size\n    return f'{BB}'\n",
    "a.js": "function f(AA) {\n  let BB = 0;\n  for (const CC of AA) {\n"
    "    if (CC.size > BB) BB = CC.size;\n  }\n  return BB;\n}\n",
    "a.ts": "function f(AA: T[]) {\n  let BB = 0;\n  for (const CC of AA) {\n"
    "    if (CC.size > BB) BB = CC.size;\n  }\n  return BB;\n}\n",
    "A.java": "class A {\n int f(List<T> AA) {\n  int BB = 0;\n  for (T CC : AA) {\n"
    "   if (CC.size > BB) BB = CC.size;\n  }\n  return BB;\n }\n}\n",
    "A.cs": "class A {\n int F(List<T> AA) {\n  var BB = 0;\n  foreach (var CC in AA) {\n"
    "   if (CC.Size > BB) BB = CC.Size;\n  }\n  return BB;\n }\n}\n",
    "a.go": "package a\nfunc f(AA []T) int {\n\tBB := 0\n\tfor _, CC := range AA {\n"
    "\t\tBB += CC.size\n\t}\n\treturn BB\n}\n",
    "a.c": "int f(int *AA) {\n int BB = 0;\n for (int CC = 0; CC < 9; CC++)\n  BB += AA[CC];\n"
    " return BB;\n}\n",
    "a.cpp": "int f(const V &AA) {\n int BB = 0;\n for (auto &CC : AA)\n  BB += CC.size;\n return BB;\n}\n",
    "a.rs": "fn f(AA: &[T]) -> u32 {\n let mut BB = 0;\n for CC in AA {\n  BB += CC.size;\n }\n BB\n}\n",
    "a.kt": "fun f(AA: List<A>): Int {\n var BB = 0\n for (CC in AA) {\n  BB += CC.size\n }\n return BB\n}\n",
    "a.swift": "func f(_ AA: [A]) -> Int {\n var BB = 0\n for CC in AA {\n  BB += CC.size\n }\n"
    " return BB\n}\n",
    "a.rb": "def f(AA)\n  BB = 0\n  AA.each do |CC|\n    BB += CC.size\n  end\n  BB\nend\n",
    "a.php": "<?php\nfunction f($AA) {\n $BB = 0;\n foreach ($AA as $CC) {\n  $BB += $CC->size;\n"
    " }\n return $BB;\n}\n",
}


def named(text, *names):
    for mark, name in zip(("AA", "BB", "CC"), names, strict=True):
        text = text.replace(mark, name)
    return text


def test_renaming_locals_is_next_to_no_risk_in_every_language(repo):
    old, new = (
        {path: named(text, *names) for path, text in RENAMED.items()}
        for names in (("xs", "m", "x"), ("items", "size", "item"))
    )
    change = after(repo, old, new)
    # Only there can a caller have passed the parameter by its old name.
    assert sorted((line.path, line.line) for line in change.lines) == [("A.cs", 2), ("a.kt", 1), ("a.py", 1)]
    assert 0 < change.risk < 0.06
    (go,) = assess(repo, "HEAD", paths=["a.go"]).commits
    assert (go.reasons, go.risk < 0.02) == (["Only renames code (5 lines)"], True)


@pytest.mark.parametrize(
    ("old", "new", "lines"),
    [
        ("a = g()\n    h(a)\n    return a", "b = g()\n    h(b)\n    return a", [2, 3]),  # one use is missed
        ("a = g()\n    h(a)\n    return a", "x = g()\n    h(x)\n    return x", [2, 3, 4]),  # x was taken
        ("a = min(x)\n    return min(a)", "a = max(x)\n    return max(a)", [2, 3]),  # no local
        ("a = g()\n    h(a)\n    return a > 1", "b = g()\n    h(b)\n    return b >= 1", [4]),
        ("a = g(x)\n    b = g(a)\n    return a - b", "c = g(x)\n    d = g(c)\n    return d - c", [2, 3, 4]),
        ("a = 0\n    if x:\n        h()\n        h(a)", "b = 0\n    if x:\n        h()\n    h(b)", [5]),
        ("global a\n    a = x\n    return a", "global b\n    b = x\n    return b", [2, 3, 4]),
    ],
)
def test_what_only_looks_like_a_rename_is_ranked(repo, old, new, lines):
    change = after(repo, *({"a.py": f"def f(x):\n    {body}\n"} for body in (old, new)))
    assert sorted(line.line for line in change.lines if not line.deleted) == lines


def test_a_deleted_check_is_ranked_and_shown_where_it_stood(repo):
    check = "".join(HANDLER.splitlines(keepends=True)[2:4])
    added = after(repo, {"a.py": HANDLER.replace(check, "")}, {"a.py": HANDLER})
    repo.edit("Simplify", "a.py", check, "")
    change = assess(repo, "HEAD").commits[0]
    (line,) = change.lines
    assert (line.line, line.code, line.function) == (3, "    event = parse(body)", "handle")
    assert (line.deleted, line.risk, change.functions[0].risk) == (
        check.splitlines(),
        change.risk,
        change.risk,
    )
    assert change.risk > 0.8 * added.risk
    assert change.reasons[0].startswith("Deletes 2 lines of code from 1 function")
    for name in ("text", "markdown"):
        shown = astonish("risk", "HEAD", "--format", name, cwd=repo).stdout
        assert "if not verify(body" in shown


@pytest.mark.parametrize(
    ("old", "new", "near", "first"),
    [
        ("    if ok(x):\n        send(x)\n", "    send(x)\n", 2, "if ok(x):"),
        ("    send(x)\n    close(x)\n", "    send(x)\n", 2, "close(x)"),
        ("    if not x:\n        return\n    send(x)\n", "    send(x, 1)\n", 2, "if not x:"),
    ],
)
def test_other_deletions(repo, old, new, near, first):
    change = after(repo, *({"a.py": f"def f(x):\n{body}\n\n{KEPT}"} for body in (old, new)))
    assert [(line.line, line.deleted[0].strip()) for line in change.lines if line.deleted] == [(near, first)]


def test_deleting_whole_functions_weighs_less_than_deleting_a_check(repo):
    change = after(
        repo,
        {"a.py": KEPT + tangle(), "b.py": HANDLER},
        {"a.py": KEPT, "b.py": HANDLER.replace("    event = parse(body)\n", "")},
    )
    assert [line.path for line in change.lines] == ["b.py", "a.py"]


def test_a_function_that_moves_and_takes_a_new_name_is_not_new_nor_are_its_calls(repo):
    user = "def serve(request):\n    return handle(request, KEY) or handler(request)\n"
    old, moved = {"a.py": KEPT + HANDLER, "b.py": user}, (HANDLER + user).replace("handle(", "_handle(")
    assert after(repo, old, {"a.py": KEPT, "b.py": moved}).lines == []
    in_place = {path: text.replace("handle(", "accept(") for path, text in old.items()}
    assert after(repo, old, in_place).lines == []
    slipped = in_place | {"b.py": user.replace("handler(", "accept(")}
    assert [line.path for line in after(repo, old, slipped).lines] == ["b.py"]


def test_a_function_renamed_without_any_call_is_ranked(repo):
    text = "class A:\n    def __eq__(self, other):\n        return self.key == other.key\n"
    assert [line.line for line in after(repo, {"a.py": text}, {"a.py": text.replace("eq", "ne")}).lines] == [
        2
    ]


CHECKS = "    verify(user, key)\n    require(user.owns(item))\n    check_quota(user, item)\n"
WORK = "".join(f"    step_{n}(user, item)\n" for n in range(6))
FIRST, SECOND = "def first(user, item):\n", "\n\ndef second(user, item):\n    log(user, item)\n"


@pytest.mark.parametrize(
    ("files", "ranked"),
    [
        ({"a.py": FIRST + WORK + CHECKS + SECOND}, 3),
        ({"a.py": FIRST + WORK + SECOND + CHECKS}, 3),
        ({"a.py": FIRST + WORK + SECOND, "b.py": SECOND + CHECKS}, 4),
        ({"a.py": SECOND + "\n\n" + FIRST + CHECKS + WORK}, 0),
        ({"a.py": f"{FIRST}    checks(user, item)\n{WORK}{SECOND}\n\ndef checks(user, item):\n{CHECKS}"}, 2),
    ],
)
def test_statements_that_change_their_order_or_their_function_are_ranked(repo, files, ranked):
    change = after(repo, {"a.py": FIRST + CHECKS + WORK + SECOND, "b.py": SECOND}, files)
    assert len(change.lines) == ranked
