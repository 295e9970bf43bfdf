"""A failure of a view as a trace: its game or its twins, and in the header whose view it was."""

from pathlib import Path

from msgspec import Struct

from spoons import Deal, Rules
from spoons_verify.files import CannotRun
from spoons_verify.logs.records import read_records
from spoons_verify.logs.resending import games_to_send
from spoons_verify.logs.source import BadFile
from spoons_verify.play.capabilities import Capabilities
from spoons_verify.play.twins.pair import Original, TwinGames, twins_of
from spoons_verify.play.twins.secrets import ANY_CARDS, SECRETS
from spoons_verify.protocol.exchange import Game, games_in
from spoons_verify.protocol.trace_format import trace_lines
from spoons_verify.reports.failure import Failure

_KEY = "view_of"


class SavedLeak(Struct, frozen=True):
    """Twins; or one game, if the port broke down in it or shuffled it."""

    games: list[Game]
    rules: Rules
    viewer: int
    secret: str

    def as_twins(self, capabilities: Capabilities) -> TwinGames:
        games, viewer, secret = self.games, self.viewer, self.secret
        if len(games) == 1 and all(map(capabilities.allows, games[0])):
            return TwinGames(Original(games[0], viewer, capabilities), games[0], secret)
        if len(games) == 2 and (twins := twins_of(games, viewer, capabilities, secret)):
            return twins
        raise CannotRun(
            f"nothing to replay: these are not two games that look the same to player {viewer}, "
            "or they hold something that the port avoids"
        )


def read_saved_leak(name: str) -> SavedLeak | None:
    if name == "-" or not Path(name).is_file():
        return None  # What is read from a pipe would be lost to the ordinary replay.
    line, header = next(read_records(name), (0, {}))
    if not isinstance(views := header.get(_KEY), dict):
        return None
    games = list(games_in(games_to_send(name)[0]))
    viewer, secret = views.get("player"), views.get("secret")
    dealt = all(any(isinstance(s.request, Deal) and not s.error for s in game) for game in games)
    if not (dealt and games and (start := games[0][0].after)) or (secret and len(games) != 2):
        raise BadFile(name, line, f"{_KEY} marks a saved failure, but its games are not whole")
    if type(viewer) is not int or viewer not in range(start.rules.players):
        raise BadFile(name, line, f"{_KEY}.player is not a player of this game")
    return SavedLeak(games, start.rules, viewer, secret if secret in [*SECRETS] else ANY_CARDS)


def leak_trace(failure: Failure) -> bytes:
    viewer = failure.twin.viewer if failure.twin else failure.fields["viewer"]
    views = {"player": viewer, "secret": failure.fields.get("secret")}
    games = [*failure.game, *(failure.twin.game if failure.twin else ())]
    notes: dict[str, object] = {"name": failure.rule, "description": failure.message}
    if any(isinstance(step.request, Deal) for step in games):  # Or no view had been asked for yet.
        notes |= {_KEY: views, "covers": [failure.rule]}  # As in a vector, decks may repeat.
    return b"".join(trace_lines(games, **notes))
