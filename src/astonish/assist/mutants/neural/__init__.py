"""Seshat's network, which needs torch."""

from astonish.core.extras import require

require("neural")
