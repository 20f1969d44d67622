"""A causal Hugging Face model as a scorer of our tokens."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from astonish.core.arrays import Array
from astonish.core.errors import AstonishError
from astonish.core.progress import Progress, silent
from astonish.corpus.arrays import TEXT, Corpus
from astonish.corpus.layout import laid_out
from astonish.models.neural.training import device
from astonish.models.protocol import HF_PREFIX, Bits, Spec

_WINDOW, _LOGITS_AT_ONCE = 1024, 256


class PretrainedModel:
    """Scores tokens by a causal model from Hugging Face.

    It reads code without comments. Each of its pieces is charged to the first token that it reaches.
    """

    language: str | None = None
    digests = frozenset[str]()

    def __init__(self, spec: Spec, progress: Progress = silent) -> None:
        import transformers

        self.spec, self._progress, name = spec, progress, spec.name.removeprefix(HF_PREFIX)
        transformers.logging.disable_progress_bar()
        try:
            self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            self._network: Any = transformers.AutoModelForCausalLM.from_pretrained(
                name, trust_remote_code=False, dtype=torch.float32
            )
        except Exception as error:  # hubs, file formats and architectures each fail in their own ways
            cause = re.split(r"\n|(?<=\.) ", str(error))[0][:300]
            raise AstonishError(f"cannot load {name!r} as a causal language model: {cause}") from error
        self._network.to(device()).eval()
        config, tokenizer = self._network.config, self._tokenizer
        self._start = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
        self._window = min(getattr(config, "max_position_embeddings", None) or _WINDOW, _WINDOW)
        # An encoder also loads with a causal head, and then sees the answer.
        first, second = (self._logits(torch.tensor([0, last]))[0] for last in (1, 2))
        if not torch.allclose(first, second, atol=1e-3):
            raise AstonishError(f"{name} is not a causal model: it looks at later tokens")
        if self._start is None or not tokenizer.is_fast:
            raise AstonishError(f"{name} needs a tokenizer that gives offsets, and a token to begin with")

    def bits(
        self, corpus: Corpus, project: Corpus | None = None, spell: bool = True, jobs: int | None = None
    ) -> Bits:
        """Give the bits of each token.

        Every token is spelled, whatever `spell` says. The end of a file is free.
        """
        found = np.zeros(len(corpus.tokens), np.float32)
        for index, (text, ends) in enumerate(laid_out(corpus)):
            self._progress(f"Scoring with {self.spec.name}", index, len(corpus))
            encoded = self._tokenizer(
                text,
                add_special_tokens=False,
                return_offsets_mapping=True,
                split_special_tokens=True,
                verbose=False,
            )
            starts = np.array([start for start, _ in encoded["offset_mapping"]], np.int64)
            last = len(ends) - 1 - (corpus.language != TEXT)
            owner = np.minimum(np.searchsorted(ends, starts, "right"), last)
            bits = np.concatenate([np.empty(0), *self._piece_bits(encoded["input_ids"])])
            found[corpus.starts[index] : corpus.starts[index + 1]] = np.bincount(owner, bits, len(ends))
        return Bits(found)

    def _piece_bits(self, pieces: list[int]) -> Iterator[Array]:
        """Windows overlap by a quarter, so that no piece lacks context."""
        ids, done = torch.tensor([self._start, *pieces]), 0
        while done < len(pieces):
            first = max(done - self._window // 4, 0)
            stop = min(first + self._window, len(pieces))
            logits, targets = self._logits(ids[first:stop])[done - first :], ids[done + 1 : stop + 1]
            for part, wanted in zip(
                torch.split(logits, _LOGITS_AT_ONCE), torch.split(targets, _LOGITS_AT_ONCE), strict=True
            ):
                nats = torch.nn.functional.cross_entropy(part, wanted.to(part.device), reduction="none")
                yield nats.cpu().numpy() / np.log(2)
            done = stop

    def _logits(self, ids: torch.Tensor) -> torch.Tensor:
        with torch.inference_mode():
            logits: torch.Tensor = self._network(ids[None].to(self._network.device), use_cache=False).logits[
                0
            ]
        return logits
