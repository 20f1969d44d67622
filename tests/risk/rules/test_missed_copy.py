import pytest
from slips import applied, only, reviewed, sides

from astonish import check

READ = """\
def read(self, size):
    data = self.stream.receive(size)
    -|if len(data) > self.limit:
    +|if len(data) >= self.limit:
        raise Overflow(size)
    self.count += len(data)
    return data
"""
OLD, NEW = sides(READ)


def asynchronous(text):
    return text.replace("def ", "async def ").replace("self.stream", "await self.stream")


def test_an_async_twin_gets_the_edit(repo):
    finding = only(reviewed(repo, {"sync.py": READ, "aio.py": asynchronous(OLD)}), "missed-copy")
    assert (finding.line.path, finding.line.line) == ("sync.py", 3)
    assert "its twin `read` at aio.py:3" in finding.message
    assert [(one.path, one.line) for one in finding.evidence] == [("aio.py", 3)]
    assert applied(repo, finding) == asynchronous(NEW)


def test_an_insertion_is_carried_over_in_the_copys_own_names_and_depth(repo):
    method = """\
  int put({kind} {name}) {{
    int slot = table.find({name});
{guard}    table.store(slot, {name});
    count += weigh({name});
    return slot;
  }}
"""
    guard = "    +|if (slot < 0) slot = table.grow(key);\n"
    text = "class A {\n%s%s}\n" % (  # noqa: UP031
        method.format(kind="int", name="key", guard=guard),
        method.format(kind="long", name="id", guard=""),
    )
    finding = only(reviewed(repo, {"A.java": text}, "Fix a crash when the table is full"), "missed-copy")
    assert "table.find(id);\n    if (slot < 0) slot = table.grow(id);\n    table.store" in applied(
        repo, finding
    )


def test_the_one_place_left_out_of_a_series_is_found(repo):
    functions = [
        (
            f"def {name}(row):\n    {first}\n    -|key = row.name.lower()\n"
            f"    +|key = row.name.casefold()\n    {last}\n"
        )
        for name, first, last in [
            ("add", "lock()", "table[key] = row"),
            ("drop", "log(row)", "del table[key]"),
        ]
    ]
    left = "def find(row):\n    warm_up()\n    key = row.name.lower()\n    return table.get(key)\n"
    finding = only(
        reviewed(repo, {"a.py": "\n\n".join([*functions, left])}, "Fix keys with ß"), "missed-copy"
    )
    assert "made in 2 places" in finding.message
    assert finding.suggestion == "    key = row.name.casefold()"


@pytest.mark.parametrize(
    "other",
    [
        READ.replace("read", "peek"),
        NEW.replace("read", "peek"),
        OLD.replace("read", "peek").replace("self.limit", "self.peek_limit"),
        "def peek(self, data):\n    if len(data) > self.limit:\n        data = trim(data)\n    show(data)\n",
    ],
    ids=["edited-too", "has-it", "other-constant", "no-copy"],
)
def test_code_that_needs_no_edit_is_no_finding(repo, other):
    assert reviewed(repo, {"a.py": READ, "b.py": other}) == []


def test_an_edit_that_needs_a_name_of_its_own_function_is_no_finding(repo):
    text = READ.replace(">= self.limit", "> self.limit + slack").replace("size):", "size, slack):")
    assert reviewed(repo, {"a.py": text, "b.py": OLD}, "Fix the limit") == []


def test_check_lists_a_fix_until_the_copy_has_it(repo):
    reviewed(repo, {"sync.py": READ, "aio.py": asynchronous(OLD)}, "Fix an overflow at the limit")
    fix = repo.head
    repo.commit("Add more", {"b.py": "x = 1\n"})
    finding = only(check(repo).findings, "missed-copy")
    assert (finding.line.path, finding.line.line, finding.evidence[0].commit) == ("aio.py", 3, fix)
    assert check(repo, paths="sync.py").findings == []
    repo.write({"aio.py": applied(repo, finding)})
    assert check(repo).findings == []


def test_a_dropped_await_is_no_edit_to_copy(repo):
    twin = asynchronous(OLD)
    text = twin.replace("    data = await", "    +|data = self.stream.receive(size)\n    -|data = await")
    assert "missed-copy" not in [one.rule for one in reviewed(repo, {"a.py": text, "b.py": twin})]


def test_half_of_a_move_is_not_suggested(repo):
    count = "self.count += weigh(data, size)\n"
    text = OLD.replace("    self.count += len(data)\n", f"    -|{count}")
    text = text.replace("    if len", f"    +|if data:\n        +|{count}    if len")
    assert reviewed(repo, {"a.py": text, "b.py": sides(text)[0]}, "Fix the count") == []


@pytest.mark.parametrize("message", ["Add type hints", "Fix the limit of the async reader"])
def test_a_message_can_keep_an_edit_to_its_place(repo, message):
    assert reviewed(repo, {"sync.py": READ, "aio.py": asynchronous(OLD)}, message) == []


def test_properties_that_give_their_own_fields_are_no_copies(repo):
    getter = "    def {0}(self):\n        {1}return self.parts.reference.{0} or DEFAULTS.empty.text\n"
    edited = (
        getter.format("host", "-|")
        + "        +|return unquote(self.parts.reference.host or DEFAULTS.empty.text)\n"
    )
    assert reviewed(repo, {"a.py": f"class Url:\n{edited}\n{getter.format('scheme', '')}"}, "Fix hosts") == []


def test_a_copy_is_never_told_to_drop_its_guard(repo):
    text = NEW.replace("    data =", "    -|if not self.is_open:\n        -|return self.reopen()\n    data =")
    findings = reviewed(repo, {"sync.py": text, "aio.py": asynchronous(sides(text)[0])})
    (finding,) = [one for one in findings if one.rule == "missed-copy"]
    assert finding.message == "This removes a check that is still in its twin `read` at aio.py:2."
    assert finding.suggestion is None
