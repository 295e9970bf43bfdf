"""Small trace files for tests to read and to spoil."""

import json

from spoons import DECK, Deal, Draw, Grab, Pass, Rules
from spoons_verify.files import CannotRun
from spoons_verify.protocol.exchange import Ask, answer_all
from spoons_verify.protocol.trace_format import trace_lines
from spoons_verify.replay.report import FileReport
from spoons_verify.replay.run import ReplayRun
from spoons_verify.replay.trace import Replay
from spoons_verify.reports.verdict import CheckVerdict, RecordedMove
from tests.support.commands import in_process


def sample():
    """The records of a whole game of two rounds, which player 1 wins. Line 2 is the first deal."""
    first_round = [
        Draw(1),
        Draw(0),
        Pass(0, "7H"),
        Draw(1),
        Pass(1, "7H"),
        Draw(0),
        Ask(0),
        Grab(1),
    ]
    requests = [Rules(2, "ȚĂ"), deal_of("TC AC TD 2D TH 3H TS 4S 7H 5C 6D 8S"), *first_round]
    return records_of(answer_all([*requests, deal_of("5C AC 6D 2D 7H 3H 8S 4S"), Grab(0)]))


def deal_of(top):
    return Deal(top.split() + [card for card in DECK if card not in top])


def records_of(exchanges):
    return [json.loads(line) for line in trace_lines(exchanges)]


def as_lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def saved(folder, content, name="log.jsonl"):
    """Write records, text or bytes to a file."""
    content = as_lines(content) if isinstance(content, list) else content
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return str(folder / name)


def replayed(folder, content, *flags):
    """Run `spoons replay`. The result has the JSON `report`, and each failure as line and rule."""
    result = in_process("replay", saved(folder, content), "--json", folder / "report.json", *flags)
    result.report = json.loads((folder / "report.json").read_bytes())
    result.failures = [(each["line"], each["rule"]) for each in result.report["failures"]]
    result.counts = result.report["checked"][0]["counts"]
    assert result.report["passed"] == (result.returncode == 0)
    return result


def right_steps(name):
    """The steps of a file in which replay finds no fault. It raises what stops the replay."""
    verdict = CheckVerdict("replay", keeps_moves=True)
    verdict.error = _stop
    Replay(FileReport(ReplayRun(verdict), name)).read()
    assert not list(verdict.failures())
    return [each.exchange for each in verdict.entries if isinstance(each, RecordedMove)]


def _stop(message):
    raise CannotRun(message)
