"""Loops of scalars: their bytecode, frames and counters."""
