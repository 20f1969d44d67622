import pytest
from slips import applied, findings_of, only, sides

from astonish import assess
from astonish.core.findings import CommitEvidence

BEFORE = """\
def last(items, index, cache):
    cache.touch(index)
    if index > len(items):
        return None
    value = items[index]
    cache.store(index, value)
    return value
"""
FIXES = {
    "token": ("index > len", "index >= len"),
    "added": ("    value = items[index]\n", "    cache.evict_stale(index)\n    value = items[index]\n"),
    "deleted": ("    cache.store(index, value)\n", ""),
    "argument": ("cache.touch(index)", "cache.touch(index, force=True)"),
}


def fixed(repo, kind="token"):
    repo.commit("Start", {"a.py": BEFORE})
    fix = repo.edit("Fix a crash on the last item", "a.py", *FIXES[kind])
    repo.commit("Add more", {"b.py": "x = 1\n"})
    return fix


@pytest.mark.parametrize("kind", FIXES)
def test_an_undone_fix_is_named(repo, kind):
    fix = fixed(repo, kind)
    with_the_fix = (repo.path / "a.py").read_text()
    repo.commit("Tidy up", {"a.py": BEFORE})
    finding = only(findings_of(repo), "undoes-fix")
    assert finding.evidence == [CommitEvidence(fix, "Fix a crash on the last item")]
    assert fix[:10] in finding.message
    assert applied(repo, finding) == with_the_fix


def test_a_part_of_a_fix_is_known_after_other_edits_and_a_rename(repo):
    fixed(repo)
    repo.edit("Count from the list itself", "a.py", "len(items)", "len(items.all)")
    repo.git("mv", "a.py", "c.py")
    repo.commit("Rename the file")
    repo.edit("Tidy up", "c.py", ">=", ">")
    assert "takes back part" in only(findings_of(repo), "undoes-fix").message


@pytest.mark.parametrize(
    ("message", "count"),
    [
        ("Revert the bound", 0),
        ("Add an undo button", 1),
        ("Tidy\n\nAlso revert a README typo", 1),
        ("Tidy\n\nThis reverts the earlier fix.", 0),
    ],
)
def test_a_message_that_reverts_is_quiet_alone_and_in_a_range(repo, message, count):
    fixed(repo)
    base = repo.head
    repo.commit(message, {"a.py": BEFORE})
    assert len(findings_of(repo)) == count
    repo.commit("Add yet more", {"b.py": "x = 2\n"})
    assert len(assess(repo, f"{base}..").findings) == count


def test_uncommitted_work_is_checked(repo):
    fixed(repo)
    repo.write({"a.py": BEFORE})
    only(assess(repo).findings, "undoes-fix")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("    cache.evict_stale(index)\n", "    cache.evict_all_before(index + 1)\n"),
        (
            "    cache.evict_stale(index)\n    value = items[index]\n",
            "    value = items[index]\n    cache.evict_stale(index)\n",
        ),
        ("def last(", "def final("),
    ],
    ids=["replaced", "moved", "renamed"],
)
def test_a_fix_that_lives_on_is_no_finding(repo, old, new):
    fixed(repo, "added")
    repo.edit("Tidy up", "a.py", old, new)
    assert findings_of(repo) == []


def test_neither_a_deleted_function_nor_an_undone_feature_is_a_finding(repo):
    fixed(repo, "added")
    repo.commit("Tidy up", {"a.py": "x = 1\n"})
    assert findings_of(repo) == []
    repo.commit("Start again", {"d.py": BEFORE})
    repo.edit("Add eviction", "d.py", *FIXES["added"])
    repo.commit("Tidy up", {"d.py": BEFORE})
    assert findings_of(repo) == []


def undone(repo, name, text, subject="Fix a hang"):
    """Commit a marked-up change as a fix, and then its reverse."""
    before, after = sides(text)
    for message, version in (("Start", before), (subject, after), ("Tidy up", before)):
        repo.commit(message, {name: version})
    return [finding for finding in findings_of(repo) if finding.rule == "undoes-fix"]


def test_a_fix_that_only_reordered_lines_is_known(repo):
    text = """\
        def finish(self):
            self.log.note("finished", self.name)
            -|if self.state == Closing:
                -|return
            self.more_body = False
            self.arrived.set(self.name)
            +|if self.state == Closing:
                +|return
            self.start_next(self.name)
        """
    finding = only(undone(repo, "a.py", text), "undoes-fix")
    assert "order" in finding.message
    assert finding.line.line == 3


def test_a_fix_that_did_the_same_thing_later_is_known_and_gets_no_half_suggestion(repo):
    text = """\
        def build(output, options):
            config = Config(
                -|result=output,
                is_weak=True,
            )
            for option in options:
                option(config)
            +|config.result = output
            return config
        """
    assert only(undone(repo, "a.py", text), "undoes-fix").suggestion is None


def test_a_fixed_import_is_known(repo):
    text = "-|from app.main import Server\n+|from app.server import Server\n\nrun(Server)\n"
    finding = only(undone(repo, "a.py", text), "undoes-fix")
    assert applied(repo, finding) == sides(text)[1]


def test_each_place_where_a_fix_is_undone_is_shown(repo):
    text = "def {0}(app, {0}):\n    +|app.detach_all({0}, now=True)\n    app.{0} = {0}\n"
    finding = only(undone(repo, "a.py", "\n\n".join(map(text.format, ("reader", "writer")))), "undoes-fix")
    assert "1 other place" in finding.message
    assert [finding.line.line, finding.evidence[1].line] == [2, 6]


def test_no_suggestion_uses_a_variable_that_has_gone(repo):
    text = """\
        def handle(self, request):
            +|router = self.find_router(request)
            self.count(request)
            self.log(request)
            -|self.fallback.run(request)
            +|self.fallback.run(request, router)
        """
    assert only(undone(repo, "a.py", text), "undoes-fix").suggestion is None


def test_a_variable_may_go_with_its_last_use(repo):
    start = "function use(fn) {\n  %sprepare(fn);\n  count();\n  attach(fn, %s);\n}\n"
    repo.commit("Start", {"a.js": start % ("", "app")})
    repo.commit("Fix the parent", {"a.js": start % ("var self = this;\n  ", "self")})
    repo.commit("Pass the context", {"a.js": start % ("", "this")})
    assert findings_of(repo) == []


def test_a_release_flag_that_a_fix_happened_to_set_may_go_back(repo):
    text = "int size;\n-|#define APP_VERSION_IS_RELEASE 0\n+|#define APP_VERSION_IS_RELEASE 1\n"
    assert undone(repo, "version.h", text) == []


PARTS = """\
    def load(path, cache):
        +|if not path.exists():
            +|return cache.stale(path)
        text = path.read()
        cache.count(path)
        +|cache.store(path, text)
        +|cache.trim(LIMIT)
        +|notify(watchers, path)
        +|audit.record(path)
        return text
    """


@pytest.mark.parametrize(
    ("gone", "message", "count"),
    [
        ("    if not path.exists():\n        return cache.stale(path)\n", "Tidy up", 1),
        ("    if not path.exists():\n        return cache.stale(path)\n", "Serve nothing stale", 0),
        ("    cache.trim(LIMIT)\n", "Tidy up", 0),
    ],
    ids=["a-condition", "announced", "a-detail"],
)
def test_a_part_of_a_fix_counts_if_it_decides_something_and_goes_unannounced(repo, gone, message, count):
    for subject, text in zip(("Start", "Fix a hang"), sides(PARTS), strict=True):
        repo.commit(subject, {"a.py": text})
    repo.edit(message, "a.py", gone, "")
    assert [finding.rule for finding in findings_of(repo)].count("undoes-fix") == count


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.kt",
            "class A {\n  -|val count = args.sumOf { it.size.atLeast(0) }\n  +|val count = args.sumOf {\n"
            "    +|if (it.required) it.size.atLeast(0) else 0\n  +|}\n}\n",
        ),
        (
            "a.js",
            "function f(args) {\n  -|const count = args.map((a) => { return a.size + 1; });\n"
            "  +|const count = args.map((a) => {\n    +|return a.required ? a.size + 1 : 0;\n  +|});\n}\n",
        ),
        (
            "b.js",
            "export default {\n  -|image: { type: String, required: true },\n"
            "  +|image: { type: String, required: false },\n};\n",
        ),
    ],
)
def test_the_suggestion_is_all_that_the_fix_wrote(repo, name, text):
    before, after = sides(text)
    for message, version in (("Start", before), ("Fix a crash", after), ("Tidy up", before)):
        repo.commit(message, {name: version})
    assert applied(repo, only(findings_of(repo), "undoes-fix")) == after
