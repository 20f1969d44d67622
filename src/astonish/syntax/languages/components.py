"""Vue and Svelte, whose files hold scripts among markup.

All the scripts of a file are parsed as one, in their places. TypeScript's grammar reads JavaScript too, so a
project that has both is in one language. The markup's tokens are leaves of the root.
"""

import re
from dataclasses import replace

from astonish.syntax.languages.javascript import TSX, TYPESCRIPT
from astonish.syntax.languages.records.language import BARE, Mask
from astonish.syntax.layout.notes import Notes, Site
from astonish.syntax.markup import TOUCHING, Template, first_unread_script, only_scripts

_ENDS_A_LIST = re.compile(rb"""\s*[}"']""")


def _semicolon(site: Site, notes: Notes) -> None:
    """Drop the last semicolon of a style or a handler. The others are code."""
    if _ENDS_A_LIST.match(notes.text, site.node.end_byte):
        notes.drop(site.node)


def _quote(site: Site, notes: Notes) -> None:
    notes.spell(site.node, b'"')


def _touching(site: Site, notes: Notes) -> None:
    """Tell a token that touches the text before it from one that stands apart."""
    notes.spell(site.node, b"touching " + notes.of(site.node))


def _mask(template: Template) -> Mask:
    return Mask(
        only_scripts,
        template.tokens_in,
        hides_markup=True,
        first_unread=first_unread_script,
        own_kinds=(TOUCHING,),
    )


_LAYOUT = replace(
    TYPESCRIPT.layout,
    rules={
        **TYPESCRIPT.layout.rules,
        "program/;": _semicolon,
        "program/'": _quote,
        f"program/{TOUCHING}": _touching,
    },
)
_VUE = Template(hole=b"{{", directives=(b":", b"@", b"#", b"v-"))
_SVELTE = Template(hole=b"{", has_holes_in_tags=True)

VUE = replace(
    TYPESCRIPT,
    name="vue",
    extensions=".vue",
    auxiliary_paths=r"\.stor(?:y|ies)\.\w+$",
    mask=_mask(_VUE),
    snippet_wrappers=(BARE,),
    layout=_LAYOUT,
    flow=None,
    former_lexer="html",
)
VUE_WITH_JSX = replace(
    VUE,
    name="vue-tsx",
    grammar=TSX.grammar,
    sign=r"""<script\s[^>]*lang=["']?[jt]sx|return\s*\(?\s*<\w.*(?:</|/>|\s[\w-]+=)""",
    strings=TSX.strings,
)
SVELTE = replace(VUE, name="svelte", extensions=".svelte", mask=_mask(_SVELTE))
