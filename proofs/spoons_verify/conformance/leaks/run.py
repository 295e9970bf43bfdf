"""The test of views from start to end: anew, or from a saved failure."""

from collections.abc import Callable

from spoons_verify.conformance.leaks.by_own_hand import OwnHandTest
from spoons_verify.conformance.leaks.by_twins import TwinTest
from spoons_verify.conformance.leaks.outcome import FOR_EVERY_TABLE, LeakTest, requests_for
from spoons_verify.conformance.leaks.saved import read_saved_leak
from spoons_verify.conformance.port.breakdowns import Breakdown
from spoons_verify.conformance.port.conversation import Launcher, Port
from spoons_verify.play.plan import Plan
from spoons_verify.play.shrinking.budget import Budget
from spoons_verify.play.twins.schedule import Schedule

_WEAKER = "view.secrets had only the weaker test, and `arrange` would give the full one"


def find_leaks(
    launcher: Launcher,
    plan: Plan,
    *,
    seed: int,
    steps: int,
    budget: Callable[[], Budget] = Budget,
    faulty: bool = False,
    every_field: bool = False,
) -> LeakTest:
    """Test a port that offers `view`. One leak ends it, unless `every_field` is to be tested.

    If the port is known to be `faulty`, a wrong state is not reported once more.
    """

    def test(port: Port, result: LeakTest) -> None:
        result.every_field = every_field
        schedule = Schedule(plan.values, plan.capabilities, seed)
        if not plan.capabilities.takes_decks:
            result.caveats.append(_WEAKER)
            OwnHandTest(port, schedule, result).run(requests_for(steps))
        else:
            TwinTest(port, schedule, result).run(steps, launcher, plan, budget)

    return _on_a_fresh_port(launcher, test, faulty=faulty)


def leaks_in_file(launcher: Launcher, name: str) -> LeakTest | None:
    """Play a saved failure of a view again. None, with no port started, if the file is not one."""
    if not (saved := read_saved_leak(name)):
        return None

    def test(port: Port, result: LeakTest) -> None:
        plan = Plan.for_port(port.greeting, seed=0)
        saved.check_playable(plan.capabilities)
        if not plan.capabilities.takes_decks:  # At least its table can be set again.
            result.caveats.append(_WEAKER)
            values = {field: [getattr(saved.rules, field)] for field in plan.values}
            OwnHandTest(port, Schedule(values, plan.capabilities, seed=0), result).run(
                FOR_EVERY_TABLE
            )
        else:
            TwinTest(port, Schedule(plan.values, plan.capabilities, seed=0), result).replay(saved)

    return _on_a_fresh_port(launcher, test)


def _on_a_fresh_port(
    launcher: Launcher, test: Callable[[Port, LeakTest], None], *, faulty: bool = False
) -> LeakTest:
    result = LeakTest()
    try:
        with Port(launcher) as port:
            result.greeting = port.greeting
            test(port, result)
        result.warnings += port.warnings
    except Breakdown as breakdown:
        result.broke_down(breakdown, [], viewer=0)
    if result.wrong_step and not faulty:
        result.failures.append(result.wrong_step)
    return result
