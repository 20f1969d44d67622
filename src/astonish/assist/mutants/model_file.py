"""A predictor on disk: its network, its trees, and the matrices that it recalls."""

import json
from pathlib import Path
from typing import get_type_hints

import numpy as np
from zstandard import ZstdError

from astonish.assist.mutants.matrix import Mutant, Plan, Report, Test
from astonish.assist.mutants.neural.seshat import Seshat
from astonish.assist.mutants.predictor import Predictor
from astonish.assist.mutants.trees import FEATURES
from astonish.core.arrays import Array, pack, unpack
from astonish.core.errors import AstonishError
from astonish.core.files import check_replaceable
from astonish.core.storage import load_arrays, prefixed, save_arrays, under
from astonish.models.forest import StoredForest

FORMAT = 1  # it also stands for the trees' features: a change to those needs a new format
_KIND = "mutants"
_LEAF_VALUES = "buggy"  # their name in the file


def check_output(path: Path) -> None:
    check_replaceable(path, "a mutant model", _holds_a_model)


def save_predictor(predictor: Predictor, path: Path) -> None:
    check_output(path)
    trees = predictor.trees._asdict()
    trees[_LEAF_VALUES] = trees.pop("value")
    arrays = prefixed("seshat.", predictor.seshat.to_arrays()) | prefixed("trees.", trees)
    for number, report in enumerate(predictor.reports):
        plan = report.plan
        text = np.frombuffer(json.dumps([plan.mutants, plan.tests]).encode(), np.uint8)
        packed = pack(text, plan.covering(), plan.columns, report.kills, report.fates)
        arrays[f"report.{number}"] = np.frombuffer(packed, np.uint8)
    save_arrays(path, arrays, {"kind": _KIND, "format": FORMAT, "reports": len(predictor.reports)})


def load_predictor(path: Path) -> Predictor:
    arrays, facts = load_arrays(path) if path.is_file() else ({}, {})
    if not _is_ours(facts):
        raise AstonishError(f"{path} is not a mutant model; make one with `astonish mutants train`")
    try:
        if facts["format"] > FORMAT:
            raise AstonishError(
                f"{path} is in format {facts['format']}, newer than {FORMAT}; upgrade Astonish"
            )
        reports = [_report(arrays[f"report.{number}"]) for number in range(max(facts["reports"], 1))]
        return Predictor(
            reports, _trees(under("trees.", arrays)), Seshat.from_arrays(under("seshat.", arrays))
        )
    except (LookupError, TypeError, ValueError, ZstdError) as error:
        raise AstonishError(f"{path} is damaged ({error})") from error


def _holds_a_model(path: Path) -> bool:
    try:
        return _is_ours(load_arrays(path)[1])
    except AstonishError:
        return False


def _is_ours(facts: dict[str, object]) -> bool:
    return facts.get("kind") == _KIND


def _report(packed: Array) -> Report:
    """Unpack and check a matrix. Compiled loops index its arrays without checking."""
    text, covering, columns, kills, fates = unpack(
        packed.tobytes(), [*map(np.dtype, ("u1", "i8", "i8", "i1", "i1"))]
    )
    mutants, tests = json.loads(text.tobytes())
    for rows, kind in ((mutants, Mutant), (tests, Test)):
        if {tuple(map(type, row)) for row in rows} != {tuple(get_type_hints(kind).values())}:
            raise ValueError("its mutants or tests are malformed")
    if not (
        covering.sum() == len(columns) == len(kills)
        and len(fates) == len(mutants)
        and 0 <= columns.min() <= columns.max() < len(tests)
    ):
        raise ValueError("its matrix does not add up")
    rows = np.arange(len(mutants)).repeat(covering)
    return Report(
        Plan([Mutant(*row) for row in mutants], [Test(*row) for row in tests], rows, columns), kills, fates
    )


def _trees(arrays: dict[str, Array]) -> StoredForest:
    values = arrays.pop(_LEAF_VALUES)
    trees = StoredForest(**arrays, value=values)
    if not trees.is_sound(FEATURES):
        raise ValueError("its trees do not add up")
    return trees
