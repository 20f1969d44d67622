import shutil

import pytest
from samples import function

from astonish import complete, score
from astonish.models.mixture import kept


@pytest.mark.parametrize("model", ["cache", "mix", "tree"])
def test_kept_counts_give_what_fresh_ones_do(tmp_path, monkeypatch, model):
    def answers(cache):
        monkeypatch.setenv("ASTONISH_CACHE", str(tmp_path / cache))
        stages, file = set(), folder / "a/m0.py"
        options = {"project": folder, "progress": lambda stage, *_: stages.add(stage)}
        found = score(file, model, top=0, **options), complete(file, 3, 5, model, **options)
        return found, "Counting" in stages

    def check():
        shutil.rmtree(tmp_path / "cold", ignore_errors=True)
        assert answers("warm") == (answers("cold")[0], False)

    def write(name, seed):
        (folder / name).write_text("".join(function(3 * seed + n) for n in range(3)))

    monkeypatch.setattr(kept, "_WORTH_KEEPING", 0)
    monkeypatch.setattr(kept, "_WORTH_SAVING", 400)
    folder = tmp_path / "p"
    for seed in range(40):
        (folder / "ab"[seed % 2]).mkdir(parents=True, exist_ok=True)
        write(f"{'ab'[seed % 2]}/m{seed}.py", seed)
    assert answers("warm")[1]
    write("a/m0.py", 100)
    (folder / "a/m2.py").write_text(
        (folder / "a/m2.py").read_text().replace("\n        ", " ")
    )  # another tree
    check()
    for seed in (4, 6, 7):
        write(f"b/new{seed}.py", 200 + seed)
        (folder / f"{'ab'[seed % 2]}/m{seed}.py").unlink()
    check()
    for file in (tmp_path / "warm/counts").iterdir():
        file.write_bytes(file.read_bytes()[:-9] + b"corrupted")
    assert answers("warm") == (answers("cold")[0], True)
