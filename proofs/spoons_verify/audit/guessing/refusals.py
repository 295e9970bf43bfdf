"""What to tell the user when no reading can be guessed."""

import json
from typing import Any

from spoons_verify.audit.columns import column_text, in_words, select
from spoons_verify.audit.guessing import words
from spoons_verify.audit.guessing.survey import Survey
from spoons_verify.recognition.notation import is_elided
from spoons_verify.recognition.paths import path_text
from spoons_verify.text import show

_EXAMPLE = '{"players":[{"hand":["7H","2C","KD","AS"]},…],"deck":["3C","9D",…],"discard":[]}'


def elision(survey: Survey) -> str:
    """A pile or a player that was printed without its contents."""
    for column in survey.values:
        name = words.name_of(path) if (path := column_text(column)) else frozenset()
        if path and (not name or name & (words.PILE | {"players", "player", "seats"})):
            for at, value in (each for x in survey.values[()] for each in select(x, column)):
                if isinstance(value, str) and is_elided(value):
                    return f"{path_text(at)} is printed as {show(value, 50)}"
    return ""


def no_cards(line: int, record: Any, survey: Survey) -> str:
    if elided := elision(survey):
        advice = f"{elided}; print what is in each object, as JSON"
    else:
        advice = f"line {line} is {show(record, 100)}; print the whole game"
        if "{}" in json.dumps(record):
            advice += " ({} may be an object whose fields are private, or a Map)"
    cause = f"nothing was checked: no cards were found; {advice}, as in {_EXAMPLE}"
    lists = [c for c, values in survey.values.items() if any(type(v) is list and v for v in values)]
    if paths := [column_text(column) for column in lists if column]:
        flags = "--pile PATH, and the fields of a card with --rank KEY and --suit KEY"
        return f"{cause}. These may hold cards: {in_words(paths)}; name each with {flags}"
    return cause
