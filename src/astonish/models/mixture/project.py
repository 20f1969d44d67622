"""The model that `score` and `complete` use when they are given none."""

from importlib.resources import as_file, files

from astonish.core.progress import Progress, silent
from astonish.core.storage import load_arrays, under
from astonish.corpus.arrays import TEXT, Corpus
from astonish.models.mixture.contexts import design_of
from astonish.models.mixture.kept import KeptReader
from astonish.models.mixture.model import MixtureModel, stored_gates
from astonish.models.mixture.prediction import Followers
from astonish.models.protocol import Spec

GATES_FILE = "gates.safetensors"


def project_model(spec: Spec, project: Corpus, progress: Progress = silent) -> MixtureModel:
    """A model with the project's counts, which are kept between runs.

    Its gates are shipped. Gates that were fitted here would depend on the files as they stood on the first
    run.
    """
    if project.language == TEXT:
        return MixtureModel.fit(spec, project, progress)
    with as_file(files("astonish.models.mixture") / GATES_FILE) as file:
        gates = stored_gates(spec, under(f"{spec.name}.", load_arrays(file)[0]))
    reader = KeptReader(design_of(spec), project, progress)
    return MixtureModel(
        spec=spec,
        language=project.language,
        vocabulary=project.vocabulary.used_by(project.tokens)[0],
        table=reader.table_of(range(len(project))),
        digests=frozenset(entry.digest for entry in project.entries),
        gates=gates,
        proposer=Followers(project),
        project=reader,
    )
