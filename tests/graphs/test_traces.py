"""Python graphs against what generated programs do when they run."""

import random
import sys
from contextlib import suppress
from itertools import pairwise

import pytest

import astonish


def statements(rng, depth, in_loop):
    def block(head, loops=in_loop):
        return [head, *(f" {line}" for line in statements(rng, depth - 1, loops))]

    def use():
        return f"use({rng.choice('xy')})"

    for _ in range(rng.randint(1, 3)):
        test = rng.choice([use(), f"{use()} and {use()}", f"not ({use()} or {use()})"])
        match rng.randrange(9 if depth else 3):
            case 0 | 1:
                yield f"{rng.choice('xy')} = made({test})"
            case 2:
                yield rng.choice(
                    ["return", "raise KeyError", f"assert {use()}", *["break", "continue"] * 2 * in_loop]
                )
            case 3:
                yield from block(f"if {test}:") + block(f"elif {use()}:") + block("else:") * rng.randrange(2)
            case 4:
                head = rng.choice([f"while {test}:", "for x in [made(0)] * use(y):"])
                yield from block(head, True) + block("else:") * rng.randrange(2)
            case 5 | 6:
                yield from block("try:") + block("except KeyError:") + block("except ValueError:")
                yield from block("else:") * rng.randrange(2)
                # One line, because Python reports a `finally`'s last line when an earlier one throws.
                yield from ["finally:", f" {next(statements(rng, 0, in_loop))}"] * rng.randrange(2)
            case 7:
                yield from block("with suppress(KeyError):")
            case 8:
                cases = block(f"case True if {use()}:") + block(rng.choice(["case _:", "case True:"]))
                yield from [f"match {use()}:", *(f" {line}" for line in cases)]


def run(code, rng):
    """The lines that ran, and each line whose value was read, with the line that read it."""
    lines, reads = [], set()

    def use(origin):
        reads.add((origin, lines[-1]))
        if rng.random() < 0.1:
            raise rng.choice([KeyError, ValueError, TypeError])
        return rng.random() < 0.5

    def trace(frame, event, _):
        if event == "line":
            lines.append(frame.f_lineno)
        return trace if frame.f_code.co_filename == "generated" else None

    space = {"use": use, "made": lambda _: lines[-1], "suppress": suppress}
    exec(compile(code, "generated", "exec"), space)
    before = sys.gettrace()
    sys.settrace(trace)
    with suppress(KeyError, ValueError, TypeError, AssertionError):
        space["f"](1, 1)
    sys.settrace(before)
    return lines, reads


@pytest.mark.parametrize("seed", range(4))
def test_every_step_and_every_read_is_an_edge(tmp_path, seed):
    rng, checked = random.Random(seed), 0
    for _ in range(25):
        code = "\n".join(["def f(x, y):", *(f" {line}" for line in statements(rng, 3, False))]) + "\n"
        (file := tmp_path / "a.py").write_text(code)
        control, data = (astonish.graph(file, view).graphs[0] for view in ("cfg", "dfg"))
        line = [node.line for node in control.nodes]
        steps, flows = ({(line[e.source], line[e.target]) for e in graph.edges} for graph in (control, data))
        for _ in range(30):
            lines, reads = run(code, rng)
            assert reads <= flows, code
            assert {(a, b) for a, b in pairwise(lines) if a != b} <= steps, code
            checked += len(lines)
    assert checked > 1000
