"""Which files are a project's own, and which of those are its product, by their places in its tree.

A folder's name is only a suspicion: `vendor`, `samples` and `specs` are also ordinary words. It is borne out
by where the folder stands and by what lies in it and beside it.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from enum import StrEnum
from functools import cache

from astonish.syntax.languages import LANGUAGES


class Role(StrEnum):
    """What a folder holds. The first two are also the reasons given for leaving its files out."""

    VENDORED = "vendored"
    GENERATED = "generated"
    AUXILIARY = "auxiliary"  # tests, fuzzers, examples, benchmarks or documentation
    ORDINARY = "ordinary"


def _names(pattern: str) -> Callable[[str], re.Match[str] | None]:
    return re.compile(pattern, re.IGNORECASE | re.VERBOSE).fullmatch


_is_installed = _names(r"node_modules|bower_components|site-packages|\.venv|\.yarn|Godeps|_vendor")
_may_be_vendored = _names(r"vendor|vendored|third[-_]?party|3rd[-_]?party|venv")
_is_package_managers = _names(r"[\w-]+(?:\.[\w-]+)*\.(?:com|org|io|in|net|dev)|bundle|composer|gems")
_is_tests = _names(
    r"tests?|__tests__|testdata|testsuite|[\w.-]+[._-]tests?|(?-i:.*[a-z](?:Tests|TestFixtures))"
    r"|(?-i:[A-Z][\w.]*\.\w*Tests[. ].*)"  # a .NET project, such as Shop.Tests.Performance
)
_may_be_auxiliary = _names(
    r"""_*(?:specs?|fixtures|e2e|docs?|documentation|examples?|samples?|demos?|bench(?:es|marks?)?
    |(?:example|sample|demo)s?[-_ ]?(?:ios|macos|tvos|watchos|android|apps?)
    |(?:ios|macos|tvos|watchos|android)[-_ ]?(?:example|sample|demo)s?
    |(?:oss[-_]?)?fuzz(?:ing|ers?|[-_]?targets)?)_*"""
)
_is_manifest = _names(
    r"""go\.mod|package\.json|composer\.json|cargo\.toml|gemfile|.+\.gemspec|pyproject\.toml|setup\.(?:py|cfg)
    |pom\.xml|build\.gradle(?:\.kts)?|build\.sbt|package\.swift|pubspec\.yaml|mix\.exs|configure\.ac|.+\.sln"""
)
_is_sign_of_copying = _names(
    r"""(?:licen[cs]e|copying|copyright)(?:[-_]\w+)?(?:\.(?:txt|md|rst))?|modules\.txt|vendor\.txt|pyvenv\.cfg
    |autoload\.php|\.cargo-checksum\.json|.+\.min\.js"""
)
_holds_assets = _names(r"static|assets|public|wwwroot|www|js|javascripts?|resources")
_holds_packages = _names(r"src|source|pkg|lib|internal|app|cmd")
_is_code = _names(r".+\.(?:py|go|[cm]?[jt]sx?|cs|java|kt|php|rb|rs|c|cc|cpp|h|swift|scala|vue|svelte)")
_is_entry_point = _names(r"__init__\.py|index\.[cm]?[jt]sx?|.+\.go")
# Below these, folders are the parts of package names: com/example/demo is no example.
_PACKAGE_NAMES = re.compile(r"(?:^|/)src/main/(?!resources/|webapp/)[^/]+/")

_GENERATED_FILE = re.compile(
    r"(?:gradlew|mvnw)(?:\.bat|\.cmd)?|.*(?:\.pb|\.pb\.gw|_pb2|_pb2_grpc|[._]generated|\.g|\.[dD]esigner)\.\w+"
)
_MINIFIED_FILE = re.compile(r".*(?:[.-]min\.[cm]?js|\.bundle\.js)")
_TEST_FILE = re.compile(
    r"(?:tests?[_-].*|tests?|conftest|.*[._-](?:tests?|spec|unittest)|.*[a-z0-9](?:Tests?|TestCase))\.\w+"
    r"|.*_fuzzer\.(?:c|cc|cpp)"  # libFuzzer's name for a target
)
_AUXILIARY_PATHS = {
    ending: re.compile(record.auxiliary_paths)
    for record in LANGUAGES.values()
    if record.auxiliary_paths
    for ending in record.extensions.split()
}

Importers = Callable[[str], Iterable[str]]
"""Gives the files that import a folder, as a package."""


class Layout:
    """What a tree's files say of its folders. Of a folder that the tree lacks, only the path is known."""

    def __init__(self, paths: Iterable[str] = (), importers: Importers = lambda folder: ()) -> None:
        self._importers = importers
        self._files: defaultdict[str, list[str]] = defaultdict(list)  # by folder
        for path in paths:
            folder, _, name = path.rpartition("/")
            self._files[folder].append(name)
        self._subfolders: defaultdict[str, set[str]] = defaultdict(set)
        for folder in self._files:
            while folder and folder not in self._subfolders[parent := folder.rpartition("/")[0]]:
                self._subfolders[parent].add(folder)
                folder = parent
        self._role = cache(self._role_with_parents)

    def why_left_out(self, path: str) -> str | None:
        """Why a source file is neither learned from nor scored, if its place or its name gives a reason."""
        folder, _, name = path.rpartition("/")
        if (role := self._role(folder)) in (Role.VENDORED, Role.GENERATED):
            return role.value
        if _GENERATED_FILE.fullmatch(name):
            return "generated"
        return "minified" if _MINIFIED_FILE.fullmatch(name) else None

    def is_product(self, path: str) -> bool:
        """Whether a file is no test, example or benchmark, nor code in documentation."""
        folder, _, name = path.rpartition("/")
        role = self._role(folder)
        # Attributes can bring back what is left out, and its tests are then tests still.
        if role is Role.AUXILIARY or (role is not Role.ORDINARY and any(map(_is_tests, folder.split("/")))):
            return False
        if (auxiliary := _AUXILIARY_PATHS.get(name[name.rfind(".") :])) and auxiliary.search(path):
            return False
        return "src/main/" in path or not _TEST_FILE.fullmatch(name)

    def exceptions(self) -> dict[str, Role]:
        """The folders whose roles are not what their paths alone would give them."""
        folders = (folder for subfolders in list(self._subfolders.values()) for folder in subfolders)
        found = {}
        for folder in sorted(folder for folder in folders if _is_in_doubt(folder.rpartition("/")[2])):
            if self._role(folder) is not _BY_PATH._role(folder):
                found[folder] = self._role(folder)
        return found

    def _role_with_parents(self, folder: str) -> Role:
        if not folder:
            return Role.ORDINARY
        parent, _, name = folder.rpartition("/")
        if (above := self._role(parent)) in (Role.VENDORED, Role.GENERATED):
            return above
        if _is_in_doubt(name) and self is not _BY_PATH and folder not in self._subfolders.get(parent, ()):
            own = _BY_PATH._role(folder)
        else:
            own = self._own_role(folder, parent, name, above)
        return above if own is Role.ORDINARY else own

    def _own_role(self, folder: str, parent: str, name: str, above: Role) -> Role:
        if _is_installed(name):
            return Role.VENDORED
        if _may_be_vendored(parent.rpartition("/")[2]) and _is_package_managers(name):
            return Role.VENDORED
        if name == "__generated__":
            return Role.GENERATED
        if _PACKAGE_NAMES.search(folder):
            return Role.ORDINARY
        if _is_tests(name) or folder in ("t", "src/site"):
            return Role.AUXILIARY
        if not _is_in_doubt(name):
            return Role.ORDINARY
        if self._is_copied(folder, parent, name):
            return Role.VENDORED
        if self._is_built(folder, parent, name):
            return Role.GENERATED
        if (
            above is Role.ORDINARY
            and _may_be_auxiliary(name)
            and self._stands_beside_the_product(folder, parent)
        ):
            return Role.AUXILIARY
        return Role.ORDINARY

    def _is_copied(self, folder: str, parent: str, name: str) -> bool:
        if name == "Pods":
            return "Podfile" in self._names(parent) or "Manifest.lock" in self._names(folder)
        if not _may_be_vendored(name):
            return False
        if any(map(_is_sign_of_copying, self._names_within(folder, depth=3))):
            return True
        is_usual_place = self._is_project(parent) or _holds_assets(parent.rpartition("/")[2])
        return bool(is_usual_place) and "__init__.py" not in self._names(folder)

    def _is_built(self, folder: str, parent: str, name: str) -> bool:
        if name == "dist":  # Go and Python have packages of that name
            is_package = any(one == "__init__.py" or one.endswith(".go") for one in self._names(folder))
            return self._is_project(parent) and not is_package
        project, _, holder = parent.rpartition("/")
        is_usual_place = self._is_project(parent) or (
            holder in ("src", "build", "target") and self._is_project(project)
        )
        return name == "generated" and is_usual_place

    def _stands_beside_the_product(self, folder: str, parent: str) -> bool:
        """Whether it is at the top of a project, and is no package that the product uses or consists of."""
        if not self._is_project(parent):
            # A repository with a folder for each language often has no manifest in them.
            is_package = _holds_packages(parent) or any(map(_is_code, self._names(parent)))
            if "/" in parent or is_package:
                return False
        if not any(map(_is_entry_point, self._names(folder))):
            return True
        others = [
            f"{other}/{name}".lstrip("/")
            for other in (parent, *self._subfolders.get(parent, ()))
            for name in self._names_within(other, depth=3 if other != parent else 0)
        ]
        has_other_code = any(_is_code(path) and _is_clearly_product(path) for path in others)
        return has_other_code and not any(map(_is_clearly_product, self._importers(folder)))

    def _is_project(self, folder: str) -> bool:
        return not folder or any(map(_is_manifest, self._names(folder)))

    def _names(self, folder: str) -> Collection[str]:
        return self._files.get(folder, ())

    def _names_within(self, folder: str, depth: int) -> Iterable[str]:
        yield from self._names(folder)
        for subfolder in self._subfolders.get(folder, ()) if depth else ():
            yield from self._names_within(subfolder, depth - 1)


def _is_in_doubt(name: str) -> bool:
    return bool(_may_be_vendored(name) or _may_be_auxiliary(name) or name in ("Pods", "dist", "generated"))


def _is_clearly_product(path: str) -> bool:
    *folders, name = path.split("/")
    is_tooling = name in ("setup.py", "noxfile.py") or ".config." in name
    return (
        is_product(path) and not why_left_out(path) and not is_tooling and not any(map(_is_in_doubt, folders))
    )


_BY_PATH = Layout()
why_left_out, is_product = _BY_PATH.why_left_out, _BY_PATH.is_product
