"""Astonish measures how surprising code is, and tells a reviewer where to look."""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use, so `--help` loads no numeric library.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
