from textwrap import dedent

import pytest
from slip_cases import GUARDS
from slips import applied, only, reviewed, sides


@pytest.mark.parametrize("name", GUARDS)
def test_a_guard_that_goes_is_found_in_every_language(repo, name):
    finding = only(reviewed(repo, {name: GUARDS[name]}), "dropped-check")
    assert "`user` is still used" in finding.message
    assert "user" in finding.evidence[0].code
    assert finding.line.deleted
    assert applied(repo, finding) == sides(GUARDS[name])[0]


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        (
            "a.go",
            (
                "package a\nfunc f() error {\n\terr := save()\n\t-|if err != nil {\n\t\t-|return err\n"
                "\t-|}\n\treturn nil\n}\n"
            ),
            "nothing looks at what `err` gets",
        ),
        (
            "a.js",
            "function f(a) {\n  -|if (a && a.size > 0) {\n  +|if (a.size > 0) {\n    go();\n  }\n}\n",
            "`a` is still used",
        ),
        (
            "a.py",
            "def f(a):\n    -|if a is not None:\n        -|a.close()\n    +|a.close()\n    done()\n",
            "`a` is still used",
        ),
        (
            "a.py",
            (
                "def drop(user, table):\n    -|if not user.is_admin:\n        -|raise Denied()\n"
                "    table.drop()\n"
            ),
            "still reached",
        ),
    ],
)
def test_other_ways_to_lose_a_check(repo, name, text, words):
    assert words in only(reviewed(repo, {name: text}), "dropped-check").message


@pytest.mark.parametrize(
    "text",
    [
        "def f(a):\n    -|if a is None:\n    +|if not a:\n        return 0\n    return a.size\n",
        "def f(a):\n    -|if a is None:\n        -|return 0\n    +|a = a or Empty()\n    return a.size\n",
        (
            "def f(a):\n    -|if a is None:\n        -|raise Bad('it is missing')\n"
            "    +|require(a)\n    return a.size\n"
        ),
        (
            "def f(a):\n    if a is None:\n        return 0\n    go()\n    -|if a is None:\n"
            "        -|return 0\n    return a.size\n"
        ),
        "def f(a):\n    -|if a is None:\n        -|return 0\n    -|go(a.size)\n    return 1\n",
        (
            "def f():\n    -|a = find()\n    +|a = find_or_make()\n    -|if a is None:\n"
            "        -|return 0\n    return a.size\n"
        ),
        "def f():\n    a = find()\n    -|if a is not None:\n    +|if a:\n        return a\n",
        (
            "def f(item):\n    -|if item is None:\n        -|return 0\n    return item.size\n\n\n"
            "def g(item):\n    +|if item is None:\n        +|return 0\n    return f(item)\n"
        ),
        "def f(a):\n    if a is None:\n        return 0\n    -|return (a or B).size\n    +|return a.size\n",
        "def f():\n    -|code = save()\n    -|if code:\n        -|return code\n    +|return save()\n",
        "def f(a):\n    -|if a.is_short():\n        -|return quickly(a)\n    return slowly(a)\n",
    ],
    ids=[
        "rewritten",
        "default",
        "helper",
        "doubled",
        "use-gone",
        "new-source",
        "retested",
        "to-caller",
        "checked-above",
        "returned",
        "short-cut",
    ],
)
def test_a_check_that_is_made_up_for_is_no_finding(repo, text):
    assert reviewed(repo, {"a.py": text}) == []


@pytest.mark.parametrize(("message", "count"), [("Remove a redundant check", 0), ("Always send the mail", 1)])
def test_a_message_can_say_that_it_is_meant(repo, message, count):
    assert len(reviewed(repo, {"a.py": GUARDS["a.py"]}, message)) == count


GO = """\
    package a
    func (s *Store) f(path string) error {
    \tdata, err := read(path)
    \tif err != nil {
    \t\treturn err
    \t}
    %s
    \tif err := s.flush(data); err != nil {
    \t\treturn err
    \t}
    \treturn nil
    }
    """
GONE = "\t-|if err != nil {\n\t\t-|return err\n\t-|}"


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (f"\tfile, err := open(path)\n{GONE}\n\ts.keep(file)", "nothing looks at what `err`"),
        (f"\t-|file, err := open(path)\n{GONE}\n\t+|file, _ := open(path)\n\ts.keep(file)", "nothing looks"),
        (
            "\t-|if err := s.lock(path, data); err != nil {\n\t\t-|return err\n\t-|}\n\t+|s.lock(path, data)",
            "nothing",
        ),
        (
            "\t-|if s.seen == nil {\n\t\t-|s.seen = make(Set)\n\t-|}\n\ts.seen[path] = true",
            "`s.seen` is still",
        ),
        ('\t-|if !s.isOpen() {\n\t\t-|return errors.New("closed")\n\t-|}', "still reached"),
    ],
    ids=["reassigned", "blanked", "inline", "lazy-map", "state"],
)
def test_a_check_among_others_like_it(repo, lines, words):
    text = dedent(GO) % lines
    assert words in only(reviewed(repo, {"a.go": text}), "dropped-check").message


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", "def f(a):\n    -|size = a.size if a else 0\n    +|size = a.size\n    go(size)\n"),
        ("a.js", "function f(a) {\n  -|go(a ? a.size : 0);\n  +|go(a.size);\n}\n"),
        ("a.js", "function f(a) {\n  -|return a && a.size > 0;\n  +|return a.size > 0;\n}\n"),
        ("a.rb", "def f(a)\n  -|while a && a.more?\n  +|while a.more?\n    go\n  end\nend\n"),
        (
            "a.py",
            "def f(a):\n    -|if a and a.done:\n    +|if a.done:\n        go()\n    else:\n        wait()\n",
        ),
        ("a.py", "def f(a=None):\n    -|if a is None:\n        -|a = []\n    a.append(1)\n    return a\n"),
    ],
    ids=["conditional", "ternary", "returned", "loop", "with-else", "default"],
)
def test_a_guard_inside_an_expression_or_with_a_default(repo, name, text):
    finding = only(reviewed(repo, {name: text}), "dropped-check")
    assert "`a` is still used" in finding.message
    assert applied(repo, finding) == sides(text)[0]


def test_a_check_that_moves_into_a_callee_is_no_finding(repo):
    text = """\
        def load(stream, kind):
            -|if kind == "":
                -|raise Bad("no type")
            return decode(stream, kind)


        def decode(stream, name):
            +|if not name:
                +|raise Bad("cannot tell the type")
            return DECODERS[name](stream)
        """
    assert reviewed(repo, {"a.py": text}) == []


def test_a_message_can_name_what_goes(repo):
    text = (
        "def vary(field):\n    -|if not field:\n        -|raise Bad('vary() needs a field')\n    go(field)\n"
    )
    assert reviewed(repo, {"a.py": text}, "Remove the form of res.vary() without arguments") == []


def test_respelling_the_next_line_does_not_hide_a_lost_guard(repo):
    text = """\
        function suggest(word, candidates) {
          -|if (!candidates) return '';
          note(word);
          -|candidates = Array.from(new Set(candidates));
          +|candidates = [...new Set(candidates)];
          return nearest(word, candidates);
        }
        """
    assert "`!candidates` is gone" in only(reviewed(repo, {"a.js": text}), "dropped-check").message


@pytest.mark.parametrize(
    ("name", "header", "checked", "forced"),
    [
        (
            "a.swift",
            "func f(name: A) -> Int",
            "guard let user = find(name) else { return 0 }",
            "let user = find(name)!",
        ),
        (
            "a.kt",
            "fun f(name: A): Int",
            "val user = repo.find(name) ?: return 0",
            "val user = repo.find(name)!!",
        ),
    ],
)
def test_a_check_that_gives_way_to_force(repo, name, header, checked, forced):
    text = f"{header} {{\n  -|{checked}\n  +|{forced}\n  return user.age\n}}\n"
    finding = only(reviewed(repo, {name: text}), "dropped-check")
    assert "find(name)` has a value is gone" in finding.message
    assert applied(repo, finding) == sides(text)[0]
