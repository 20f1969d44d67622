"""Git repositories built in code."""

import os
import random
import subprocess
import sys

START = 1_600_000_000
DAY = 86_400

CALCULATOR = """\
def add(a, b):
    total = a + b
    return total


def mean(values):
    count = len(values)
    return sum(values) / count
"""


class Repo:
    def __init__(self, path, time=START):
        self.path, self.time = path, time

    def __fspath__(self):
        return str(self.path)

    @classmethod
    def create(cls, path, *options):
        path.mkdir(parents=True)
        repo = cls(path)
        repo.git("init", "--quiet", "--initial-branch=main", *options)
        return repo

    def git(self, *arguments, stdin=None, check=True):
        who = {"NAME": "Test", "EMAIL": "test@example.com", "DATE": f"@{self.time} +0000"}
        env = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in who.items()}
        # Upkeep in the background would change the repository under a test's eyes.
        command = ["git", "-c", "maintenance.auto=false", "-c", "gc.auto=0", "-C", self.path, *arguments]
        done = subprocess.run(command, input=stdin, capture_output=True, env=os.environ | env, check=check)
        return done.stdout.decode(errors="surrogateescape").strip()

    def write(self, files):
        for name, content in files.items():
            file = self.path / name
            if content is None:
                file.unlink()
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content.encode() if isinstance(content, str) else content)

    def commit(self, message, files=None):
        self.time += DAY
        self.write(files or {})
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.head

    def edit(self, message, name, old, new):
        text = (self.path / name).read_text()
        assert old in text
        return self.commit(message, {name: text.replace(old, new)})

    def merge(self, branch, *options):
        self.time += DAY
        self.git("merge", "--quiet", "--no-ff", "--no-edit", *options, branch)
        return self.head

    def clone(self, path, *options):
        self.git("config", "uploadpack.allowFilter", "true")
        self.git("clone", "--quiet", *options, self.path.as_uri(), path)
        return Repo(path, self.time)

    def lose(self, name):
        found = self.git("rev-parse", name)
        (self.path / ".git" / "objects" / found[:2] / found[2:]).unlink()

    @property
    def head(self):
        return self.git("rev-parse", "HEAD")


def grow_project(repo, steps=150):
    """Functions that branch tend to be fixed a few commits later. Every ninth is merged from a branch."""
    rng = random.Random(1)
    modules = {f"app/module{n}.py": "import os\n" for n in range(6)}
    faults = []
    repo.commit("Start", modules)
    for step in range(steps):
        if faults and rng.random() < 0.4:
            name, line = faults.pop(0)
            repo.edit("Fix a wrong bound", name, line, line.replace(">", ">="))
            continue
        name = rng.choice(sorted(modules))
        body = f"    value = load(item, {step})\n"
        if rng.random() < 0.5:
            line = f"    if value > limit_{step}:\n"
            body += f"{line}        value -= {step}\n"
            if rng.random() < 0.85:
                faults.append((name, line))
        text = (repo.path / name).read_text() + f"\n\ndef step_{step}(item):\n{body}    return value\n"
        if step % 9:
            repo.commit(f"Add step {step}", {name: text})
        else:
            repo.git("checkout", "--quiet", "-B", "side", "main")
            repo.commit(f"Add step {step}", {name: text})
            repo.git("checkout", "--quiet", "main")
            repo.commit("Add a helper", {f"app/helper{step}.py": f"def help_{step}():\n    return {step}\n"})
            repo.merge("side")
    return repo


def astonish(*arguments, cwd=None, env=None, **options):
    command = [sys.executable, "-m", "astonish", *map(os.fspath, arguments)]
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | (env or {}), capture_output=True, text=True, **options
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def tangle(name="tangle", note=""):
    """A function that is risky in any project."""
    steps = "".join(
        f"        if {name}_{n}[key] > bound_{n} and not seen:\n            total -= weigh_{n}(key) * {n}\n"
        for n in range(24)
    )
    return f"def {name}(keys):\n    for key in keys:\n{steps}    return total{note}\n"


NASTY = "=[x](//y) </script><img src=z> *a* | `b` ##[error]\x1b[2J %0A {0} @c"
NASTY_PATH = "::error,a=b::<img src=z>\n##[x]%0A|.py"
