"""What is wrong with a reply that no deck or order makes right.

A reply may stand for several steps. It is taken apart, so that a fault in the action is not blamed
on the deal that follows it, nor a fault in a reshuffle on the draw.
"""

import re
from collections import Counter
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from spoons import Deal, Pass, Reshuffle, Seat, State, can_reshuffle
from spoons.cards import HAND_SIZE
from spoons.passing import passable, reshuffle_refusal
from spoons.refusals import GROUNDS
from spoons.state import Table, empty_handed
from spoons_verify.protocol import codec
from spoons_verify.protocol.exchange import Exchange, Request, answer
from spoons_verify.protocol.own_shuffles import OwnShuffle
from spoons_verify.referee import shuffles
from spoons_verify.referee.compare import Scope
from spoons_verify.referee.findings import Finding, judge, restated
from spoons_verify.referee.shuffles import Steps
from spoons_verify.referee.wrong_piles import WrongPile, wrong_deal, wrong_stock

_EVENT_OF = {Deal: "dealt", Reshuffle: "reshuffled"}


class _Reply(Struct, frozen=True):
    """A reply with a well-typed state, and the types of such events as it gives."""

    record: codec.Json
    scope: Scope
    state: Table
    events: list[Any]


def judge_shuffled(
    before: State | None, request: Request | OwnShuffle, said: codec.Json, scope: Scope
) -> tuple[Steps, Finding | None]:
    """The right steps that come nearest to a reply or a line, and what is wrong with it, if any."""
    try:
        shown = msgspec.convert(said.get("state"), Table)
    except ValueError:
        shown = None
    asked = answer(before, shuffles.filled_in(request, before, shown))
    plain = judge(asked, said, scope)
    if plain is None or shown is None or said.get("error"):
        return (asked,), plain
    events = said.get("events") if scope.events else None
    types = [_type_of(event) for event in events] if isinstance(events, list) else []
    reply = _Reply(said, scope, shown, types)
    likely = []
    for steps in shuffles.with_unasked_shuffles(asked, shown):
        if not (finding := judge(shuffles.joined(steps), said, scope)):
            return steps, None
        if all(_made(each, steps, reply) for each in steps if each.request is not asked.request):
            likely.append((steps, finding))
    if isinstance(request, OwnShuffle):
        return (asked,), _blamed(plain, None if asked.error else _wrong_pile(asked, asked, shown))
    if (forbidden := _forbidden_reshuffle(asked, reply)) or not likely:
        return (asked,), _blamed(plain, forbidden)
    steps, finding = min(likely, key=lambda reading: _distance(reading[0], reply))
    return steps, _taken_apart(steps, reply, finding)


def _made(shuffle: Exchange, steps: Steps, reply: _Reply) -> bool:
    """Whether the reply bears the marks of this unasked shuffle, well or badly made."""
    asked, before, shown = shuffles.asked_in(steps), steps[0].before, reply.state
    if _EVENT_OF[type(shuffle.request)] in reply.events:
        return True
    if isinstance(shuffle.request, Deal):
        return shown.phase == "play" and (asked.starts_game or _hands(shown) != _hands(before))
    if not (before and asked.after and asked.after.phase == shown.phase == "play"):
        return False
    filled = not {*shuffles.new_stock(asked, shown)} <= {*before.stock}
    return filled or bool(before.discard and not shown.discard)


def _forbidden_reshuffle(asked: Exchange, reply: _Reply) -> WrongPile | None:
    """A reshuffle at a moment when the rules allow none."""
    before, after, shown = asked.before, asked.after, reply.state
    if not (before and after) or asked.starts_game or asked.error not in (None, "stock_empty"):
        return None
    stock = shuffles.new_stock(asked, shown)
    if "reshuffled" in reply.events and not isinstance(asked.request, Reshuffle):
        moments = [after if reply.events.index("reshuffled") else before]
    elif {*stock} & {*before.discard} and _hands(shown) in (_hands(before), _hands(after)):
        late = isinstance(asked.request, Pass) and asked.request.card in stock
        moments = [after] if late else [before, after]
    else:
        return None
    if isinstance(asked.request, Reshuffle) or any(map(can_reshuffle, moments)):
        return None
    if moments[-1].phase != "play" or not (refusal := reshuffle_refusal(moments[-1])):
        return None
    rule, cause = GROUNDS[refusal]
    return WrongPile(rule, f"it reshuffled, but {cause}")


def _distance(steps: Steps, reply: _Reply) -> tuple[int, bool]:
    """How many cards of the two piles are wrong, and whether the events tell another order."""
    due, shown = steps[-1].after or reply.state, reply.state
    pairs = (due.stock, shown.stock), (due.discard, shown.discard)
    wrong = sum((Counter(a) - Counter(b) + (Counter(b) - Counter(a))).total() for a, b in pairs)
    return wrong, isinstance(steps[0].request, Reshuffle) != (reply.events[:1] == ["reshuffled"])


def _taken_apart(steps: Steps, reply: _Reply, whole: Finding) -> Finding:
    asked, shown = shuffles.asked_in(steps), reply.state
    shuffle = steps[0] if asked is steps[-1] else steps[-1]
    assert asked.after is not None
    if dealt := isinstance(shuffle.request, Deal):
        bare = _before_the_deal(asked.before, shown)
    elif asked.after.phase == "play":
        bare = replace(shown, stock=asked.after.stock, discard=asked.after.discard)
    else:
        bare = shown
    own = _judge_alone(asked, bare, reply)
    pile = None if bare is shown else _wrong_pile(shuffle, asked, shown)
    if own and own.path == "events":
        own = replace(own, expected=codec.as_json(shuffles.joined(steps).events))
        own = replace(own, actual=reply.record.get("events"))
    elif own and own.path.startswith("state"):
        own = restated(own, codec.as_json(shuffles.joined(steps).outcome()), reply.record)
    if own and (dealt or not pile or {*pile.cards} <= {*_in_the_swap(asked)}):
        return replace(own, in_step=whole.in_step, state=whole.state)
    rule = "deal.order" if dealt else "reshuffle.order"
    if whole.rule == "protocol.types" and not pile:
        return whole
    return _blamed(whole, pile or WrongPile(rule, whole.message))


def _judge_alone(asked: Exchange, state: Table, reply: _Reply) -> Finding | None:
    """The verdict on the request itself, with the shuffles' events left out."""
    said = reply.record | {"state": codec.as_json(state)}
    places = [at for at, kind in enumerate(reply.events) if kind not in _EVENT_OF.values()]
    if reply.events:
        said["events"] = [reply.record["events"][at] for at in places]
    finding = judge(asked, said, reply.scope)
    if finding and (event := re.match(r"events\[(\d+)\]", finding.path)):
        old, new = event[0], f"events[{places[int(event[1])]}]"
        path, message = (text.replace(old, new, 1) for text in (finding.path, finding.message))
        return replace(finding, path=path, message=message)
    return finding


def _before_the_deal(old: Table | None, shown: Table) -> Table:
    """The table without the new cards, but with any that are left over from the last round."""
    seats = {seat.player: seat for seat in old.seats} if old else {}

    def cleared(seat: Seat) -> Seat:
        was = seats.get(seat.player) or empty_handed(seat.player, seat.letters)
        stayed = len(seat.hand) > HAND_SIZE and was.hand and {*was.hand} <= {*seat.hand}
        return replace(
            seat,
            hand=was.hand if stayed else (),
            drawn=seat.drawn if seat.drawn == was.drawn else None,
            waiting=seat.waiting if seat.waiting == was.waiting else (),
        )

    discard = shown.discard if old and sorted(shown.discard) == sorted(old.discard) else ()
    phase = "deal" if shown.phase == "play" else shown.phase
    return Table(phase, shown.spoons, shown.out, tuple(map(cleared, shown.seats)), (), discard)


def _wrong_pile(shuffle: Exchange, asked: Exchange, shown: Table) -> WrongPile | None:
    if not isinstance(shuffle.request, Reshuffle):
        return wrong_deal(shown)
    early = shuffle.after is asked.before
    stock = shuffles.new_stock(asked, shown) if early else shown.stock
    discard = asked.after.discard if early and asked.after else ()
    return wrong_stock(shuffle.request.order, stock, discard, shown)


def _in_the_swap(asked: Exchange) -> list[str]:
    """The cards that a faulty pass may mix up, with no fault in the reshuffle beside it."""
    if not (isinstance(asked.request, Pass) and asked.before):
        return []
    return [c for s in asked.before.seats if s.player == asked.request.player for c in passable(s)]


def _blamed(finding: Finding, fault: WrongPile | None) -> Finding:
    return replace(finding, rule=fault.rule, message=fault.words) if fault else finding


def _hands(table: Table | None) -> dict[int, set[str]]:
    return {seat.player: {*seat.hand} for seat in table.seats} if table else {}


def _type_of(event: object) -> object:
    return event.get("type") if isinstance(event, dict) else None
