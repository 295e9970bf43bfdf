"""Where a value stands in a record."""

from spoons_verify.text import printable, shorten

Path = tuple[str | int, ...]


def path_text(path: Path, root: str = "") -> str:
    """As in `players[1].cards`."""
    steps = (f"[{step}]" if type(step) is int else f".{shorten(str(step), 40)}" for step in path)
    return printable((root + "".join(steps)).removeprefix("."))
