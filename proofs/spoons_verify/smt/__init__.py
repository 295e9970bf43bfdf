"""Proofs by running the engine's own functions on symbolic states."""
