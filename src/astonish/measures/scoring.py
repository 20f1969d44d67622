"""Scoring files and rows, by a trained model or by one that is fitted for them."""

from collections.abc import Iterator

import numpy as np

from astonish.core.errors import AstonishError, check_choice, check_top
from astonish.core.progress import Progress, silent
from astonish.core.text import finite
from astonish.core.types import StrPath
from astonish.corpus.arrays import TEXT, Corpus
from astonish.corpus.blocks import in_blocks
from astonish.corpus.loading import Code, Reading, is_given, load_corpus, load_project
from astonish.corpus.rows import guessed_group_warnings
from astonish.corpus.treebanks import TREEBANKS
from astonish.measures.lines import Lines, ScoredFunction, ScoredLine
from astonish.measures.scores import GivenRows, Scored, Scores
from astonish.models.catalogue import chosen_scorer
from astonish.models.protocol import Model, Scorer, Spec
from astonish.syntax.languages import BY_LEXER


def score(
    paths: Code,
    model: Model | StrPath | None = None,
    *,
    column: str | None = None,
    group: str | None = None,
    context: str | None = None,
    unknown: str = "spell",
    top: int = 20,
    sort: str = "z",
    language: Reading = None,
    project: Code = (),
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Scores:
    """Score files, a table or strings of code. Every row and file gets its bits, whatever `top` is.

    `top` is how many of the most surprising lines and functions to list, and 0 lists them all. With no model,
    or the name of one, each file is scored by the rest of its project, and each row by the rest of its table,
    less its near-copies and the rows that share its value in the column `group`. A trained model scores each
    row alone, or beside those that share its value in the column `context`.
    """
    check_choice("unknown", unknown, ("spell", "single"))
    check_choice("sort", sort, ("z", "bits"))
    check_top(top)
    if context and is_given(project):
        raise AstonishError("rows can have a context column or a project, but not both")
    chosen = chosen_scorer(model, seed, progress)
    known = None if isinstance(chosen, Spec) else chosen.language
    loaded = load_corpus(
        paths,
        TEXT if language is None and known == TEXT else language,
        column=column,
        group=group,
        context=context,
        assumed_language=known,
        keep_duplicates=True,
        keep_table=True,
        jobs=jobs,
        progress=progress,
    )
    corpora, warnings, reasons = list(loaded.corpora.values()), list[str](), dict(loaded.unread_rows)
    if not isinstance(chosen, Spec) and not chosen.spec.is_pretrained:
        corpus, warnings = loaded.for_model(known)
        others = (entry for other in corpora if other is not corpus for entry in other.entries if entry.row)
        reasons |= {entry.row: f"not in {corpus.language}" for entry in others}
        corpora = [corpus]
    needs_project = isinstance(chosen, Spec) and any(map(_lies_in_a_project, corpora))
    only = corpora[0].language if needs_project and len(corpora) == 1 and not is_given(project) else None
    projects = load_project(
        project,
        loaded.paths if needs_project else [],
        known if known and known.endswith(BY_LEXER) else language or only,
        jobs,
        progress,
    )
    scored = []
    for part in (part for corpus in corpora for part in _files_and_rows(corpus)):
        near = projects.get(part.language) if is_given(project) or _lies_in_a_project(part) else None
        if isinstance(chosen, Spec):
            scored.append(_by_the_rest(chosen, part, near, unknown == "spell", warnings, progress))
            if not (group or near):
                warnings += guessed_group_warnings(part)
        else:
            warnings += _if_learned(chosen, part)
            scored.append(_by_model(chosen, part, near, unknown == "spell", jobs))

    tables = [Lines(*part) for part in scored]
    lines = [line for table in tables for line in table.lines(sort, top)]
    functions = [function for table in tables for function in table.functions(sort, top)]

    def surprise(item: ScoredLine | ScoredFunction) -> float:
        return item.z if sort == "z" else np.inf if item.bits is None else item.bits

    tokens = sum(part.corpus.counted_tokens for part in scored)
    return Scores(
        model=chosen.name if isinstance(chosen, Spec) else chosen.spec.name,
        bits_per_token=finite(sum(table.bits for table in tables) / tokens),
        tokens=tokens,
        lines=sorted(lines, key=surprise, reverse=True)[: top or None],
        functions=sorted(functions, key=surprise, reverse=True)[: top or None],
        lines_scored=sum(map(len, tables)),
        skipped=loaded.skipped,
        warnings=warnings,
        scored=scored,
        given=None if loaded.table is None else GivenRows(loaded.table, reasons, loaded.frame),
    )


def _lies_in_a_project(corpus: Corpus) -> bool:
    """Whether these are source files. What lies beside a table or a treebank has nothing to do with it."""
    return not corpus.entries[0].row and corpus.language not in TREEBANKS


def _if_learned(model: Scorer, corpus: Corpus) -> list[str]:
    if learned := sum(entry.digest in model.digests for entry in corpus.entries if entry.row):
        return [f"The model was trained on {learned:,} of these rows, and so finds them all too natural."]
    return []


def _files_and_rows(corpus: Corpus) -> Iterator[Corpus]:
    is_row = np.array([entry.row > 0 for entry in corpus.entries])
    return (corpus.take(np.flatnonzero(chosen)) for chosen in (~is_row, is_row) if chosen.any())


def _by_model(model: Scorer, corpus: Corpus, project: Corpus | None, spell: bool, jobs: int | None) -> Scored:
    if not corpus.entries[0].row:
        return Scored(corpus, model.bits(corpus, project or corpus, spell, jobs))
    from astonish.measures.independence import bits_of_rows

    return Scored(corpus, bits_of_rows(model, corpus, project, spell, jobs))


def _by_the_rest(
    spec: Spec, corpus: Corpus, project: Corpus | None, spell: bool, warnings: list[str], progress: Progress
) -> Scored:
    """Score with a model of the project, or failing that of the corpus itself."""
    from astonish.models.mixture.project import project_model

    if corpus.entries[0].row and not project:
        from astonish.measures.families import in_families
        from astonish.measures.independence import bits_held_out, if_too_little

        families, doubts = in_families(corpus)
        warnings += doubts + if_too_little(corpus)
        return Scored(corpus, bits_held_out(spec, families, families, spell, progress))
    documents = corpus
    if corpus.language == TEXT and not corpus.entries[0].row:
        documents, project = in_blocks(corpus), None
    project = project or documents.without_duplicates()
    model = project_model(spec, project, progress)
    return Scored(corpus, model.bits_left_out(documents, project, spell, progress))
