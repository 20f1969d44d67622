import base64
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from astonish import AstonishError, mine
from astonish.history.fixes.trackers import connection, read_bugs, services

APRIL_30 = 1_272_642_840  # 2010-04-30 15:54 UTC
TOKEN = "s3cret-t0ken"


def jira_issue(number, kind="Bug"):
    fields = {"issuetype": {"name": kind}, "resolution": None, "created": "2010-04-30T17:54:00.000+0200"}
    return {"key": f"APP-{number}", "fields": fields}


def github_issue(number, *labels, **more):
    url, names = f"https://api.github.com/repos/o/n/issues/{number}", [{"name": name} for name in labels]
    return {"number": number, "labels": names, "created_at": "2010-04-30T15:54:00Z", "url": url} | more


def test_with_a_tracker_the_fixes_are_the_commits_that_name_its_bugs(repo, tmp_path):
    export = tmp_path / "jira.csv"
    export.write_text(
        "Jira export\n\nSummary;Issue Type;Issue key;Resolution;Comment;Comment\n"
        '"#1 crashes;\nbadly";Bug;APP-1;Fixed;a;b\nWish;Improvement;APP-2;Fixed;;\nNo;bug;APP-3;Not A Bug;;\n'
    )
    assert read_bugs(export).created == {"APP-1": None}
    repo.commit("Start", {"a.py": "def f(a):\n    return a + 1\n"})
    messages = ["Fix APP-2", "Fix APP-3", "Fix APP-11", "Tidy\n\nSee [app-1]."]
    for number, message in enumerate(messages, 1):
        repo.edit(message, "a.py", f"+ {number}", f"+ {number + 1}")
    assert mine(repo).tables["fixes"].num_rows == 3
    (fix,) = mine(repo, issues=export).tables["fixes"].to_pylist()
    assert (fix["commit"], fix["evidence"]) == (repo.head, "tracker")
    export.write_text("Key,Type\nAPP-1,Story\n")
    unhelped = mine(repo, issues=export)
    assert (unhelped.tables["fixes"].num_rows, "'Story'" in unhelped.warnings[0]) == (3, True)
    export.write_text("Key,Type\nOTHER-1,Defect\n")
    assert "No commit names" in mine(repo, issues=export).warnings[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Key,Type,Created\nAPP-1,Bug,01/02/2024\n", "line 2: is '01/02/2024' day first"),
        ("Key,Type,Created\nAPP-1,Bug,soon\n", "line 2: 'soon' is not a date"),
        ("Key,Type,Created\nAPP-1,Bug,15:54\n", "not a date"),
        ('[{"number": 1}]', "--json number,labels"),
        ('{"issues": [{"key": "APP-1"}]}', "field issuetype"),
        ("[" * 100_000, "not an export"),
        ("<rss><item>", "not an export"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><rss>&b;</rss>', "not an export"),
        ("Issue key\nAPP-1\n", "columns issue key, issue type"),
        ("Issue key,Issue Type\n12,Bug\n", "line 2: '12' is not an issue key"),
        ("Issue key,Issue Type\n", "holds no issues"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_export_names_the_cause(tmp_path, content, cause):
    (tmp_path / "export").write_text(content)
    with pytest.raises(AstonishError, match=cause):
        read_bugs(tmp_path / "export")


@pytest.mark.parametrize(
    "content",
    [
        "Issue key,Issue Type,Created\nAPP-1,Bug,30/Apr/10 15:54\nAPP-2,Task,\n",
        "Issue key,Issue Type,Created\nAPP-1,Bug,30/Apr/10 3:54 PM\n",
        "Key;Type;Created\napp-1;Fehler;30.04.2010 15:54\nAPP-2;Task;01.02.2010\n",
        "Key,Type,Created\nAPP-1,Bug,4/30/2010 15:54\nAPP-2,Task,1/2/2010\n",
        json.dumps({"issues": [jira_issue(1)]}) + "\n" + json.dumps({"issues": [jira_issue(2, "Task")]}),
        "\ufeff" + json.dumps([jira_issue(1)]),
        '<?xml version="1.0"?><rss><channel><item><key id="9">APP-1</key><type id="1">Bug</type>'
        "<created>Fri, 30 Apr 2010 11:54:00 -0400</created></item></channel></rss>",
    ],
    ids=range(7),
)
def test_every_form_of_jira_export_gives_the_same(tmp_path, content):
    (tmp_path / "export").write_text(content)
    assert read_bugs(tmp_path / "export").created == {"APP-1": APRIL_30}


def test_github_exports_and_references(tmp_path):
    from_gh = {"number": 7, "labels": [{"name": "kind/bug"}], "createdAt": "2010-04-30T15:54:00Z"}
    issues = [
        github_issue(1, "Type: Bug"),
        github_issue(2, "bug", pull_request={}),
        github_issue(3, "debug", "error messages"),
        github_issue(4, "bug", "wontfix"),
        github_issue(5, "bug", state_reason="not_planned"),
        github_issue(6, type={"name": "Bug"}),
    ]
    (tmp_path / "issues.json").write_text(json.dumps([*issues, from_gh]), encoding="utf-16")
    bugs = read_bugs(tmp_path / "issues.json")
    assert bugs.created == dict.fromkeys(["#1", "#6", "#7"], APRIL_30)
    assert bugs.named_in("See #1, GH-6 and https://github.com/O/n/issues/7.") == {"#1", "#6", "#7"}
    assert not bugs.named_in("other/n#1, https://github.com/x/y/issues/6, #16, &#7;")


class Server(ThreadingHTTPServer):
    """`answer` takes the path and the query, and returns a status, headers and a body."""

    def __init__(self, answer):
        self.requests = requests = []

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                url = urlsplit(self.path)
                requests.append((url.path, dict(parse_qsl(url.query)), self.headers["Authorization"]))
                status, headers, body = answer(*requests[-1][:2])
                self.send_response(status)
                for header in headers.items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

            def log_message(self, *arguments):
                pass

        super().__init__(("127.0.0.1", 0), Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()


@pytest.fixture
def serve(tmp_path, monkeypatch):
    servers = []
    monkeypatch.setenv("ASTONISH_CACHE", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name in ("GH_HOST", "JIRA_HOST", "JIRA_USER"):
        monkeypatch.delenv(name, raising=False)
    for name in ("GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "JIRA_TOKEN"):
        monkeypatch.setenv(name, TOKEN)
    yield lambda answer: servers.append(Server(answer)) or servers[-1]
    for server in servers:
        server.shutdown()
        server.server_close()
    assert not any(TOKEN.encode() in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())


@pytest.fixture
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr(connection.time, "sleep", waited.append)
    return waited


def test_github_pages_waits_retries_and_then_reads_only_what_changed(serve, waits, monkeypatch):
    reset = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time()) + 100)}
    troubles = [
        (403, reset, {}),
        (429, {"retry-after": "7"}, {}),
        (403, {}, "secondary rate limit"),
        (502, {}, {}),
    ]

    def answer(path, query):
        if path == "/repos/o/n/issues" and "since" in query:
            return 200, {}, [github_issue(1, "question"), github_issue(3, "bug")]
        if path == "/repos/o/n/issues":
            return (
                200,
                {"Link": f'<http://{server.host}/repositories/9/issues?page=2>; rel="next"'},
                [github_issue(1, "bug")],
            )
        return troubles.pop(0) if troubles else (200, {}, [github_issue(2, "bug")])

    server = serve(answer)
    monkeypatch.setenv("GH_HOST", server.host)
    address = f"http://{server.host}/repos/o/n"
    for _ in range(2):
        assert read_bugs(address).created.keys() == {"#1", "#2"}
    assert waits == [pytest.approx(100, abs=20), 7, 240, 2]
    assert [token for *_, token in server.requests] == [f"Bearer {TOKEN}"] * 6
    assert server.requests[0][1]["state"] == "all"
    assert server.requests[-1][1] == {"page": "2"}
    monkeypatch.setattr(services, "_FRESH_SECONDS", 0)
    assert read_bugs(address).created.keys() == {"#2", "#3"}


def test_jira_data_center_pages_by_offset(serve, monkeypatch):
    def answer(path, query):
        start = int(query["startAt"])  # the server may give fewer than were asked for
        return 200, {}, {"total": 5, "issues": [jira_issue(n) for n in range(start, min(start + 2, 5))]}

    server = serve(answer)
    monkeypatch.setenv("JIRA_HOST", f"http://{server.host}/jira")
    assert len(read_bugs(f"http://{server.host}/jira/browse/APP").created) == 5
    assert {(path, token) for path, _, token in server.requests} == {
        ("/jira/rest/api/2/search", f"Bearer {TOKEN}")
    }
    assert len(server.requests) == 3


def test_jira_cloud_pages_by_token(serve, monkeypatch):
    def answer(path, query):
        if path != "/rest/api/3/search/jql":
            return 410, {}, {}
        assert query["jql"].startswith('project = "APP"')
        assert "issuetype" in query["fields"]
        is_first = "nextPageToken" not in query
        return (
            200,
            {},
            {"issues": [jira_issue(1)], "nextPageToken": "x"} if is_first else {"issues": [jira_issue(2)]},
        )

    server = serve(answer)
    monkeypatch.setenv("JIRA_HOST", server.host)
    monkeypatch.setenv("JIRA_USER", "a@example.com")
    assert read_bugs(f"http://{server.host}/jira/software/c/projects/APP/boards/1").created == dict.fromkeys(
        ["APP-1", "APP-2"], APRIL_30
    )
    assert (
        base64.b64decode(server.requests[-1][2].removeprefix("Basic ")).decode() == f"a@example.com:{TOKEN}"
    )


@pytest.mark.parametrize("how", ["Link", "Location"])
def test_a_token_goes_only_to_its_own_host(serve, monkeypatch, how):
    other = serve(lambda path, query: (200, {}, [github_issue(1, "bug")]))
    away = f"http://{other.host}/repos/o/n"
    own = serve(
        lambda path, query: (
            (200, {how: f'<{away}>; rel="next"'}, []) if how == "Link" else (302, {how: away}, [])
        )
    )
    monkeypatch.setenv("GH_HOST", own.host)
    with pytest.raises(AstonishError, match="another host"):
        read_bugs(f"http://{own.host}/repos/o/n")
    assert not other.requests
    assert read_bugs(away).created
    assert other.requests[0][2] is None


def test_no_error_shows_a_token(serve, waits, monkeypatch):
    replies = {"denied": (401, {}, TOKEN), "odd": (200, {}, [{"key": TOKEN, "fields": {"issuetype": 1}}])}
    replies["slow"] = 429, {"retry-after": "3000"}, TOKEN
    server = serve(lambda path, query: replies[path.split("/")[3]])
    monkeypatch.setenv("GH_HOST", server.host)
    base = f"http://{server.host}/repos/o"
    cases = {
        f"{base}/denied": "answers 401",
        f"{base}/odd": "does not answer as",
        f"{base}/slow": "50 minutes",
    }
    cases |= {
        f"http://u:{TOKEN}@{server.host}/browse/A": "password",
        f"http://{server.host}/?{TOKEN}": "names no project",
    }
    for address, cause in cases.items():
        with pytest.raises(AstonishError, match=cause) as caught:
            read_bugs(address)
        assert TOKEN not in str(caught.value)
    monkeypatch.setenv("GH_ENTERPRISE_TOKEN", f"{TOKEN}\nx")
    with pytest.raises(AstonishError, match=r"^GH_ENTERPRISE_TOKEN holds a space"):
        read_bugs(f"{base}/denied")


def test_which_token_an_address_gets(serve, monkeypatch):
    assert services._service_at("https://github.com/o/n.git")[:3] == (
        "https://api.github.com/",
        "/repos/o/n",
        f"Bearer {TOKEN}",
    )
    assert services._service_at("https://api.github.com.example.com/repos/o/n").authorization is None
    monkeypatch.setenv("JIRA_HOST", "jira.example.com")
    with pytest.raises(AstonishError, match="only over https"):
        services._service_at("http://jira.example.com/browse/APP")


def test_the_cache_stands_in_while_the_tracker_is_down(serve, waits, monkeypatch):
    replies = [(200, {}, [github_issue(1, "bug")])]
    server = serve(lambda path, query: replies.pop() if replies else (503, {}, {}))
    monkeypatch.setattr(services, "_FRESH_SECONDS", 0)
    fresh, stale = (read_bugs(f"http://{server.host}/repos/o/n") for _ in range(2))
    assert (stale.created, fresh.warnings) == (fresh.created, ())
    assert "answers 503, after 6 tries" in stale.warnings[0]
    with pytest.raises(AstonishError, match="503"):
        read_bugs(f"http://{server.host}/repos/o/other")


def test_a_repositorys_settings_reach_no_host_unasked_and_send_no_token(serve, repo):
    server = serve(lambda path, query: (200, {}, [github_issue(1, "bug")]))
    repo.commit("Start", {"a.py": "x = 1\n", ".astonish.toml": f'tracker = "http://{server.host}/repos/o/n"'})
    repo.commit("See #1", {"a.py": "x = 2\n"})
    assert "--online" in mine(repo).warnings[0]
    assert not server.requests
    for online in (True, False):
        assert mine(repo, online=online).tables["fixes"].num_rows == 1
    assert [token for *_, token in server.requests] == [None]
