"""Histories made at random, with git as the judge."""

import random
from itertools import count

import pytest

from astonish import line_origins, mine


class Author:
    """Lines often repeat, so that a diff has choices to make."""

    def __init__(self, repo, seed):
        self.repo, self.random, self.numbers = repo, random.Random(seed), count()
        self.branches = ["main"]

    def lines(self, most):
        fresh = (f"v{next(self.numbers)} = load({n})\n" for n in range(self.random.randint(1, most)))
        return [self.random.choice([line, line, line, "\n", "step()\n"]) for line in fresh]

    def file(self):
        return self.random.choice(self.repo.git("ls-files").split())

    def add(self):
        self.repo.write({f"f{next(self.numbers)}.py": "".join(self.lines(20) + self.lines(20))})

    def edit(self):
        name = self.file()
        lines = (self.repo.path / name).read_text().splitlines(keepends=True)
        for _ in range(self.random.randint(1, 3)):
            at = self.random.randint(0, len(lines))
            lines[at : at + self.random.randint(0, 2)] = self.lines(3)[1:]
        text = "".join(lines)
        self.repo.write({name: text if self.random.random() < 0.9 else text.rstrip("\n")})

    def rename(self):
        self.repo.git("mv", self.file(), f"r{next(self.numbers)}.py")
        if self.random.random() < 0.5:
            self.edit()

    def switch(self):
        if len(self.branches) < 3:
            self.branches.append(f"b{len(self.branches)}")
            self.repo.git("branch", self.branches[-1])
        self.repo.git("checkout", self.random.choice(self.branches))

    def merge(self):
        """A conflict is committed with its markers, which only the merge wrote."""
        self.repo.git("merge", "--no-ff", "--no-commit", self.random.choice(self.branches), check=False)

    def revert(self):
        *later, _ = self.repo.git("rev-list", "--no-merges", "HEAD").split()
        if later:
            self.repo.git("revert", "--no-commit", self.random.choice(later[:4]), check=False)

    def work(self, steps):
        for _ in range(3):
            self.add()
        self.repo.commit("Start")
        kinds = [self.add, self.edit, self.rename, self.switch, self.merge, self.revert]
        for step in self.random.choices(kinds, [1, 8, 2, 4, 4, 2], k=steps):
            step()
            self.repo.commit(f"Fix by {step.__name__}")


@pytest.mark.parametrize("seed", range(12))
def test_origins_equal_git_blame(repo, seed):
    Author(repo, seed).work(50)
    paths = [path for path in repo.git("ls-files").split() if path.endswith(".py")]
    blame = {
        path: [line[:40] for line in repo.git("blame", "-l", "--root", path).split("\n") if line]
        for path in paths
    }
    assert line_origins(repo, paths, through_layout=False) == blame
    for link in mine(repo).tables["inducing"].to_pylist():
        assert link["inducing"] in repo.git("rev-list", f"{link['fix']}^").split()
