"""A failure of a view as a trace: its game or its twins, and in the header whose view it was."""

from pathlib import Path

from msgspec import Struct

from spoons import Deal, Rules
from spoons_verify.files import CannotRun
from spoons_verify.logs.records import read_records
from spoons_verify.logs.resending import games_to_send
from spoons_verify.logs.source import BadFile
from spoons_verify.play.capabilities import Capabilities
from spoons_verify.play.twins.pair import Original, TwinGames, state_after, twins_of
from spoons_verify.play.twins.secrets import ANY_CARDS, SECRETS
from spoons_verify.protocol.exchange import Game, games_in
from spoons_verify.protocol.trace_format import trace_lines
from spoons_verify.reports.failure import Failure

_KEY = "view_of"


class SavedLeak(Struct, frozen=True):
    """Twins; or one game, if the port broke down in it or shuffled it."""

    games: list[Game]
    viewer: int
    secret: str

    @property
    def rules(self) -> Rules:
        return state_after(self.games[0][0]).rules

    def check_playable(self, capabilities: Capabilities) -> None:
        if "view" not in capabilities.features:
            raise CannotRun("nothing to replay: the file is about views, and the port offers none")
        if not capabilities.understands(self.rules):
            raise CannotRun("nothing to replay: the port does not support the rules of these games")

    def as_twins(self, capabilities: Capabilities) -> TwinGames:
        first, *others = self.games
        if not others and all(map(capabilities.allows, first)):
            return TwinGames(Original(first, self.viewer, capabilities), first, self.secret)
        if len(others) == 1 and (
            twins := twins_of(first, others[0], self.viewer, capabilities, self.secret)
        ):
            return twins
        raise CannotRun(
            f"nothing to replay: these are not two games that look the same to player "
            f"{self.viewer}, or they hold something that the port avoids"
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
    if not (dealt and games and games[0][0].after) or (secret and len(games) != 2):
        raise BadFile(name, line, f"{_KEY} marks a saved failure, but its games are not whole")
    if type(viewer) is not int or viewer not in range(games[0][0].after.rules.players):
        raise BadFile(name, line, f"{_KEY}.player is not a player of this game")
    return SavedLeak(games, viewer, secret if secret in [*SECRETS] else ANY_CARDS)


def leak_trace(failure: Failure) -> bytes:
    viewer = failure.twin.viewer if failure.twin else failure.fields["viewer"]
    views = {"player": viewer, "secret": failure.fields.get("secret")}
    games = [*failure.game, *(failure.twin.game if failure.twin else ())]
    notes = {"name": failure.rule, "description": failure.message, _KEY: views}
    if not any(isinstance(step.request, Deal) for step in games):
        del notes[_KEY]  # No view had been asked for yet, so it is a failure like any other.
    return b"".join(trace_lines(games, **notes))
