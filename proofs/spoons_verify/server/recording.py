"""A trace of what a server did, written as it happens."""

from collections.abc import Mapping
from typing import TextIO, get_args

from spoons import Action, Leave, State, Step, new_game
from spoons.arguments import check_integer, check_text
from spoons.state import NOT_A_STATE
from spoons_verify.protocol.options import additions_in
from spoons_verify.protocol.trace_format import Format, Line
from spoons_verify.protocol.wire import table_of
from spoons_verify.server.values import to_json

_OWN_KEYS = {key for form in get_args(Line) for key in form.__struct_fields__}


class Recorder:
    """Writes one game for `spoons replay`. It judges nothing, so the server's faults show.

    Each call writes one whole line and flushes it. The game starts from `state`; if that is no
    new game, it is resumed, and `round` is the last round dealt. `labels` go on every line, for
    `--game-key`. `format=1` suits a game with no added rule, leave, round or message.
    """

    def __init__(
        self,
        log: TextIO,
        state: State,
        *,
        round: int | None = None,
        labels: Mapping[str, str | int] | None = None,
        format: Format = 2,
    ) -> None:
        if not isinstance(state, State):
            raise TypeError(NOT_A_STATE)
        if format not in get_args(Format):
            raise ValueError(f"format must be 1 or 2, not {format!r}")
        self._log, self._labels, self._format = log, dict(labels or {}), format
        if taken := sorted(_OWN_KEYS & self._labels.keys()):
            raise ValueError(f"{taken[0]!r} cannot be a label: a trace uses that key itself")
        self._check(bool(additions_in(state.rules)), "an added rule")
        header = {"format": format, "rules": state.rules}
        if state == new_game(state.rules):
            self._write(header | {"state": table_of(state)})
        else:
            self._check(True, "a resumed game")
            if isinstance(round, int) and round < 0:
                raise ValueError(f"round counts the deals so far, and cannot be {round}")
            self._write(header | {"resume": table_of(state)}, round)

    def accepted(self, action: Action | Leave, step: Step, *, round: int | None = None) -> None:
        """`round` is the one in which the player made the move [play.late]."""
        if not isinstance(step, Step):
            raise TypeError(f"accepted needs the result of step, not a {type(step).__name__}")
        self._action(action, {"state": table_of(step.state), "events": step.events}, round)

    def refused(
        self, action: Action | Leave, error: str, state: State, *, round: int | None = None
    ) -> None:
        """`error` is the refusal's code, or any word for a late move. `state` is the one after."""
        check_text("error", error)
        if not error:
            raise ValueError("error must not be empty, or the line says that it was accepted")
        if not isinstance(state, State):
            raise TypeError(NOT_A_STATE)
        self._action(action, {"error": error, "state": table_of(state)}, round)

    def sent(self, player: int, message: object) -> None:
        """Whatever `to_json` takes, text included. It follows the action that it tells of."""
        check_integer("player", player)
        self._check(True, "a message")
        self._write({"to": player, "sent": message})

    def _action(self, action: Action | Leave, result: dict[str, object], round: int | None) -> None:
        if not isinstance(action, Action | Leave):
            raise TypeError(f"action must be one that step takes, not {action!r}")
        self._check(isinstance(action, Leave), "a leave")
        self._write({"action": action} | result, round)

    def _check(self, added: bool, what: str) -> None:
        if added and self._format == 1:
            raise ValueError(f"{what} cannot be recorded in format 1")

    def _write(self, fields: Mapping[str, object], round: int | None = None) -> None:
        if round is not None:
            check_integer("round", round)
            self._check(True, "a round")
            fields = {**fields, "round": round}
        self._log.write(to_json({**self._labels, **fields}) + "\n")
        self._log.flush()
