"""Is what real formatters do read as layout? python benchmarks/formatters.py --black PROGRAM FOLDER...

Give each formatter its program and some folders, which are only read. A sample of their files is formatted
in each style, and each file that a style touches is compared with its original, through git's own hunks.
gofmt has one style, which Go projects already follow, so its input is first put in disorder.

Then one real edit is seeded in each formatted file: a name, number, string or operator is changed, a token
is deleted, or brackets that shape the tree are taken out. It must be seen as a change, both alone and, on its
own line, in the commit that reformats.
"""

import argparse
import random
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from astonish import parse
from astonish.history.edits.comparison import compare
from astonish.history.edits.hunks import line_diffs
from astonish.history.git.repository import Repository
from astonish.history.opening import open_history
from astonish.syntax.detection import language_of, why_unreadable
from astonish.syntax.document import Document
from astonish.syntax.source import Source

ENDINGS = {
    "prettier": ".js .jsx .mjs .cjs .ts .tsx",
    "black": ".py",
    "gofmt": ".go",
    "clang-format": ".c .h .cc .cpp",
    "rustfmt": ".rs",
}
STYLES = {
    "prettier": [
        "--write --no-config",
        "--write --no-config --no-semi --single-quote --jsx-single-quote --trailing-comma=none"
        " --arrow-parens=avoid --print-width=60 --use-tabs --quote-props=consistent",
    ],
    "black": ["-q", "-q --line-length=50", "-q --line-length=130 --skip-magic-trailing-comma"],
    "gofmt": ["-w"],
    "clang-format": ["-i --style=LLVM", "-i --style=Google", "-i --style=GNU"],
    "rustfmt": [
        "--edition=2021 --config=skip_children=true",
        "--edition=2024 --config=skip_children=true,max_width=60,hard_tabs=true"
        ",match_block_trailing_comma=true",
    ],
}
OPERATORS = {"+": "-", "-": "+", "==": "!=", "!=": "==", "&&": "||", "||": "&&", "and": "or", "<=": "<"}
MAX_BYTES = 60_000


def sample(folders, endings, count, chance):
    paths = [path for folder in folders for path in sorted(Path(folder).rglob("*")) if path.suffix in endings]
    paths = [path for path in paths if path.is_file() and 0 < path.stat().st_size <= MAX_BYTES]
    sources = ((path, Source.of(path.read_bytes())) for path in chance.sample(paths, len(paths)))
    readable = ((path, s.text) for path, s in sources if not why_unreadable(s.text, s.line_starts))
    return dict(pair for pair, _ in zip(readable, range(count), strict=False))


def in_disorder(text, chance):
    """Go as someone used to C might write it. What gofmt then makes of it is still the test."""

    def shuffled(found):
        return b"".join(chance.sample(lines := found[0].splitlines(keepends=True), len(lines)))

    text = re.sub(rb'(?m)(?:^\t(?:\w+ )?"[\w./-]+"\n){2,}', shuffled, text)
    text = re.sub(rb"(?m)^(\t+)if ([^;{\n]+) \{$", rb"\1if (\2) {", text)
    text = re.sub(rb"(?m)^(\t+(?:return\b|\w+ :?= )[^/`\n]*[\w)])$", rb"\1;", text)
    return re.sub(rb"(?m)^\t+", lambda found: b"  " * len(found[0]), text).replace(b" := ", b":=")


def formatted(program, style, originals):
    with tempfile.TemporaryDirectory() as folder:
        copies = {path: Path(folder, f"f{number}{path.suffix}") for number, path in enumerate(originals)}
        for path, copy in copies.items():
            copy.write_bytes(originals[path])
        # A file that the formatter rejects stays as it is, and is not counted.
        subprocess.run([program, *style.split(), *copies.values()], capture_output=True, cwd=folder)
        return {path: text for path, copy in copies.items() if (text := copy.read_bytes()) != originals[path]}


class Comparer:
    """Compares texts as a commit's files are compared."""

    def __init__(self, folder, objects):
        self._folder, self._objects = folder, objects

    def edit(self, language, *texts):
        command = ["git", "-C", self._folder, "hash-object", "-w", "--stdin", "--no-filters"]
        blobs = tuple(subprocess.check_output(command, input=text).decode().strip() for text in texts)
        (hunks,) = line_diffs(self._objects, [blobs])
        old = Document.of(Source.of(texts[0]), language)
        new, reread = old.edited(Source.of(texts[1]), hunks)
        return compare(old, new, (old.source.rows, new.source.rows), hunks, reread)[0]


def shape(text, language):
    """The tree without its grouping brackets, by the grammar alone."""
    tree = parse(text, language).tree
    is_group = np.array([tree.kind(node) == "parenthesized_expression" for node in range(len(tree))])
    depth = [0] * len(tree)
    for node in range(1, len(tree)):
        depth[node] = depth[tree.parent[node]] + (not is_group[tree.parent[node]])
    return [depth[leaf] for leaf in np.flatnonzero(tree.is_leaf) if text[tree.start[leaf]] not in b"()"]


def seeded(text, language, chance):
    """The kind of edit, the text with it, and its row. None if the file offers none."""
    parsed = parse(text, language)
    tree, edits = parsed.tree, {}
    for node in chance.sample(range(len(tree)), len(tree)):
        start, end, kind = int(tree.start[node]), int(tree.end[node]), tree.kind(node)
        token = text[start:end].decode() if end - start < 200 else "\n"
        if "\n" in token:
            continue
        if kind == "parenthesized_expression" and tree.kind(tree.parent[node]).startswith("binary"):
            if not re.search(r"&&|\|\|", token):  # those regroup without a change of meaning
                edits.setdefault("brackets", (start, end, f" {token[1:-1]} "))
        elif not tree.is_leaf[node]:
            continue
        elif kind == "identifier":
            edits.setdefault("name", (start, end, token + "x"))
        elif token.isdigit():
            edits.setdefault("number", (start, end, str(int(token) + 1)))
        elif "string" in kind and token[-1] in "'\"":
            edits.setdefault("space in a string", (end - 1, end - 1, " "))
        elif token in OPERATORS:
            edits.setdefault("operator", (start, end, OPERATORS[token]))
        elif token in ("!", "not", "await", "*", "&"):
            edits.setdefault("deletion", (start, end, " "))
    for kind, (start, end, new) in chance.sample(sorted(edits.items()), len(edits)):
        edited = text[:start] + new.encode() + text[end:]
        if kind != "brackets" or shape(edited, language) != shape(text, language):
            return kind, edited, text.count(b"\n", 0, start)
    return None


def measure(name, program, folders, options, comparer):
    chance, counts = random.Random(options.seed), Counter()
    originals = sample(folders, ENDINGS[name].split(), options.files, chance)
    if name == "gofmt":
        originals = {path: in_disorder(text, chance) for path, text in originals.items()}
    for style in STYLES[name]:
        for path, text in formatted(program, style, originals).items():
            language = language_of(path.name)
            edit = comparer.edit(language, originals[path], text)
            counts.update(touched=1, unchanged=not edit.changes_code)
            if edit.changes_code:
                if options.show:
                    show(f"{path} {style}", originals[path], text, edit)
                continue
            rows = [token.line - 1 for token in parse(text, language).tokens()]
            origins = edit.old_row_of(through_layout=True)[np.unique(rows).astype(int)]
            counts.update(lines=len(origins), traced=int((origins >= 0).sum()))
            if not (seed := seeded(text, language, chance)):
                continue
            kind, edited, row = seed
            alone, within = (comparer.edit(language, before, edited) for before in (text, originals[path]))
            written = within.written["row"].tolist()
            # An old line that was wrapped continues on several new ones.
            is_own = row in written and len(set(within.written["source"].tolist()) - {-1}) <= 1
            counts.update(seeded=1, alone=alone.changes_code, within=within.changes_code)
            counts.update(found=row in written, only=is_own)
            if options.show and not (alone.changes_code and row in written):
                print(
                    f"MISSED {kind} {path} {style}: {edited.splitlines()[row]} {alone.changes_code} {written}"
                )
    shares = [("unchanged", "touched"), ("traced", "lines")]
    shares += [(part, "seeded") for part in ("alone", "within", "found", "only")]
    cells = [f"{counts[part] / max(counts[whole], 1):.1%}" for part, whole in shares]
    print("|", " | ".join([name, str(counts["touched"]), *cells[:2], str(counts["seeded"]), *cells[2:]]), "|")


def show(title, old, new, edit):
    print(title, "(parse errors)" * edit.has_error)
    for sign, text, rows in (("-", old, edit.removed["row"]), ("+", new, edit.written["row"])):
        for row in rows[:3].tolist():
            print(f"  {sign}{row + 1}: {Source.of(text).row(row).decode().strip()[:130]}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ENDINGS:
        parser.add_argument(f"--{name}", dest=name, nargs="+", metavar=("PROGRAM", "FOLDER"))
    parser.add_argument("--files", type=int, default=150, help="how many to sample for each formatter")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--show", action="store_true", help="print the lines that were misjudged")
    options = parser.parse_args()
    print(
        "| Formatter | Files touched | Unchanged | Lines that keep an origin | Edits seeded | Seen alone |",
        end="",
    )
    print(" Seen in the reformat | On its line | And on no other old line |")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["git", "init", "-q", folder], check=True)
        with open_history(Repository.find(Path(folder))) as history:
            for name in ENDINGS:
                if given := getattr(options, name):
                    measure(name, given[0], given[1:], options, Comparer(folder, history.clone.objects))


if __name__ == "__main__":
    main()
