"""Vue and Svelte files: scripts are parsed in their places, and the markup around them still counts."""

import pytest
from edits import edit_of

from astonish import parse
from astonish.syntax.paths import is_product

VUE = """\
<template>
  <!-- <script>function old() {}</script> -->
  <p class="a b" :title="f(x) + 'y'" @click="go">Hello, {{ user.name }}</p>
  <pre>a b</pre>
</template>
<script lang="ts">
export default { methods: { load(n: number) { return <string>n } } }
</script>
<script setup lang="ts" generic="T extends Map<A, B>">
const save = () => 1
</script>
<style>
p.note { color: red; margin: 0 }
</style>
"""
SVELTE = """\
<script context="module">export function load() {}</script>
<svelte:head><script type="application/ld+json">{"a": 1}</script></svelte:head>
<script>
  $: total = items.length
  function save() {}
</script>
{#if total > 1}<a href="/{ok ? "x" : "y"}" on:click={() => url.replace(/a:\\/\\//, 1)}>It's {total}</a>{/if}
"""
SAMPLES = {"vue": VUE, "svelte": SVELTE}


@pytest.mark.parametrize(("language", "lines"), [("vue", [7, 10]), ("svelte", [1, 5])])
def test_every_script_has_its_functions_on_their_own_lines(language, lines):
    parsed = parse(SAMPLES[language], language)
    assert not parsed.has_error
    assert [(one.name, one.start_line) for one in parsed.functions] == [
        *zip(["load", "save"], lines, strict=True)
    ]


@pytest.mark.parametrize(
    ("language", "old", "new", "row"),
    [
        ("vue", "user.name", "user.email", 2),
        ("vue", "Hello,", "Hello;", 2),
        ("vue", "f(x) +", "f(x) -", 2),
        ("vue", '"a b"', '"a"', 2),
        ("vue", "a b</pre>", "a  b</pre>", 3),
        ("vue", "red;", "red", 12),
        ("vue", "p.note", "p .note", 12),
        ("svelte", "> 1", ">= 1", 6),
        ("svelte", ", 1)", ", 2)", 6),
        ("svelte", '"a": 1', '"a": 2', 1),
    ],
)
def test_a_change_to_the_markup_alone_is_a_change(language, old, new, row):
    text = SAMPLES[language]
    edit = edit_of(language, text, text.replace(old, new))
    assert {*edit.written["row"].tolist(), *edit.removed["row"].tolist()} == {row}


@pytest.mark.parametrize(
    ("language", "old", "new"),
    [
        ("vue", "function old", "function older"),
        ("vue", ' class="a b" :title="f(x) + \'y\'"', '\n    class="\n a\n b"\n    :title=\'f( x )+"y"\''),
        ("vue", "Hello, {{ user.name }}", "\n    Hello,\n    {{user.name}}\n  "),
        ("vue", "color: red; margin: 0 }", "\n  color:red;\n  margin: 0;\n}"),
        ("vue", "() => 1", "() =>\n  1;"),
        ("svelte", "{#if total > 1}<a", "{#if total>1}\n  <a"),
    ],
)
def test_a_formatters_change_is_none(language, old, new):
    text = SAMPLES[language]
    assert old in text
    assert not edit_of(language, text, text.replace(old, new)).changes_code


@pytest.mark.parametrize(
    "block",
    [
        '<template lang="pug">\ndiv\n  p a\n%sp b\n</template>\n',
        '<script lang="coffee">\nif a\n  b\n%sc\n</script>\n',
    ],
)
def test_indentation_counts_in_a_block_of_another_language(block):
    assert edit_of("vue", block % "  ", block % "").changes_code


def test_commenting_markup_out_removes_it():
    edit = edit_of("svelte", "<p>a</p>\n<b>c</b>\n", "<p>a</p>\n<!--\n<b>c</b>\n-->\n")
    assert edit.removed["row"].tolist() == [1]


def test_a_string_left_open_across_two_scripts_has_no_tokens_inside_it():
    tree = parse("<script>a = `\n</script>\n<p>b</p>\n<script>`</script>\n", "vue").tree
    assert (tree.start[tree.is_leaf][1:] >= tree.end[tree.is_leaf][:-1]).all()


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("src/Button.vue", True),
        ("src/Button.story.vue", False),
        ("src/Button.test.svelte", False),
        ("okio/src/commonMain/kotlin/okio/TypeSpec.kt", True),
        ("okio/src/commonTest/kotlin/okio/Fakes.kt", False),
        ("okio/build.gradle.kts", False),
        ("Sources/Shop/Cart.swift", True),
        ("Tests/ShopTests/Fakes.swift", False),
        ("Example-iOS/AppDelegate.swift", False),
        ("Shop Tests/Fakes.swift", False),
    ],
)
def test_a_language_has_its_own_places_for_tests(path, expected):
    assert is_product(path) == expected


@pytest.mark.parametrize(
    ("language", "markup"),
    [
        ("svelte", '<p class="btn btn-sm%s{x}">a</p>'),
        ("svelte", "<p>{a}%s{b}</p>"),
        ("svelte", "<p>{a}%s, b</p>"),
        ("vue", "<p>{{ a }}%s{{ b }}</p>"),
        ("vue", "<p>Hello%s<b>you</b></p>"),
        ("vue", "<p><b>Hello</b>%syou</p>"),
    ],
)
def test_whether_text_has_white_space_is_code_and_how_much_is_layout(language, markup):
    assert edit_of(language, markup % " ", markup % "").changes_code
    assert not edit_of(language, markup % " ", markup % "\n    ").changes_code


@pytest.mark.parametrize(
    ("language", "text", "name"),
    [
        ("svelte", "<script>\nconst range = $derived.by(() => {\n  return 1\n})\n</script>\n", "range"),
        ("swift", "class A {\n  lazy var box: Box = {\n    return Box()\n  }()\n}\n", "A.box"),
    ],
)
def test_a_closure_that_gives_a_variable_its_value_has_its_name(language, text, name):
    assert [function.name for function in parse(text, language).functions] == [name]
