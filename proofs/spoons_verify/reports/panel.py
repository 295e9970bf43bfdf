"""A failure as the page shows it, beside the table of the move at its line."""

import json
import re

from spoons_verify.protocol import codec
from spoons_verify.referee.narration import required
from spoons_verify.reports import prose
from spoons_verify.reports.failure import Failure
from spoons_verify.reports.frames import parts_of
from spoons_verify.reports.marks import marks, name_of
from spoons_verify.text import command_line, printable, shorten, show

_SEAT = re.compile(r"(`?)(?:state\.)?seats\[(\d+)\](?:\.(\w+))?((?:\[\d+\])?)\1")


def panel_of(failure: Failure) -> codec.Json:
    panel: codec.Json = {"line": failure.line, "failure": _described(failure)}
    if step := failure.wrong_step:
        panel["required"] = printable(required(step))
    due, given = failure.due_state, failure.state
    if due and given and (found := marks(due, given)):
        panel["other"] = {"table": parts_of(given), "marks": found}
    if given and not due:
        panel |= {"set": parts_of(given) | _given_rules(failure), "caption": "At this line"}
    return panel


def _given_rules(failure: Failure) -> codec.Json:
    if not (rules := failure.given_rules):
        return {}
    told = ", ".join(f"{field} {show(value, 80)}" for field, value in rules.items())
    return {"rules": told, "word": [*map(printable, rules.get("word", ""))]}


def _described(failure: Failure) -> codec.Json:
    expected, actual = failure.shown(2000)
    remarks = prose.remarks(failure)
    if failure.count > 1:
        remarks.append(f"This fault occurs {failure.count:,} times in this game.")
    return {
        "rule": failure.rule,
        "known": failure.known,
        "sentence": failure.sentence,
        "message": spans(by_player(failure.message, failure)),
        "field": printable(by_player(failure.path, failure)),
        "path": printable(failure.path),
        "expected": expected,
        "actual": actual,
        "cards": [*failure.cards],
        "views": failure.twin and [*map(_laid_out, failure.twin.views)],
        "hints": [spans(by_player(remark, failure)) for remark in remarks],
        "stderr": "\n".join(map(printable, failure.stderr)),
        "rerun": command_line(failure.rerun),
    }


def spans(sentence: str) -> list[str]:
    """Plain text and code by turns."""
    return re.split(r"`([^`]+)`", printable(sentence))


def by_player(sentence: str, failure: Failure) -> str:
    """A path counts seats from the dealer, but people know them by their players."""
    tables = [table for table in (failure.due_state, failure.state) if table]
    if not tables or failure.path.startswith("view"):  # Any other seats are the program's own.
        return sentence

    def in_words(path: re.Match[str]) -> str:
        position, field = int(path[2]), path[3]
        players = {seat.player for table in tables for seat in table.seats[position : position + 1]}
        by_place = f"the player {position} to the dealer's left" if position else "the dealer"
        if field == "player":
            return by_place
        if len(players) != 1:
            return f"{name_of(field or 'seat', 'the')}{path[4]} of {by_place}"
        return name_of(field or "seat", f"player {players.pop()}'s") + path[4]

    return _SEAT.sub(in_words, sentence)


def _laid_out(view: object) -> str:
    """One line for each key at the top, which is enough to compare two views by eye."""
    if not isinstance(view, dict):
        return show(view, 4000)
    lines = (f"{json.dumps(key)}: {show(value, 1000)}" for key, value in view.items())
    return shorten("\n".join(lines), 8000)
