import json
import re
import shutil

import pytest
from repos import NASTY, NASTY_PATH, astonish, tangle

from astonish import AstonishError, assess, mine, survey, write_report


@pytest.fixture
def hostile(project):
    project.commit(NASTY, {NASTY_PATH: tangle(note=f" + {NASTY!r}")})
    project.edit(
        "Odd load", "app/module1.py", "    return value\n", "    value = lodge(item, 1)\n    return value\n"
    )
    return project


def test_the_survey_agrees_with_the_other_commands(hostile):
    found = survey(hostile)
    rows = {row.commit: (place, row) for place, row in enumerate(found.commits)}
    for finding in assess(hostile, top=0).commits:
        place, row = rows[finding.commit]
        assert row.risk == pytest.approx(finding.risk, abs=1e-4)
        assert found.details[place].reasons == finding.reasons
    links = {(link["fix"], link["inducing"]) for link in mine(hostile).tables["inducing"].to_pylist()}
    assert {
        (found.commits[fix].commit, found.commits[cause].commit) for fix, cause, _ in found.links
    } == links
    assert found.track_record.metrics["Astonish"]["auc"] > 0.7
    assert found.track_record.curves["Lines added"][::50] == [0, 1]

    (file,) = found.details[len(found.commits) - 1].diff
    added = next(row for row in file.rows if row.mark == "+")
    assert "".join(piece[0] for piece in added.pieces) == "    value = lodge(item, 1)"
    _, bits, expected = next(piece for piece in added.pieces if piece[0] == "lodge")
    assert (bits > 11, expected[0][0]) == (True, "load")


def test_hot_spots_follow_a_rename_and_forget_what_is_gone(repo):
    repo.commit("Start", {"a.py": tangle(), "b.py": "x = load(1)\n"})
    repo.commit("Move", {"a.py": None, "b.py": None, "c.py": tangle()})
    found = survey(repo)
    assert [(file.path, file.functions[0][0]) for file in found.hot_files] == [("c.py", "tangle")]
    assert found.track_record is None


def test_the_page_is_one_file_and_replaces_only_a_page(hostile, tmp_path):
    for _ in range(2):
        astonish("report", "--output", tmp_path / "r.html", cwd=hostile, check=True)
    html = (tmp_path / "r.html").read_text()
    assert (html.count("</script>"), "<img" in html, "test@example" in html) == (2, False, False)
    assert len(json.loads(re.search(r'json">(.*?)</script>', html)[1])["commits"]) > 100
    (tmp_path / "r.html").write_text("<p>Mine")
    assert "not an earlier report" in astonish("report", "--output", tmp_path / "r.html", cwd=hostile).stderr


def test_an_empty_repository_is_refused(repo):
    with pytest.raises(AstonishError, match="no commits"):
        survey(repo)


@pytest.fixture
def browse(tmp_path):
    from playwright.sync_api import sync_playwright

    problems = []
    with sync_playwright() as playwright:
        program = (
            shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
        )
        browser = playwright.chromium.launch(executable_path=program)

        def browse(repo, scheme="light"):
            write_report(survey(repo), file := tmp_path / "report.html")
            page = browser.new_page(color_scheme=scheme, offline=True)
            page.on("console", lambda message: problems.append(message.text))
            page.on("pageerror", lambda error: problems.append(str(error)))
            page.on("request", lambda request: request.url == file.as_uri() or problems.append(request.url))
            page.goto(file.as_uri())
            return page

        yield browse
        browser.close()
    assert not problems


@pytest.mark.external
def test_in_a_browser_by_keyboard(hostile, browse):
    page = browse(hostile)
    risks = [
        float(text.removesuffix("%")) for text in page.locator("#table td:first-child").all_inner_texts()
    ]
    assert (len(risks), risks) == (50, sorted(risks, reverse=True))
    assert page.locator("svg").count() == 2
    page.get_by_role("button", name="Date").press("Enter")
    assert page.locator("#table td button").first.inner_text() == "Odd load"

    page.get_by_label("Search").press_sequentially("ODD lo")
    for key in (*["Tab"] * 7, "Enter", "Tab"):  # past the filter and the five headings
        page.keyboard.press(key)
    assert page.locator(":focus").inner_text() == "lodge"
    assert "load" in page.get_by_role("tooltip").inner_text()
    page.keyboard.press("Escape")
    assert page.locator(":focus").inner_text() == "Odd load"

    page.get_by_label("Search").fill("</script>")
    page.locator("#table td button").click()
    assert page.locator("#detail-title").inner_text() == NASTY.replace("\x1b", "\\x1b")
    assert page.locator("img").count() == 0
    page.keyboard.press("Escape")

    page.get_by_label("Search").fill("wrong bound")
    page.locator("#table td button").first.click()
    page.locator("dialog li button").first.click()
    assert "Later fixed by" in page.locator("dialog").inner_text()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="app/module2.py").press("Enter")
    assert page.locator("#function-title").inner_text() == "Functions of module2.py"


@pytest.mark.external
def test_a_tiny_repository_in_both_themes(repo, browse):
    repo.commit("Start", {"README.md": "Hello"})
    light, dark = (
        browse(repo, scheme).evaluate("getComputedStyle(document.body).color") for scheme in ("light", "dark")
    )
    assert light != dark
