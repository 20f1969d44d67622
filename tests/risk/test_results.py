"""What the review's public functions return is at home in a notebook."""

import astonish


def test_every_result_has_tables_and_a_short_repr(repo):
    code = "def resize(width, height):\n    return width * height > {}\n\n\nresize(height, width)\n"
    for number in range(12):
        repo.commit(f"Fix the bound {number}" if number % 2 else "Grow", {"a.py": code.format(number)})
    review, evaluation = astonish.assess(repo, jobs=1), astonish.evaluate(repo, jobs=1)
    results = [
        review,
        evaluation,
        astonish.check(repo, jobs=1),
        astonish.hotspots(repo, jobs=1),
        astonish.survey(repo, jobs=1),
        astonish.szz(repo, ["HEAD"], jobs=1),
        astonish.names(repo, top=0, jobs=1),
    ]
    for result in results:
        assert repr(result).startswith(type(result).__name__)
        assert len(repr(result)) < 400
        assert "<td>" in result._repr_html_()
        assert all(len(result.to_pandas(part)) == len(result.to_polars(part)) for part in result.parts)
    assert review.to_pandas()["risk"].tolist() == [commit.risk for commit in review.commits]
    assert review.to_pandas("functions")["commit"][0] == review.commits[0].commit
    assert evaluation.to_pandas()["model"].tolist() == list(evaluation.overall)
    assert len(evaluation.to_pandas("folds")) == 5 * len(evaluation.overall)
    assert list(evaluation.to_pandas("predictions")) == ["commit", "fold", "risk"]
