"""The TreeLSTM and the models built on it. Only packages named `neural` import torch."""

from astonish.core.extras import require

require("neural")

from astonish.models.neural.cell import ChildSumTreeLSTM  # noqa: E402
from astonish.models.neural.forest import Forest  # noqa: E402

__all__ = ["ChildSumTreeLSTM", "Forest"]
