"""What a path says of its file."""

import re

_VENDORED = re.compile(
    r"""(?:^|/)(?:vendor|vendored|_vendor|third[-_]?party|3rd[-_]?party|node_modules|bower_components
    |site-packages|\.?venv|\.yarn|Godeps|Pods)/""",
    re.IGNORECASE | re.VERBOSE,
)
_GENERATED = re.compile(
    r"""(?:^|/)(?:__generated__|generated)/ | ^dist/ | (?:^|/)(?:gradlew|mvnw)(?:\.bat|\.cmd)?$
    | (?:\.pb|\.pb\.gw|_pb2|_pb2_grpc|[._]generated|\.g|\.[dD]esigner)\.\w+$""",
    re.VERBOSE,
)
_MINIFIED = re.compile(r"[.-]min\.[cm]?js$|\.bundle\.js$")
_TEST = re.compile(
    r"""(?i:(?:^|/)(?:tests?|__tests__|specs?|testdata|fixtures|e2e|testsuite|[\w.-]+[._-]tests?)/) | ^t/
    | (?:^|/)(?:tests?[_-][^/]*|tests?|conftest)\.\w+$ | [._-](?:tests?|spec|unittest)\.\w+$
    | [a-z0-9](?:Tests?|TestCase)\.\w+$ | [a-z](?:Tests|TestFixtures)/""",
    re.VERBOSE,
)
# Below src/main, folders are package names: com/example/demo is no example.
_SAMPLE = re.compile(
    r"^(?:(?!src/)[^/]+/)?(?:docs?|documentation|examples?|samples?|demos?|bench(?:es|marks?)?)/|^src/site/",
    re.IGNORECASE,
)


def why_left_out(path: str) -> str | None:
    """Why a source file is neither learned from nor scored, if its path gives a reason."""
    for pattern, reason in ((_VENDORED, "vendored"), (_GENERATED, "generated"), (_MINIFIED, "minified")):
        if pattern.search(path):
            return reason
    return "a notebook" if path.lower().endswith(".ipynb") else None


def is_product(path: str) -> bool:
    """False for tests, examples, benchmarks and the code in documentation."""
    return not (_SAMPLE.search(path) or (_TEST.search(path) and "src/main/" not in path))
