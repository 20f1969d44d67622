"""The rules that need a history or a habit, in the languages whose functions are read in their own ways."""

import pytest
from slip_cases import many
from slips import findings_of, only, reviewed, sides

FUNCTIONS = {
    "a.kt": "fun %s(size: Int) {\n%s}\n",
    "a.swift": "func %s(size: Int) {\n%s}\n",
    "a.vue": "<script>\nfunction %s(size) {\n%s}\n</script>\n",
    "a.svelte": "<script>\nfunction %s(size) {\n%s}\n</script>\n",
}
BODY = """\
  data = stream.receive(size)
  -|if (data.size > limit) {
  +|if (data.size >= limit) {
    overflow(size, limit)
  }
  count += data.size
  buffer.append(data)
"""


@pytest.mark.parametrize("name", FUNCTIONS)
def test_an_undone_fix_and_a_missed_copy(repo, name):
    text = FUNCTIONS[name] % ("read", BODY)
    before = sides(text)[0]
    missed = only(reviewed(repo, {name: text, f"b{name}": before}, "Fix an overflow"), "missed-copy")
    assert f"its twin `read` at b{name}" in missed.message
    repo.commit("Tidy up", {name: before})
    assert only(findings_of(repo), "undoes-fix").line.function == "read"


@pytest.mark.parametrize(
    ("name", "usual", "slip", "words"),
    [
        ("a.kt", "synchronized(lock) {\n    items.put(@)\n  }", "items.put(9)", "under a lock"),
        ("a.swift", "lock.withLock {\n    items.put(@)\n  }", "items.put(9)", "under a lock"),
        (
            "a.swift",
            "mutex.lock()\n  defer { mutex.unlock() }\n  go(@)",
            "mutex.lock()\n  +|a()\n  +|b()\n  +|c()",
            "`unlock`",
        ),
        ("a.kt", "if (!queue.offer(@)) fail()", "queue.offer(9)", "is dropped here"),
        ("a.swift", "if !queue.offer(@) { fail() }", "queue.offer(9)", "is dropped here"),
    ],
)
def test_a_broken_habit(repo, name, usual, slip, words):
    others = many(FUNCTIONS[name] % ("f@", f"  {usual}\n"), 8)
    text = others + "\n" * 5 + FUNCTIONS[name] % ("g", f"  start()\n  +|{slip}\n")
    assert words in only(reviewed(repo, {name: text}), "broken-habit").message


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.kt", "fun f(user: User) {\n  -|if (user == null) return\n  send(user.email)\n}\n"),
        ("a.kt", "fun f(n: Int) {\n  -|if (n < 0) throw Bad()\n  +|require(n >= 0)\n  send(n)\n}\n"),
        (
            "a.swift",
            "func f(n: Int) {\n  -|if n < 0 { return }\n  +|guard n >= 0 else { return }\n  send(n)\n}\n",
        ),
        ("a.swift", 'func f(left: A, right: A) {\n  +|show(left == left, "\\(right)")\n}\n'),
        (
            "a.swift",
            "func f() {\n  let a = Kind.plain\n  use(a, Kind.plain)\n  a.style = .plain\n}\n"
            "+|func g() {\n  +|let a = Kind.bold\n  +|use(a, Kind.bold)\n  +|a.style = .plain\n+|}\n",
        ),
        (
            "a.kt",
            "fun f() {\n  check(fileSink is FileSink && fileSink.open)\n"
            "  +|check(sink is FileSink && sink.open)\n}\n"
            "class Sink\n",
        ),
        (
            "a.kt",
            "fun put(offset: Int, target: Bytes, targetOffset: Int) {}\n"
            "fun f() {\n  +|data.put(target, 0, offset)\n}\n",
        ),
        (
            "a.vue",
            "<script>\nasync function f() {\n  await a.go().catch(log)\n  await b.go().catch(log)\n"
            "  await c.go().catch(log)\n  await a.go().catch(log)\n  +|a.go().catch(log)\n}\n</script>\n",
        ),
        ("a.swift", "func f() async {\n  -|await stream.flush()\n  +|stream.flush()\n}\n"),
        (
            "a.vue",
            '<template>\n  <A :w="w > maxW ? maxW : w" />\n  +|<A :h="h > maxH ? maxW : h" />\n</template>\n',
        ),
    ],
)
def test_what_a_language_makes_safe_is_no_finding(repo, name, text):
    assert reviewed(repo, {name: text}) == []


def test_an_edit_of_style_is_not_held_against_a_copy(repo):
    text = FUNCTIONS["a.swift"] % (
        "read",
        sides(BODY)[0] + "  -|self.buffer.flush(data)\n  +|buffer.flush(data)\n",
    )
    assert reviewed(repo, {"a.swift": text, "b.swift": sides(text)[0]}) == []


def test_a_dropped_guard_is_found_below_kotlin_that_the_grammar_lacks(repo):
    text = """\
        context(log: Logger) fun kind(a: Any) = when (a) {
          is String if on -> 1
          else -> 2
        }
        fun stop() {
          open.close()
        }
        fun f(n: Int) {
          -|if (n < 0) throw Bad()
          send(n)
        }
    """
    assert only(reviewed(repo, {"a.kt": text}), "dropped-check").line.function == "f"
