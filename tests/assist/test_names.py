import json
import random

import pytest
from repos import astonish as run

import astonish

THINGS = [
    "colour",
    "weight",
    "title",
    "owner",
    "price",
    "depth",
    "status",
    "height",
    "volume",
    "region",
    "speed",
    "budget",
]
STYLES = {
    "py": (
        "class {c}:\n{m}",
        "    def get_{t}(self):\n        return self.{t}\n"
        "    def set_{t}(self, {t}):\n        self.{t} = "
        "{t}\n",
    ),
    "java": (
        "class {c} {{\n{m}}}",
        "int get_{t}() {{ return {t}; }}\nvoid set_{t}(int {t}) {{ this.{t} = {t}; }}\n",
    ),
    "js": ("class {c} {{\n{m}}}", "get_{t}() {{ return this.{t}; }}\nset_{t}({t}) {{ this.{t} = {t}; }}\n"),
    "php": (
        "<?php class {c} {{\n{m}}}",
        "function get_{t}() {{ return $this->{t}; }}\nfunction set_{t}(${t}) {{ $this->{t} = ${t}; }}\n",
    ),
    "go": (
        "package {c}\n{m}",
        "func (a A) get_{t}() int {{ return a.{t} }}\nfunc (a A) set_{t}({t} int) {{ a.{t} = {t} }}\n",
    ),
    "rb": ("class {c}\n{m}end", "def get_{t}\n @{t}\nend\ndef set_{t}({t})\n @{t} = {t}\nend\n"),
    "rs": (
        "impl {c} {{\n{m}}}",
        "fn get_{t}(&self) -> u8 {{ self.{t} }}\nfn set_{t}(&mut self, {t}: u8) {{ self.{t} = {t}; }}\n",
    ),
}


def write(folder, extension, classes=8):
    """Accessors, and one whose name belongs to another."""
    rng, (whole, member) = random.Random(0), STYLES[extension]
    folder.mkdir(exist_ok=True)
    for number in range(classes):
        things = rng.sample(THINGS, 4) + ["margin"] * (number == 0)
        code = whole.format(c=f"C{number}", m="".join(member.format(t=thing) for thing in things))
        (folder / f"c{number}.{extension}").write_text(code.replace("get_margin", "set_price") + "\n")
    return folder


@pytest.mark.parametrize("extension", STYLES)
def test_the_wrong_name_comes_first_with_the_right_one(tmp_path, extension):
    check = astonish.names(write(tmp_path, extension), top=0)
    worst, second, *_ = check.findings
    assert len(check.findings) == check.functions == 66
    assert (worst.name, worst.suggestions[0]) == ("set_price", "get_margin")
    assert "set_price" in (tmp_path / worst.path).read_text().splitlines()[worst.line - 1]
    assert worst.score > 10 * second.score


def test_a_further_corpus_is_learned_from_and_not_checked(tmp_path):
    (own := tmp_path / "own").mkdir()
    (own / "a.py").write_text("class A:\n    def set_price(self):\n        return self.margin\n")
    alone = astonish.names(own).findings[0]
    done = run("names", own, "--corpus", write(tmp_path / "more", "py"), "--format", "json")
    (helped,) = json.loads(done.stdout)["findings"]
    assert helped.keys() >= {"path", "line", "name", "score", "suggestions"}
    assert helped["score"] > alone.score
    assert "get_margin" in helped["suggestions"]


def test_odd_names_and_nameless_functions(tmp_path):
    (tmp_path / "a.js").write_text(
        'it("adds", () => 1);\nfunction größe() {}\nfunction _() {}\nconst 名 = () => 1;\n'
    )
    assert {finding.name for finding in astonish.names(tmp_path).findings} == {"größe", "名"}
    (tmp_path / "a.js").write_text("f(() => 1);\n")
    with pytest.raises(astonish.AstonishError, match="no named functions"):
        astonish.names(tmp_path)


def test_the_terminal_lists_unlikely_findings_only_when_asked(tmp_path):
    (tmp_path / "a.py").write_text("def get_size(self):\n    return self.size\n")
    assert "No name in 1 function is likely to be wrong" in run("names", tmp_path).stdout
    assert "get_size" in run("names", tmp_path, "--top", "5").stdout
