"""One conversation with a port, without the rest of the kit's run."""

from contextlib import suppress

from spoons_verify.conformance.live import Astray
from spoons_verify.conformance.port.breakdowns import Breakdown
from spoons_verify.conformance.port.conversation import Launcher, Port
from spoons_verify.conformance.tables import play_recorded, table_for
from spoons_verify.play.plan import Plan
from spoons_verify.reports.failure import Failure
from tests.support.stage import stage


@stage()
def vectors_on(command, *, timeout=20, steps=10_000):
    """The first fault in so many steps of the vectors, and the finished port."""
    with Port(Launcher(command, timeout)) as port:
        plan = Plan.for_port(port.greeting, seed=0)
        table = table_for(port, plan.capabilities)
        with suppress(Astray):
            for step in [step for game in plan.vector_games() for step in game][:steps]:
                table.send(step)
            table.flush()
        for played in table.take():
            for mistake in played.mistakes.values():
                return Failure.of(mistake.finding), port
            if played.breakdown:
                return Failure(played.breakdown.rule, str(played.breakdown)), port
    return None, port


def finds_a_fault(port, steps):
    """Whether a port that takes decks gives a wrong reply. It stops at the first, and is quick."""
    try:
        with Port(Launcher(port)) as running:
            plan = Plan.for_port(running.greeting, seed=0)
            games = (play_recorded(running, plan.capabilities, game) for game in plan.games(steps))
            return any(played.mistakes or played.breakdown for played in games)
    except Breakdown:
        return True


def first_fault(command, **options):
    try:
        return vectors_on(command, **options)[0]
    except Breakdown as breakdown:
        return Failure(breakdown.rule, str(breakdown))
