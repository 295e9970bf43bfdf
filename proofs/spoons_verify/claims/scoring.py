"""The end of a round: who gets a letter, who goes out, who deals next, and who has won."""

from typing import Any

from spoons import Eliminated, FalseGrab, GameWon, Grab, LetterGiven, Seat, SpoonRemoved, SpoonTaken
from spoons_verify.claims.facts import entitled, is_cleared, players, spoon_is_gone
from spoons_verify.claims.grabbing import Grabbing, ends_the_round
from spoons_verify.claims.theorem import theorem
from spoons_verify.claims.values import DEALER
from spoons_verify.logic import Truth, all_of, any_of, both, either, is_a, of_kind, same, size


def loser(step: Grabbing) -> Seat:
    return step.before.seats[step.loser]


def staying(step: Grabbing, first: int = DEALER) -> tuple[Seat, ...]:
    """The seats that play on, from that position leftwards."""
    seats = step.before.seats
    ring = [(first + offset) % len(seats) for offset in range(len(seats))]
    return tuple([seats[at] for at in ring if not (step.goes_out and at == step.loser)])


def goes_out(step: Grabbing) -> Truth:
    return step.goes_out


def ends_the_game(step: Grabbing) -> Truth:
    return step.goes_out and len(step.before.seats) == 2


def has_letters(step: Grabbing, position: int, more: int) -> Truth:
    """Whether the player who sat there still has a seat, and that many letters more."""
    old, seats = step.before.seats[position], step.after.seats
    letters = old.letters + more if more else old.letters
    # A seat moves up by two places at most, so the search starts there.
    nearest_first = seats[position - 2 :] + seats[: position - 2]
    return any_of(both(new.player == old.player, new.letters == letters) for new in nearest_first)


one_letter = theorem(
    "one_letter",
    "The false grabber, or the one player without a spoon, gets a letter; nobody else does.",
)


def nobody_else_is_punished(step: Grabbing) -> Truth:
    others = (place for place in range(len(step.before.seats)) if place != step.loser)
    return all_of(has_letters(step, place, more=0) for place in others)


def is_lost_by_being_slow(step: Grabbing) -> Truth:
    return ends_the_round(step) and not step.judged_false


one_letter.on(Grab, "round.loser", when=is_lost_by_being_slow)(nobody_else_is_punished)


@one_letter.on(Grab, "letter.next", when=ends_the_round)
def the_loser_gets_one_letter(step: Grabbing) -> Truth:
    one_more = has_letters(step, step.loser, more=1)
    gone = all_of(seat.player != loser(step).player for seat in step.after.seats)
    return both(either(one_more, gone), not step.judged_false or nobody_else_is_punished(step))


def is_a_race(step: Grabbing) -> Truth:
    """The loser had the right to the last spoon too, so only the order of arrival decided."""
    state = step.before
    return is_lost_by_being_slow(step) and (spoon_is_gone(state) or entitled(state, loser(step)))


@one_letter.on(Grab, "play.sequence", when=is_a_race)
def the_earlier_grab_wins(step: Grabbing) -> Truth:
    return has_letters(step, step.position, more=0)


elimination = theorem(
    "elimination",
    "The loser goes out exactly on spelling the word, and a spoon leaves only with a player.",
)


def going_out_is_due_or_done(step: Grabbing) -> Truth:
    before, after = step.before, step.after
    done = either(len(after.seats) != len(before.seats), size(after.out) != size(before.out))
    return ends_the_round(step) and either(step.goes_out, done)


@elimination.on(Grab, "player.out", when=going_out_is_due_or_done, fields=("seats", "out"))
def whoever_has_spelled_the_word_loses_the_seat(step: Grabbing) -> Truth:
    return step.goes_out and len(step.after.seats) == len(step.before.seats) - 1


@elimination.on(Grab, "player.out", when=goes_out, fields=("out",))
def the_number_joins_those_who_are_out(step: Grabbing) -> Truth:
    return same(step.after.out, step.before.out + (loser(step).player,))


@elimination.on(Grab, "spoons.removal", when=goes_out, fields=("spoons",))
def a_spoon_goes_too(step: Grabbing) -> Truth:
    return step.after.spoons == step.before.spoons - 1


def winning_is_due_or_done(step: Grabbing) -> Truth:
    return ends_the_game(step) or step.after.phase == "over"


@elimination.on(Grab, "game.win", when=winning_is_due_or_done, fields=("phase", "seats"))
def the_last_player_left_wins(step: Grabbing) -> Truth:
    alone = same(players(step.after.seats), players(staying(step)))
    return both(ends_the_game(step), step.after.phase == "over", alone)


next_dealer = theorem(
    "next_dealer",
    "The deal moves to the next player still in; under `same`, only if the dealer is out.",
)


def _deals_next(option: str, first: int) -> None:
    def when(step: Grabbing) -> Truth:
        plays_on = ends_the_round(step) and not ends_the_game(step)
        return plays_on and step.before.rules.next_dealer == option

    @next_dealer.on(Grab, f"dealer.{option}", when=when, fields=("player", "seats"))
    def the_seats_start_at_the_next_dealer(step: Grabbing) -> Truth:
        return same(players(step.after.seats), players(staying(step, first)))


_deals_next("left", first=DEALER + 1)
_deals_next("same", first=DEALER)

_ON_THE_TABLE = ("spoon", "hand", "drawn", "waiting", "stock", "discard")


@elimination.on(Grab, "round.end", when=ends_the_round, fields=_ON_THE_TABLE)
def the_table_is_cleared(step: Grabbing) -> Truth:
    return is_cleared(step.after)


@elimination.on(Grab, "round.end", when=ends_the_round, fields=("spoons", "out"), role="frame")
def otherwise_nobody_and_no_spoon_goes(step: Grabbing) -> Truth:
    before, after = step.before, step.after
    return step.goes_out or both(after.spoons == before.spoons, same(after.out, before.out))


scoring_events = theorem(
    "scoring_events",
    "A round's end reports the word's next letter, then any elimination, spoon and winner.",
)


_IN_ORDER = (LetterGiven, Eliminated, SpoonRemoved, GameWon)


def told_in_turn(step: Grabbing, kind: Any, **fields: object) -> Truth:
    """Whether this event comes next after the grab's own and those of the earlier kinds."""
    earlier = (SpoonTaken, FalseGrab, *_IN_ORDER[: _IN_ORDER.index(kind)])
    its_turn, told = True, []
    for event in step.events:
        told.append(both(its_turn, is_a(event, kind, **fields)))
        its_turn = both(its_turn, any_of(of_kind(event, each) for each in earlier))
    return any_of(told)


@scoring_events.on(Grab, "letter.next", when=ends_the_round, fields=("events",))
def the_letter_is_told(step: Grabbing) -> Truth:
    seat = loser(step)
    letter = step.before.rules.word[seat.letters]
    return told_in_turn(step, LetterGiven, player=seat.player, letter=letter)


@scoring_events.on(Grab, "player.out", when=goes_out, fields=("events",))
def the_elimination_is_told(step: Grabbing) -> Truth:
    return told_in_turn(step, Eliminated, player=loser(step).player)


@scoring_events.on(Grab, "spoons.removal", when=goes_out, fields=("events",))
def the_spoon_is_told(step: Grabbing) -> Truth:
    return told_in_turn(step, SpoonRemoved, remaining=len(staying(step)) - 1)


@scoring_events.on(Grab, "game.win", when=ends_the_game, fields=("events",))
def the_winner_is_told(step: Grabbing) -> Truth:
    return told_in_turn(step, GameWon, player=staying(step)[0].player)


@scoring_events.on(Grab, "round.end", when=ends_the_round, fields=("events",), role="frame")
def nothing_more_is_told(step: Grabbing) -> Truth:
    return len(step.events) <= 2 + 2 * step.goes_out + ends_the_game(step)
