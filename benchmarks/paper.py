"""The study, held against its targets: python benchmarks/paper.py CORPORA REPO... --issues CSV...

CORPORA has a folder for each language, named after it.
"""

import argparse
from pathlib import Path

import astonish
from astonish.report.console import showing_progress
from astonish.report.sheets import sheet_lines

TOKEN_ONLY = ("unigram", "ngram", "cache", "mix")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("repositories", type=Path, nargs="*")
    parser.add_argument("--issues", type=Path, nargs="*", default=[])
    parser.add_argument("--output", type=Path, default=Path("study"))
    options = parser.parse_args()
    with showing_progress() as progress:
        study = astonish.run_study(
            options.corpora,
            options.repositories,
            issues=options.issues,
            output=options.output,
            progress=progress,
        )
    print(*sheet_lines(study.sheets), *study.warnings, sep="\n")
    (table,) = (sheet for sheet in study.sheets if sheet.name == "table2")
    rows = {(row[0], row[1]): dict(zip(table.header, row, strict=True)) for row in table.rows}
    print("| Language | Share of the paper's bits | Content against token-only | Unspelled | Against flat |")
    for language in dict.fromkeys(language for language, _ in rows):
        ours = rows[language, "treelstm"]
        changes = [
            ours[column] / min(rows[language, model][column] for model in rivals) - 1
            for column, rivals in [
                ("content tokens", TOKEN_ONLY),
                ("content, unspelled", TOKEN_ONLY),
                ("content tokens", ["treelstm-flat"]),
            ]
        ]
        share = f"{ours['all tokens'] / ours['paper']:.2f}" if ours["paper"] else "-"
        print(f"| {language} | {share} | {' | '.join(f'{change:+.1%}' for change in changes)} |")


if __name__ == "__main__":
    main()
