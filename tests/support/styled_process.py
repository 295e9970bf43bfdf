"""A `StyledPort` as a program: `python -m tests.support.styled_process [unasked in_draw]`."""

import sys

import msgspec

from tests.support.styled_port import StyledPort

port = StyledPort(**dict(zip(("deals", "reshuffles"), sys.argv[1:], strict=False)))
for line in sys.stdin.buffer:
    sys.stdout.buffer.write(msgspec.json.encode(port(msgspec.json.decode(line))) + b"\n")
    sys.stdout.buffer.flush()
