"""The extras that some kernels need, and which of them are not installed."""

from __future__ import annotations

from collections.abc import Iterable
from importlib.util import find_spec

from tfless.kernels.registry import find_kernel

MODULES = {
    "science": ("scipy",),
    "text": ("flatbuffers", "sentencepiece"),
    "jax": ("jaxlib",),
}
"""What each extra of pyproject.toml lets kernels import."""


def missing_extras(ops: Iterable[str]) -> dict[str, list[str]]:
    """Each extra that is not installed, with those of `ops` that need it. It imports none of them."""
    needed: dict[str, list[str]] = {}
    for op in sorted(set(ops)):
        entry = find_kernel(op)
        if entry is not None and entry.extra is not None:
            needed.setdefault(entry.extra, []).append(op)
    return {extra: needed[extra] for extra in sorted(needed) if not all(map(find_spec, MODULES[extra]))}


def install_command(extras: Iterable[str]) -> str:
    return f"pip install 'tfless[{','.join(extras)}]'"
