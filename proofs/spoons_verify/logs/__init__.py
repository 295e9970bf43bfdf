"""Trace files: reading, checking, exporting and drawing them."""
