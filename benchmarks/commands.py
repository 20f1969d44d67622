"""Every command and its library call: python benchmarks/commands.py REPO SOURCE LANGUAGE [STRYKER_REPORT]

Each command runs with nothing cached on a small input, a usual one and ten times that: the first 60, 600 and
6,000 commits of REPO; 0.1, 1 and 10 MB of SOURCE; and 1, 2 and 20 copies of the report's files. Neural models
and the study get a tenth of that source. On the usual input it also runs warm, and through the library.
With --large, the commands on repositories run in turn on all of REPO.
"""

import argparse
import asyncio
import csv
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from bisect import bisect_left
from pathlib import Path

from timing import timed, watched

import astonish
from astonish.corpus.blocks import in_functions
from astonish.corpus.layout import laid_out
from astonish.syntax.detection import language_of
from astonish.syntax.paths import why_left_out

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from lsp_client import editing

SCALES = (1, 10, 100)


def git(repo, *arguments):
    return subprocess.check_output(["git", "-C", repo, *arguments], text=True).split()


def early_history(repo, count, folder):
    """A clone that ends at the first commit on the main line with that many ancestors."""
    line = git(repo, "rev-list", "--first-parent", "--reverse", "HEAD")
    tip = line[min(bisect_left(line, count, key=lambda c: len(git(repo, "rev-list", c))), len(line) - 1)]
    git(".", "clone", "--quiet", "--shared", "--no-checkout", repo, folder)
    git(folder, "checkout", "--quiet", "--detach", tip)


def some_source(source, language, size, folder):
    """Files in name order, leaving out those so large that one would decide the time."""
    for file in sorted(source.rglob("*")):
        name = file.relative_to(source).as_posix()
        wanted = file.is_file() and language_of(name) == language and not why_left_out(name)
        if wanted and file.stat().st_size < min(size, 50_000):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            size -= Path(shutil.copy(file, folder / name)).stat().st_size
        if size < 1000:
            break
    git(folder, "init", "--quiet")


def repeated_report(report, copies, file):
    whole = {"schemaVersion": "1.0", "files": {}, "testFiles": {}}
    for copy in range(copies):
        document = json.loads(report.read_bytes())
        for kind, listed in (("files", "mutants"), ("testFiles", "tests")):
            for name, content in document[kind].items():
                whole[kind][f"{copy}/{name}"] = content
                for item in content[listed]:
                    item["id"] = f"{copy}-{item['id']}"
                    for key in item.keys() & {"coveredBy", "killedBy"}:
                        item[key] = [f"{copy}-{test}" for test in item[key]]
    file.write_text(json.dumps(whole))


def prepare(options, scale, folder):
    early_history(options.repo, 60 * scale, folder / "repo")
    for name, size in (("src", 100_000), ("few", 10_000)):
        some_source(options.source, options.language, size * scale, folder / name)
    functions = in_functions(astonish.load_corpus(folder / "src", options.language).only()[0])
    rows = ((number % 2, options.language, text) for number, (text, _) in enumerate(laid_out(functions)))
    with (folder / "rows.csv").open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([("half", "language", "code"), *rows])
    if options.report:
        repeated_report(options.report, max(scale // 5, 1), folder / "kills.json")


def trained(source, model):
    astonish.save_model(astonish.train(source, model), f"{model}.model")


async def until_ready(file):
    async with editing(file.absolute()) as editor:
        editor.open(file.read_text())
        await editor.diagnostics()
        await editor.complete_by_model(20, 0)


def cases(file, other):
    """Command lines and their library calls. Later ones use the files that earlier ones write."""
    fixes = git("repo", "rev-list", "--no-merges", "--max-count=20", "HEAD")
    a = astonish
    return {
        "risk": ("risk -C repo", lambda: a.assess("repo")),
        "check": ("check -C repo", lambda: a.check("repo")),
        "hotspots": ("hotspots -C repo", lambda: a.hotspots("repo")),
        "mine": ("mine -C repo --output tables", lambda: a.mine("repo").write("tables")),
        "szz": (f"szz -C repo {' '.join(fixes)}", lambda: a.szz("repo", fixes)),
        "evaluate": ("evaluate -C repo --no-rules", lambda: a.evaluate("repo", with_rules=False)),
        "report": ("report -C repo --output r.html", lambda: a.write_report(a.survey("repo"), "r.html")),
        "stats": ("stats src", lambda: a.stats("src")),
        "zipf": ("zipf src", lambda: a.zipf("src")),
        "entropy": ("entropy src", lambda: a.entropy("src")),
        "train ngram": ("train src --model ngram --output ngram.model", lambda: trained("src", "ngram")),
        "train mix": ("train src --model mix --output mix.model", lambda: trained("src", "mix")),
        "score --model": ("score src --model ngram.model", lambda: a.score("src", "ngram.model")),
        "score": (f"score {file}", lambda: a.score(file)),
        "score TABLE": (
            "score rows.csv --output scores.csv",
            lambda: a.score("rows.csv").write("scores.csv"),
        ),
        "compare": ("compare rows.csv --by half", lambda: a.compare("rows.csv", by="half")),
        "complete": (f"complete {file}:20:1", lambda: a.complete(file, 20, 1)),
        "redundancy": (f"redundancy {other} --against src", lambda: a.redundancy(other, "src")),
        "graph": ("graph src --view pdg --format json", lambda: a.graph("src", "pdg")),
        "names": ("names src", lambda: a.names("src")),
        "mutants train": (
            "mutants train kills.json --output kills.model",
            lambda: a.train_mutants("kills.json", "kills.model"),
        ),
        "mutants predict": (
            "mutants predict kills.json --model kills.model",
            lambda: a.predict_mutants("kills.json", "kills.model"),
        ),
        "mutants evaluate": (
            "mutants evaluate --train kills.json --test kills.json",
            lambda: a.evaluate_mutants("kills.json", "kills.json"),
        ),
        "train treelstm": (
            "train few --model treelstm --output treelstm.model",
            lambda: trained("few", "treelstm"),
        ),
        "embed": (
            "embed few --model treelstm.model --output f.parquet",
            lambda: a.embed("few", "treelstm.model").write(Path("f.parquet")),
        ),
        "study": ("study few --preset quick", lambda: a.run_study("few", preset="quick")),
        "lsp": (None, lambda: asyncio.run(until_ready(file))),
    }


def forget():
    for name in ("cache", "study"):
        shutil.rmtree(name, ignore_errors=True)


def run(line, call):
    """The seconds and the peak MB of a command. What has no command line is called."""
    return (
        watched([sys.executable, "-m", "astonish", *shlex.split(line)])[:2] if line else (timed(call)[0], 0)
    )


def measure(name, folders, file, other):
    """A row of the table."""
    cold = []
    for scale, folder in zip(SCALES, folders, strict=True):
        os.chdir(folder)
        os.environ["ASTONISH_CACHE"] = str(folder / "cache")
        line, call = cases(file, other)[name]
        if scale == SCALES[0]:
            try:
                call()  # imports and compilation are paid once
            except astonish.AstonishError:  # `evaluate` needs a longer history
                cold.append(None)
                continue
        forget()
        seconds, peak = run(line, call)
        cold.append(seconds)
        if scale == SCALES[1]:
            warm = run(line, call)[0]
            forget()
            library = timed(call)[0]
    figures = " | ".join("" if figure is None else f"{figure:.1f}" for figure in (*cold, warm, library))
    return f"| `{name}` | {figures} | {f'{peak:,.0f}' if peak else ''} |"


def whole_history(repo):
    with tempfile.TemporaryDirectory() as folder:
        for line in ("risk", "risk", "mine", "evaluate", f"report --output {folder}/r.html"):
            command = [sys.executable, "-m", "astonish", "-C", repo, *line.split()]
            seconds, peak, _ = watched(command, ASTONISH_CACHE=os.environ.get("ASTONISH_CACHE", folder))
            print(f"| `{line.partition(' --')[0]}` | {seconds:.1f} s | {peak:,.0f} MB |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repo", type=lambda path: Path(path).absolute())
    parser.add_argument("source", type=Path, nargs="?")
    parser.add_argument("language", nargs="?")
    parser.add_argument("report", type=Path, nargs="?")
    parser.add_argument("--large", action="store_true")
    parser.add_argument("--only", nargs="*", help="names in the first column")
    options = parser.parse_args()
    if options.large:
        whole_history(options.repo)
        return
    if not options.language:
        parser.error("give REPO, SOURCE and LANGUAGE")
    with tempfile.TemporaryDirectory() as root:
        folders = [Path(root, str(scale)) for scale in SCALES]
        for scale, folder in zip(SCALES, folders, strict=True):
            prepare(options, scale, folder)
        files = [path for path in (folders[0] / "src").rglob("*") if language_of(path.name)]
        file = max(files, key=os.path.getsize).relative_to(folders[0])
        other = Path(root, f"other{file.suffix}")
        other.write_text("\n".join(reversed((folders[0] / file).read_text().split("\n\n"))))
        os.chdir(folders[0])
        print("| Seconds | Small | Usual | Ten times | Usual, warm | Usual, library | Peak MB |")
        for name in options.only or cases(file, other):
            if options.report or not name.startswith("mutants"):
                print(measure(name, folders, file, other), flush=True)
        os.chdir(Path(root).parent)


if __name__ == "__main__":
    main()
