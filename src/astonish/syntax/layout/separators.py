"""Commas and semicolons that may be left out."""

import re

from astonish.syntax.layout.notes import Notes, Rule, Site, followed_by

CLOSER = followed_by(rb"[)\]}>]")


def trailing_comma(closer: re.Pattern[bytes] = CLOSER, tuples: str = "", never: str = "") -> Rule:
    """The rule for a list's last comma. It is code in `never`, and in `tuples` if it is the only one."""
    tuple_kinds, kept_kinds = frozenset(tuples.split()), frozenset(never.split())

    def apply(site: Site, notes: Notes) -> None:
        comma = site.node
        if not closer.match(notes.text, comma.end_byte) and comma.end_byte != site.up.node.end_byte:
            return
        holder = site.up.node
        if holder.type in tuple_kinds:
            commas = [child for child in holder.children if child.type == ","]
            if len(commas) == 1:
                return
        if holder.type not in kept_kinds:
            notes.drop(comma)

    return apply


def semicolon(headers: str = "", bodies: str = "") -> Rule:
    """The rule for a semicolon that a line break could replace.

    It is code among the clauses of `headers`, and as the whole body of one of `bodies`.
    """
    header_kinds, body_kinds = frozenset(headers.split()), frozenset(bodies.split())

    def apply(site: Site, notes: Notes) -> None:
        statement = site.up
        if statement.node.type in header_kinds:
            return
        holder = statement.up.node
        if statement.node.child_count == 1 and holder.type in body_kinds:
            return
        if holder.type not in header_kinds or holder.end_byte == site.node.end_byte:
            notes.drop(site.node)

    return apply


def optional(site: Site, notes: Notes) -> None:
    notes.drop(site.node)


def leading(*parents: str) -> Rule:
    """The rule for a mark that may open a list of alternatives."""

    def apply(site: Site, notes: Notes) -> None:
        holder = site.up.node
        if holder.start_byte == site.node.start_byte and holder.type in parents:
            notes.drop(site.node)

    return apply
