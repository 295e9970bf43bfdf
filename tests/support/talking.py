"""One conversation with a port, without the rest of the kit's run."""

from spoons_verify.conformance.oracle import Oracle
from spoons_verify.conformance.port.breakdowns import Breakdown
from spoons_verify.conformance.port.conversation import Launcher, Port
from spoons_verify.play.plan import Plan
from spoons_verify.reports.failure import Failure
from tests.support.stage import stage


@stage()
def vectors_on(command, *, timeout=20, steps=10_000):
    """The first fault in so many steps of the vectors, all sent at once, and the finished port."""
    with Port(Launcher(command, timeout)) as port:
        plan = Plan.for_port(port.greeting, seed=0)
        marker = Oracle(port, plan.capabilities)
        for game in plan.games(0):
            if port.backlog < steps:
                marker.send(game[: steps - port.backlog])
        while marker.unanswered:
            played = marker.collect()
            for mistake in played.mistakes.values():
                return Failure.of(mistake.finding), port
            if played.breakdown:
                return Failure(played.breakdown.rule, str(played.breakdown)), port
    return None, port


def first_fault(command, **options):
    try:
        return vectors_on(command, **options)[0]
    except Breakdown as breakdown:
        return Failure(breakdown.rule, str(breakdown))
