"""What a game server needs beside the engine: JSON, shuffles and a trace.

These names are public and stable, and `docs/servers.md` shows them in use. They load neither z3 nor
Hypothesis.
"""

from spoons_verify.server.recording import Recorder
from spoons_verify.server.shuffling import due_shuffle
from spoons_verify.server.values import (
    BadJSON,
    read_action,
    read_event,
    read_state,
    read_view,
    to_json,
)

__all__ = [
    "BadJSON",
    "Recorder",
    "due_shuffle",
    "read_action",
    "read_event",
    "read_state",
    "read_view",
    "to_json",
]
