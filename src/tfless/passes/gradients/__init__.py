"""Reverse-mode differentiation. `docs/architecture.md` says how the modules fit together."""
