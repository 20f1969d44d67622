"""The training loop: repeatable to the last bit on a CPU, and resumed from a checkpoint after a kill."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from astonish.core.arrays import Array
from astonish.core.build import code_digest, digest
from astonish.core.cache import user_cache
from astonish.core.errors import AstonishError
from astonish.core.progress import Progress
from astonish.core.storage import load_arrays, save_arrays, under
from astonish.corpus.arrays import Corpus
from astonish.models.protocol import Spec

CHECKPOINT_SECONDS = 20.0
_KEPT_CHECKPOINTS = 32
_SEEDING = threading.Lock()

Network = TypeVar("Network", bound=nn.Module)


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def tensor(array: Array) -> Tensor:
    return torch.as_tensor(array, device=device())


def seeded(build: Callable[[], Network], seed: int) -> Network:
    """Build a network from a seed. Leaves the caller's random numbers alone."""
    with _SEEDING, torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return build().to(device())


@contextmanager
def steady(learning: bool = False) -> Iterator[None]:
    """Make torch's results repeatable for a while.

    One thread, because sums depend on how they are split; and no denormal numbers, which are slow.
    """
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    try:
        with torch.set_grad_enabled(learning):
            yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(threads)


def weights_of(network: nn.Module) -> dict[str, Array]:
    return {f"network.{name}": value.cpu().numpy() for name, value in network.state_dict().items()}


def load_weights(network: Network, arrays: dict[str, Array]) -> Network:
    try:
        network.load_state_dict(
            {name: torch.tensor(value) for name, value in under("network.", arrays).items()}
        )
    except RuntimeError as error:
        raise ValueError("its weights do not fit its network") from error
    return network


def train_network(
    spec: Spec,
    corpus: Corpus,
    network: nn.Module,
    optimiser: torch.optim.Optimizer,
    batches: Sequence[Array],
    rates: Array,
    loss: Callable[[Array, np.random.Generator], Tensor],
    progress: Progress,
) -> None:
    """Train a network, from its checkpoint if there is one.

    One step for each batch. The checkpoint is named by all that the result depends on.
    """
    documents = [(entry.file, entry.digest, entry.nodes) for entry in corpus.entries]
    code = code_digest("astonish.models.catalogue"), torch.__version__, device()
    name = digest(spec, corpus.language, documents, corpus.vocabulary.hashes.tobytes(), code)
    file, done, stage = user_cache("checkpoints", _KEPT_CHECKPOINTS) / name, 0, f"Training {spec.name}"
    with suppress(AstonishError):
        arrays, facts = load_arrays(file)
        load_weights(network, arrays)
        state = {
            number: {key: torch.tensor(value) for key, value in under(f"{number}.", arrays).items()}
            for number in facts["parameters"]
        }
        optimiser.load_state_dict({**optimiser.state_dict(), "state": state})
        done, stage = facts["steps"], f"{stage}, resumed from a checkpoint"
    due = time.monotonic() + CHECKPOINT_SECONDS
    with steady(learning=True):
        for step in range(done, len(batches)):
            progress(stage, step, len(batches))
            optimiser.param_groups[0]["lr"] = float(rates[step])
            optimiser.zero_grad()
            loss(batches[step], np.random.default_rng([spec.seed, step])).backward()  # type: ignore[no-untyped-call]
            optimiser.step()
            if time.monotonic() >= due:
                state = optimiser.state_dict()["state"]
                moments = {
                    f"{n}.{key}": value.cpu().numpy() for n in state for key, value in state[n].items()
                }
                with suppress(AstonishError):  # without checkpoints, a kill only costs time
                    save_arrays(
                        file, weights_of(network) | moments, {"steps": step + 1, "parameters": [*state]}
                    )
                due = time.monotonic() + CHECKPOINT_SECONDS
    with suppress(OSError):
        file.unlink()
