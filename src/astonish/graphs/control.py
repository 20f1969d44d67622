"""Control flow, from one builder that every language's record drives.

A rule takes the edges that lead into a construct and gives those that leave it. It yields the rules for its
parts instead of calling them, so that no depth of nesting overflows the stack.
"""

from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from typing import Any

from astonish.graphs.network import Kind
from astonish.graphs.nodes import Nodes
from astonish.graphs.parts import Constructs
from astonish.graphs.sketch import CASE, ENTRY, EXIT, FALSE, NEXT, TRUE, Exits, Frame, Sketch, merged
from astonish.syntax import constructs as c
from astonish.syntax.constructs import To

Rule = Generator[Any, Any, Exits]
Test = Generator[Any, Any, tuple[Exits, Exits]]  # when true, and when false
_VALUE = int(Kind.VALUE)


class Builder:
    def __init__(self, nodes: Nodes) -> None:
        self.sketch, self.tree = Sketch(), Constructs(nodes)
        self._nodes, self._body = nodes, nodes.bodies
        self._true = set(nodes.labels("true boolean"))
        self._labels: dict[bytes, int] = {}
        self._gotos: list[tuple[bytes, int]] = []
        self._rules: dict[type, Callable[[int, Any, Exits], Rule]] = {
            c.Block: self._block,
            c.If: self._if,
            c.ShortCircuit: self._short_circuit,
            c.Assert: self._assert,
            c.Loop: self._loop,
            c.Switch: self._switch,
            c.Try: self._try,
            c.Managed: self._managed,
            c.Labelled: self._labelled,
            c.Jump: self._jump,
        }

    def draw(self, unit: int, is_function: bool) -> None:
        """Draw a function, or a file's top level. Its entry comes first and its exit last."""
        sketch, parts = self.sketch, self.tree.children(unit)
        body = [int(self._body[unit])] if is_function else parts
        stop = body[0] if is_function else unit
        entry = sketch.add([], ENTRY, unit, unit, stop)
        sketch.claims |= dict.fromkeys(parts, entry)
        sketch.frames, sketch.thrown, self._labels, self._gotos = [Frame({To.RETURN: []})], [], {}, []
        exits = (
            _run(self._sequence(body, [(entry, NEXT)])) + sketch.frames[0].takes[To.RETURN] + sketch.thrown
        )
        for label, step in self._gotos:
            if label in self._labels:
                sketch.join([(step, NEXT)], self._labels[label])
            else:
                sketch.unsupported.append(step)
                exits.append((step, NEXT))
        last = self.tree.end[unit] - 1
        sketch.add(exits, EXIT, last, last, last)

    def _sequence(self, statements: list[int], exits: Exits) -> Rule:
        tree, sketch = self.tree, self.sketch
        for statement in statements:
            node = tree.unwrapped(statement)
            if tree.next_stop[node] >= tree.end[node]:
                step = sketch.add(exits, tree.label[node], statement, statement, tree.end[statement])
                sketch.claims[statement] = step
            elif rule := self._rules.get(type(construct := tree.of(node))):
                exits = yield rule(node, construct, exits)
                continue
            else:
                step = yield self._step([statement], tree.label[node], statement, exits)
            exits = [(step, NEXT)]
        return exits

    def _step(
        self, parts: list[int], label: int, anchor: int, exits: Exits, whole: bool = False
    ) -> Generator[Any, Any, int]:
        """One step for these subtrees, after the constructs in them. With `whole`, the first is none."""
        tree, sketch, values, is_broken = self.tree, self.sketch, [], False
        for part in parts:
            node = tree.next_stop[part + whole]
            while node < tree.end[part]:
                construct = tree.of(node)
                if rule := self._rules.get(type(construct)):
                    exits = yield rule(node, construct, exits)
                    values += exits
                is_broken |= tree.label[node] == self._nodes.error or not (rule or construct is None)
                node = tree.next_stop[tree.end[node]]
        span = (parts[0], tree.end[parts[-1]]) if parts else (anchor, anchor)
        step = sketch.add(exits, label, anchor, *span)
        sketch.join([(source, _VALUE) for source, _ in values], step)
        sketch.claims |= dict.fromkeys(parts, step)
        if is_broken:
            sketch.unsupported.append(step)
        return step

    def _test(self, node: int, label: int, anchor: int, exits: Exits) -> Test:
        tree, whole = self.tree, node
        construct = tree.of(node := tree.unwrapped(node))
        if isinstance(construct, c.Not) and (inside := tree.children(node)):
            if isinstance(tree.of(tree.unwrapped(inside[0])), c.ShortCircuit | c.Not):
                passed, failed = yield self._test(inside[0], label, anchor, exits)
                return failed, passed
        elif (
            isinstance(construct, c.ShortCircuit)
            and construct.stops_on is not None
            and len(sides := tree.children(node)) == 2
        ):
            passed, failed = yield self._test(sides[0], label, anchor, exits)
            operator = tree.label[tree.end[sides[0]]]
            more = yield self._test(sides[1], operator, sides[1], failed if construct.stops_on else passed)
            return (
                (merged(passed, more[0]), more[1])
                if construct.stops_on
                else (more[0], merged(failed, more[1]))
            )
        step = yield self._step([whole], label, anchor, exits)
        return [(step, TRUE)], [(step, FALSE)]

    def _condition(self, node: int, tests: list[int], exits: Exits, negated: bool = False) -> Test:
        """Draw a test. One that leads its construct takes that line, and no test at all is true."""
        label = self.tree.label[node]
        if not tests:
            return [(self.sketch.add(exits, label, node, node, node, throws=False), NEXT)], []
        anchor = node if tests[0] == self.tree.children(node)[0] else tests[0]
        passed, failed = yield self._test(tests[0], label, anchor, exits)
        return (failed, passed) if negated else (passed, failed)

    def _block(self, node: int, _: c.Block, exits: Exits) -> Rule:
        return self._sequence(self.tree.children(node), exits)

    def _short_circuit(self, node: int, construct: c.ShortCircuit, exits: Exits) -> Rule:
        left, *right = self.tree.children(node) or [node + 1]
        label = self.tree.label[min(self.tree.end[left], self.tree.end[node] - 1)]
        if construct.stops_on is None:
            step = yield self._step([left], label, left, exits)
            passed, failed = [(step, TRUE)], [(step, FALSE)]
        else:
            passed, failed = yield self._test(left, label, left, exits)
        stopped, going = (failed, passed) if construct.stops_on is False else (passed, failed)
        return merged(stopped, (yield self._sequence(right, going)))

    def _if(self, node: int, _: c.If, exits: Exits) -> Rule:
        """Draw an `if`. Further arms may be its children, or theirs."""
        done: Exits = []
        arms = [node]
        for arm in arms:
            if not isinstance(construct := self.tree.of(arm), c.If):
                exits = yield self._sequence([arm], exits)
                continue
            parts = self.tree.parts(arm)
            if parts["setup"]:
                exits = yield self._sequence(parts["setup"], exits)
            passed, exits = yield self._condition(arm, parts["test"], exits, construct.negated)
            done = merged(done, (yield self._sequence(parts["then"], passed)))
            arms += parts["otherwise"]
        return merged(done, exits)

    def _assert(self, node: int, _: c.Assert, exits: Exits) -> Rule:
        parts = self.tree.children(node)
        passed, failed = yield self._condition(node, parts[:1], exits)
        self.sketch.throw((yield self._sequence(parts[1:], failed)))
        return list(passed)

    def _loop(self, node: int, construct: c.Loop, exits: Exits) -> Rule:
        tree, sketch, parts = self.tree, self.sketch, self.tree.parts(node)
        body, frame = parts["body"], Frame({To.BREAK: [], To.CONTINUE: []})
        kind = self._nodes.kinds[tree.label[body[0]]][0] if body else "*"
        is_body_first = construct.body_first in ("*", kind)
        exits = yield self._sequence(parts["setup"], exits)
        if source := parts["source"]:
            step = yield self._step(source, tree.label[tree.unwrapped(source[-1])], node, exits)
            head = self._binder(node, body, [(step, NEXT)])
            sketch.join([(step, _VALUE)], head)
            exits, failed = [(head, TRUE)], [(head, FALSE)]
        else:
            head = len(sketch.steps)
            if not is_body_first:
                exits, failed = yield self._loop_test(node, construct, parts["test"], exits)
        with self._inside(frame):
            exits = yield self._sequence(body, exits)
        exits = yield self._sequence(parts["update"], exits + frame.takes[To.CONTINUE])
        if is_body_first and not source:
            exits, failed = yield self._loop_test(node, construct, parts["test"], exits)
        sketch.join(exits, head)
        return merged(frame.takes[To.BREAK], (yield self._sequence(parts["otherwise"], failed)))

    def _loop_test(self, node: int, construct: c.Loop, tests: list[int], exits: Exits) -> Test:
        passed, failed = yield self._condition(node, tests, exits, construct.negated)
        test = self.tree.unwrapped(tests[0]) if tests and not construct.negated else node
        is_endless = self.tree.label[test] in self._true and self._nodes.word(test).lower() == b"true"
        return passed, [] if is_endless else failed

    def _binder(self, node: int, body: list[int], exits: Exits, throws: bool = True) -> int:
        """A step for the head of a loop, case or handler, with the variables that it binds."""
        stop = body[0] if body else self.tree.end[node]
        step = self.sketch.add(exits, self.tree.label[node], node, node, stop, throws)
        self.sketch.claims[node] = step
        self.sketch.binders.append(step)
        return step

    def _switch(self, node: int, construct: c.Switch, exits: Exits) -> Rule:
        tree, sketch, parts = self.tree, self.sketch, self.tree.parts(node)
        exits = yield self._sequence(parts["setup"], exits)
        hub = yield self._step(parts["subject"], tree.label[node], node, exits)
        frame = Frame({To.NEXT_CASE: []})
        is_value = isinstance(tree.of(self._nodes.parent[node]), c.Jump | None)
        for to, is_taken in (
            (To.BREAK, construct.takes_break),
            (To.CONTINUE, construct.takes_continue),
            (To.YIELD, is_value),
        ):
            frame.takes |= {to: []} if is_taken else {}
        cases = sorted(
            [part for part in parts["rest"] if isinstance(tree.of(part), c.Case)] + parts["default"]
        )
        unmatched = [(hub, NEXT if construct.in_order else FALSE)]
        falling: Exits = []
        done: Exits = []
        with self._inside(frame):
            for case in cases:
                kind = tree.of(case)
                own = (
                    tree.parts(case)
                    if isinstance(kind, c.Case)
                    else {"body": [case], "pattern": [], "guard": []}
                )
                body, guard = own["body"], own["guard"]
                step = self._binder(case, guard or body, unmatched if construct.in_order else [(hub, CASE)])
                sketch.join([(hub, _VALUE)], step)
                matches_all = self._matches_all(own["pattern"], construct.in_order)
                passed = [(step, TRUE if construct.in_order and not matches_all else NEXT)]
                if construct.in_order or matches_all:
                    unmatched = [] if matches_all else [(step, FALSE)]
                if guard:
                    passed, failed = yield self._test(guard[0], tree.label[guard[0]], guard[0], passed)
                    unmatched += failed
                exits = yield self._sequence(body, merged(passed, falling))
                falling, frame.takes[To.NEXT_CASE] = frame.takes[To.NEXT_CASE], []
                (falling if isinstance(kind, c.Case) and kind.falls_through else done).extend(exits)
        done += [] if construct.must_match else unmatched
        return done + falling + [edge for taken in frame.takes.values() for edge in taken]

    def _matches_all(self, patterns: list[int], binds: bool) -> bool:
        """Whether a case has no pattern, `default`, or where patterns bind, a lone variable."""
        nodes = self._nodes
        last = [self.tree.end[pattern] - 1 for pattern in patterns]
        if binds and len(last) == 1 and nodes.token[last[0]] == nodes.token[patterns[0]]:
            return nodes.kinds[self.tree.label[last[0]]][0] in ("identifier", "_")
        return not last or any(nodes.kinds[self.tree.label[node]][0] == "default" for node in last)

    def _try(self, node: int, _: c.Try, exits: Exits) -> Rule:
        tree, sketch, parts = self.tree, self.sketch, self.tree.parts(node)
        head = sketch.add(exits, tree.label[node], node, node, node, throws=False)
        guarded = self._handled(parts["body"], parts["handlers"], parts["otherwise"], head)
        if not parts["cleanup"]:
            return guarded
        return self._cleaned(guarded, lambda exits: self._sequence(parts["cleanup"], exits))

    def _handled(self, body: list[int], handlers: list[int], otherwise: list[int], head: int) -> Rule:
        tree, sketch = self.tree, self.sketch
        with self._catching() as thrown:
            exits = yield self._sequence(body, [(head, NEXT)])
        done: Exits = yield self._sequence(otherwise, exits)
        with self._inside(Frame({To.RETRY: []})) as frame:
            for handler in handlers:
                if isinstance(tree.of(handler), c.Handler):
                    parts = tree.parts(handler)
                    step = self._binder(handler, parts["body"], thrown, throws=False)
                    is_choosy = bool(parts["types"])
                    caught = [(step, TRUE if is_choosy else NEXT)]
                    done += yield self._sequence(parts["body"], caught)
                    thrown = [(step, FALSE)] if is_choosy else []
                else:
                    done += yield self._sequence([handler], thrown)
                    thrown = []
        sketch.join(frame.takes[To.RETRY], head)
        sketch.throw(thrown)
        return done

    def _cleaned(self, guarded: Rule, clean_up: Callable[[Exits], Rule], swallows: bool = False) -> Rule:
        """Draw a body and its clean-up, which stands once and leads on to where each way in was going."""
        jumps: dict[tuple[To, Frame], Exits] = {}
        with self._catching() as thrown, self._inside(Frame(cleanup=jumps)):
            finished = yield guarded
        exits = yield clean_up([*finished, *thrown, *(edge for edges in jumps.values() for edge in edges)])
        for to, target in jumps:
            self.sketch.jump(exits, to, target)
        self.sketch.throw(exits if thrown else [])
        return exits if finished or (swallows and thrown) else []

    def _managed(self, node: int, _: c.Managed, exits: Exits) -> Rule:
        tree, parts = self.tree, self.tree.parts(node)
        step = yield self._step(parts["rest"], tree.label[node], node, exits)

        def leave(exits: Exits) -> Rule:
            return [((yield self._step([], tree.label[node], node, exits)), NEXT)]

        done: Exits = yield self._cleaned(self._sequence(parts["body"], [(step, NEXT)]), leave, swallows=True)
        return done

    def _labelled(self, node: int, _: c.Labelled, exits: Exits) -> Rule:
        label = self._nodes.word(node)
        step = self.sketch.add(exits, self.tree.label[node], node, node, node + 2, throws=False)
        self._labels[label] = step
        with self._inside(Frame({To.BREAK: []}, label)) as frame:
            exits = yield self._sequence(self.tree.children(node)[1:], [(step, NEXT)])
        return merged(exits, frame.takes[To.BREAK])

    def _jump(self, node: int, construct: c.Jump, exits: Exits) -> Rule:
        sketch, to, inside = self.sketch, construct.to, self.tree.children(node)
        label = self._nodes.word(inside[0]) if construct.labelled and inside else None
        was_guarded = sketch.is_guarded
        sketch.is_guarded &= bool(inside) and not construct.labelled
        step = yield self._step([node], self.tree.label[node], node, exits, whole=True)
        sketch.is_guarded = was_guarded
        if to is To.THROW:
            sketch.throw([(step, NEXT)])
        elif to is To.GOTO:
            self._gotos.append((label or b"", step))
        elif target := sketch.target(to, label):
            sketch.jump([(step, NEXT)], to, target)
        else:
            sketch.unsupported.append(step)
            return [(step, NEXT)]
        return []

    @contextmanager
    def _inside(self, frame: Frame) -> Iterator[Frame]:
        self.sketch.frames.append(frame)
        yield frame
        self.sketch.frames.pop()

    @contextmanager
    def _catching(self) -> Iterator[Exits]:
        sketch = self.sketch
        around = sketch.thrown, sketch.is_guarded
        sketch.thrown, sketch.is_guarded = [], True
        yield sketch.thrown
        sketch.thrown, sketch.is_guarded = around


def _run(rule: Rule) -> Exits:
    stack, result = [rule], None
    while True:
        try:
            stack.append(stack[-1].send(result))
            result = None
        except StopIteration as finished:
            stack.pop()
            result = finished.value
            if not stack:
                return list(result)
