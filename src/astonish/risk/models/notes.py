"""What a review says of the model that it used."""

from astonish.core.text import counted
from astonish.history.changes import Change
from astonish.risk.models.protocol import RiskModel
from astonish.risk.models.regression import MIN_INDUCING
from astonish.risk.project import Project


def model_notes(newest: Change, project: Project, model: RiskModel) -> list[str]:
    """What the newest change was scored with, and what past it had to do without."""
    notes = [_scored_with(newest, project, model)]
    if project.past.is_cut_short(newest):
        earlier = counted(len(project.past.commits_read(newest)), "earlier commit")
        notes.append(
            f"This clone holds only {earlier}, so older fixes and the rate of fixes before are unknown."
        )
    return notes


def _scored_with(newest: Change, project: Project, model: RiskModel) -> str:
    training = model.training
    if model.is_own:
        bulk = training.bulk_commits_left_out
        left_out = f" ({counted(bulk, 'bulk commit')} left out)" if bulk else ""
        return (
            f"Learned from this repository: {counted(training.commits, 'earlier commit')}, of which "
            f"{training.inducing:,} later needed a fix{left_out}."
        )
    if not model.learns:
        ((fixes, commits),) = project.fix_rates([newest]).tolist()
        rate = f" Base rate: {fixes:,} of {counted(commits, 'recent change')} here say that they are fixes."
        return f"Scored with the shipped prior.{rate if fixes else ''}"
    if project.history.clone.repository.shallow or training.is_patchy:
        return "Scored with the shipped prior, because this clone lacks part of the history."
    return (
        f"Scored with the shipped prior. This repository's own model takes over once {MIN_INDUCING} of "
        f"its commits are known to have needed a fix ({training.inducing} so far)."
    )
