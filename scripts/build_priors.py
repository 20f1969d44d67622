"""Rebuild the shipped weights: python scripts/build_priors.py CLONES [risk] [names] [gates]

Each repository is cloned into the folder CLONES unless it is there already, and read at a fixed commit.
"""

import argparse
import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from astonish import load_corpus
from astonish.assist.names.misfit import fit_misfit
from astonish.core.storage import prefixed, save_arrays
from astonish.models.mixture.contexts import design_of
from astonish.models.mixture.gates import LearnedGate
from astonish.models.mixture.model import MixtureModel, gate_arrays
from astonish.models.mixture.prediction import Followers
from astonish.models.mixture.project import GATES_FILE
from astonish.models.mixture.scopes import Reader
from astonish.models.protocol import Spec
from astonish.risk.models.prior_fitting import fit_prior
from astonish.syntax.paths import is_product

# None is Apache's or OpenStack's, or has labels that the benchmarks use.
REPOSITORIES = {
    "axios/axios": "23a25af0688d1db2c396deb09229d2271cc24f6c",
    "BurntSushi/ripgrep": "3fce3b5bb0236da2df6d99672afb8a719642eca7",
    "colinhacks/zod": "e516c3baf22615e20934116abebfed6c000222c2",
    "gabime/spdlog": "62302019babd8fdf63c1c6dc4c9faa48d441a7f0",
    "google/gson": "9835b6f90192f79cdf5300c528fc6212455fb6c1",
    "jhy/jsoup": "46b620860af930eedc193a705eaf7cea5aec89a6",
    "jqlang/jq": "579e6f76cffd7643ba4002a2c3618a5ea710589a",
    "labstack/echo": "05489dc1730161df26b72d1ae2a3ba6fb8178fc7",
    "pallets/click": "2c8cd3ac958a7eb316d67f2d316c27086c4c0369",
    "psf/requests": "1f6589ec3a1ee910f9a65cc3ceac60b26677bc0e",
    "rack/rack": "8bf4eb078498edc9105fb04add80d89c5340e60b",
    "Seldaek/monolog": "57eb1028342134e701e77c617565d51b6e5a2a53",
    "serilog/serilog": "60935b4d7abad71cf6157b45a10f5c3c65ead527",
    "spf13/cobra": "adbc8813901bba65827259daa8e22ff94ec1f30e",
}
EVENTS_OF_A_CORPUS = 50_000
PACKAGE = Path(__file__).parent.parent / "src" / "astonish"


def projects(clones):
    """Each whole, without its tests, and as a few files, since all three are checked in practice."""
    for path, commit in clones.values():
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(
                ["git", "-C", path, "archive", "--output", f"{folder}/all.tar", commit], check=True
            )
            shutil.unpack_archive(f"{folder}/all.tar", folder, filter="data")
            corpus = load_corpus(folder).only()[0]
        product = [number for number, entry in enumerate(corpus.entries) if is_product(entry.path)]
        yield from (corpus, corpus.take(product), corpus.take(product[::7]))


def fit_gates(name, corpora):
    """A mixture model's gates, from an equal number of events of each corpus."""
    spec, random, examples = Spec.of(name), np.random.default_rng(0), []
    for corpus in corpora:
        reader = Reader(design_of(spec), corpus)
        digests = frozenset(entry.digest for entry in corpus.entries)
        counts = reader.table_of(range(len(corpus)))
        model = MixtureModel(spec, corpus.language, corpus.vocabulary, counts, digests, [], Followers(corpus))
        channels = model.gate_examples(reader, random)
        drawn = [random.permutation(len(side))[:EVENTS_OF_A_CORPUS] for _, side in channels]
        examples.append(
            [(evidence[some], side[some]) for (evidence, side), some in zip(channels, drawn, strict=True)]
        )
    by_channel = (map(np.concatenate, zip(*channel, strict=True)) for channel in zip(*examples, strict=True))
    return [LearnedGate.fit(evidence, side, random) for evidence, side in by_channel]


def write(name, weights):
    """With a row of numbers to a line."""
    rows = re.sub(
        r"\[\s+([^\[\]]*?)\s+\]", lambda row: f"[{' '.join(row[1].split())}]", json.dumps(weights, indent=1)
    )
    (PACKAGE / name).write_text(rows + "\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("parts", nargs="*", default=["risk", "names", "gates"])
    options = parser.parse_args()
    clones = {
        name: (options.clones / name.partition("/")[2], commit) for name, commit in REPOSITORIES.items()
    }
    for name, (path, _) in clones.items():
        if not path.exists():
            subprocess.run(["git", "clone", "--bare", f"https://github.com/{name}.git", path], check=True)
    if "risk" in options.parts:
        write("risk/models/prior.json", fit_prior(clones))
    if "names" in options.parts:
        write("assist/names/misfit.json", fit_misfit(projects(clones)))
    if "gates" in options.parts:
        corpora, arrays = list(projects(clones)), {}
        del corpora[1::3]  # the product alone is too like the whole
        for name in ("mix", "tree"):
            arrays |= prefixed(f"{name}.", gate_arrays(fit_gates(name, corpora)))
        save_arrays(PACKAGE / "models/mixture" / GATES_FILE, arrays, {})


if __name__ == "__main__":
    main()
