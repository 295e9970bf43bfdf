"""The verdict as JSON, written a failure at a time."""

import json
import shlex
from collections.abc import Iterable, Sequence
from typing import Any, BinaryIO

from spoons_verify.protocol import codec
from spoons_verify.protocol.exchange import Exchange, games_in
from spoons_verify.protocol.trace_format import trace_lines
from spoons_verify.reports import prose
from spoons_verify.reports.failure import Failure
from spoons_verify.reports.verdict import PASSED, CheckVerdict, Subject


def write_json(verdict: CheckVerdict, stream: BinaryIO) -> None:
    stream.write(_indented(_head(verdict), 0).removesuffix(b"\n}"))
    _write_list(stream, "failures", (f for f in verdict.failures() if not f.known))
    if verdict.command != "audit":
        _write_list(stream, "known_failures", (f for f in verdict.failures() if f.known))
    stream.write(b"\n}\n")


def _head(verdict: CheckVerdict) -> codec.Json:
    subjects = verdict.subjects

    def of(subject: Subject, sentence: str) -> str:
        named = len(subjects) == 1 or subject.name in sentence
        return sentence if named else f"{subject.name}: {sentence}"

    head = {"passed": verdict.passed, "status": verdict.status, **verdict.fields}
    if verdict.command == "conform":
        statuses = verdict.rule_statuses()
        head["covered"] = [rule for rule in statuses if statuses[rule] in ("passed", "in doubt")]
        head["in_doubt"] = [rule for rule in statuses if statuses[rule] == "in doubt"]
        head["untested"] = verdict.untested
    if verdict.command != "audit":
        head["stale"] = verdict.stale
    return head | {
        "checked": [_subject(subject) for subject in subjects],
        "limits": [of(s, limit) for s in subjects for limit in s.limits + s.standing_limits],
        "warnings": [
            of(s, "\n".join(prose.warning_lines(w))) for s in subjects for w in s.warnings
        ],
        "errors": [error for subject in subjects for error in subject.errors],
    }


def _subject(subject: Subject) -> codec.Json:
    return {
        "name": subject.name,
        "passed": subject.status == PASSED,
        "summary": subject.summary,
        "counts": subject.counts,
        "notes": subject.notes,
        "caveats": subject.caveats,
        **subject.fields,
    }


def _failure(failure: Failure) -> codec.Json:
    entry = {
        "rule": failure.rule,
        "sentence": failure.sentence,
        "message": failure.message,
        "path": failure.path,
        "expected": failure.expected,
        "actual": failure.actual,
        "hints": failure.hints,
    }
    if failure.file is not None:
        where = {"file": failure.file, "line": failure.line, "game": failure.game_number}
        return {**where, "table": failure.table, **entry, "count": failure.count, **failure.fields}
    entry |= _game(failure.game)
    if twin := failure.twin:
        entry |= {"twin": _game(twin.game), "viewer": twin.viewer, "views": twin.views}
    more = {"also": failure.also, "stderr": failure.stderr, "rerun": shlex.join(failure.rerun)}
    return {**entry, **more, **failure.fields}


def _game(exchanges: Sequence[Exchange]) -> codec.Json:
    trace = [json.loads(line) for line in trace_lines(exchanges)]
    last_game = trace[-len([*games_in(exchanges)][-1]) :] if trace else [{}]
    return {
        "rules": last_game[0].get("rules"),
        "actions": [line["action"] for line in last_game if "action" in line],
        "trace": trace,
    }


def _write_list(stream: BinaryIO, key: str, failures: Iterable[Failure]) -> None:
    stream.write(f',\n  "{key}": ['.encode())
    comma = b""
    for failure in failures:
        stream.write(comma + b"\n    " + _indented(_failure(failure), 4))
        comma = b","
    stream.write(b"\n  ]" if comma else b"]")


def _indented(value: Any, depth: int) -> bytes:
    return json.dumps(codec.as_json(value), indent=2).replace("\n", "\n" + " " * depth).encode()
