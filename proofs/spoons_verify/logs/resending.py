"""The games of a trace as requests that a port can be sent."""

from collections import Counter

from spoons.rules import Proposal
from spoons_verify.logs.entries import entry_of, explained
from spoons_verify.logs.judging import RoundCounter, judged, rules_of
from spoons_verify.logs.records import BadFile, Skipped, read_records
from spoons_verify.protocol.exchange import Exchange, NoGame
from spoons_verify.text import counted


def games_to_send(name: str) -> tuple[list[Exchange], list[str], Skipped]:
    """The file's requests, sentences on what no port can be sent, and the lines not read.

    Every shuffle is filled in, and the answers are the engine's, whatever the file says.
    """
    exchanges, left, skipped = list[Exchange](), Counter[str](), Skipped()
    version, rounds, resumed = None, RoundCounter(), False
    for line, record in read_records(name, skipped):
        state = exchanges[-1].after if exchanges else None
        try:
            entry = entry_of(line, record, version)
            if entry and isinstance(entry.request, Proposal) and (rules_of(entry) or not version):
                version, rounds, resumed = record["format"], RoundCounter(), bool(entry.resume)
            if not entry and version == 2 and "sent" in record:
                left["message"] += 1
            elif not entry:
                skipped.add(line, record)
            elif resumed:
                left["resumed game"] += bool(entry.resume)
            elif state and rounds.is_other(entry, state):
                left["late move"] += 1
            else:
                for step in judged(state, entry, version or 1, None).steps:
                    exchanges.append(step)
                    rounds.follow(step)
        except (ValueError, NoGame) as error:
            raise BadFile(name, line, explained(error)) from None
    left_out = [f"{counted(n, what)} cannot be sent to a port" for what, n in left.items()]
    return exchanges, left_out, skipped
