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


def keep_semicolons(site: Site, notes: Notes) -> None:
    """The rule for a loop's header, whose semicolons say which clause is which."""
    body = site.node.child_by_field_name("body")
    for child in site.node.children:
        if child != body and notes.text.startswith(b";", child.end_byte - 1):
            notes.kept.add(child.end_byte - 1)


def keep(site: Site, notes: Notes) -> None:
    notes.kept.add(site.node.start_byte)


def drop_if_first(site: Site, notes: Notes) -> None:
    """The rule for a mark that may open a list of alternatives."""
    if site.up.node.start_byte == site.node.start_byte:
        notes.drop(site.node)
