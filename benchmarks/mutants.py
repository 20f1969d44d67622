"""Kill prediction from one version to the next: python benchmarks/mutants.py EARLIER LATER [EARLIER LATER]...

Each argument is a full kill matrix from Stryker. Every figure is the mean over the seeds.
"""

import argparse
from operator import attrgetter
from pathlib import Path
from statistics import mean

import astonish
from astonish.report.measures import aligned

PAIRS = {
    "Pairs": "pairs",
    "Default": "f1",
    "Seshat": "seshat_f1",
    "Copying": "copy_f1",
    "Coverage": "coverage_f1",
}
TABLES = {
    "All pairs": PAIRS | {"Precision": "precision", "Recall": "recall"},
    "New mutants": {name: f"new_mutants.{field}" for name, field in PAIRS.items()},
    "New tests": {name: f"new_tests.{field}" for name, field in PAIRS.items()},
    "Whole mutants": {
        "Mutants": "mutants",
        "Real score": "mutation_score",
        "Predicted": "predicted_mutation_score",
        "Survivor F1": "survivor_f1",
        "By copying": "copy_survivor_f1",
    },
}


def average(results, field):
    values = [value for value in map(attrgetter(field), results) if value is not None]
    return mean(values) if values else None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", nargs="+", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    if len(arguments.reports) % 2:
        parser.error("give the reports in twos: an earlier one, then a later one")
    runs = {
        f"{earlier.stem} > {later.stem}": [
            astonish.evaluate_mutants(earlier, later, seed=seed, jobs=arguments.jobs)
            for seed in range(arguments.seeds)
        ]
        for earlier, later in zip(arguments.reports[::2], arguments.reports[1::2], strict=True)
    }
    for title, fields in TABLES.items():
        rows = [
            (name, *(average(results, field) for field in fields.values())) for name, results in runs.items()
        ]
        print(*aligned([title, *fields], rows), "", sep="\n")
    ranges = [
        (name, min(r.f1 for r in results), max(r.f1 for r in results)) for name, results in runs.items()
    ]
    print(*aligned(["F1 over the seeds", "Least", "Most"], ranges), sep="\n")


if __name__ == "__main__":
    main()
