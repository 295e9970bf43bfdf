// The rules of Spoons. The IDs in brackets are those of spec/rules.md.

import { RANKS, SUITS } from "./types.js";
import type {
  Action,
  Card,
  Game,
  GameEvent,
  Move,
  Outcome,
  Proposal,
  Refusal,
  Rules,
  Seat,
  State,
} from "./types.js";

const DECK = RANKS.flatMap((rank) => SUITS.map((suit): Card => `${rank}${suit}`));
const HAND_SIZE = 4; // [cards.hand]

/** Starts a game [game.start], unless the rules are out of range. */
export function newGame(proposal: Proposal): Game | "bad_rules" {
  const rules: Rules = { word: "SPOONS", false_grab: "own_hand", next_dealer: "left", ...proposal };
  const wordLength = lettersOf(rules.word).length;
  if (rules.players < 2 || rules.players > 12) return "bad_rules"; // [table.players]
  if (wordLength < 1 || wordLength > 32) return "bad_rules"; // [table.word]

  const seats = Array.from({ length: rules.players }, (_, player) => emptySeat(player, 0));
  const spoons = rules.players - 1; // [spoons.count]
  return { rules, state: { phase: "deal", spoons, out: [], seats, stock: [], discard: [] } };
}

/** Tries an action on a copy of the state, so `game` is never changed [refusal.unchanged]. */
export function act(game: Game, action: Action): Outcome {
  const state = structuredClone(game.state);
  const result = apply(game.rules, state, action);
  return typeof result === "string"
    ? { error: result, state: game.state }
    : { state, events: result };
}

/** Finds the legal moves by trying them, so asking and doing cannot disagree [moves.legal]. */
export function legalMoves(game: Game, player: number): Move[] {
  const seat = seatOf(game.state, player);
  if (!seat) return [];
  const cards = seat.drawn === null ? [] : [seat.drawn, ...seat.hand];
  const candidates: Move[] = [
    { type: "draw", player },
    ...cards.map((card): Move => ({ type: "pass", player, card })),
    { type: "grab", player },
  ];
  return candidates.filter((move) => "events" in act(game, move));
}

/** What comes of the functions below, which change the state that they are given. */
type Result = GameEvent[] | Refusal;

/** The order of the checks matters, here and in each action [refusal.order]. */
function apply(rules: Rules, state: State, action: Action): Result {
  if (state.phase === "over") return "game_over"; // [game.over]

  // [round.phases]
  if (action.type === "deal") {
    return state.phase === "play" ? "round_in_progress" : deal(state, action.deck);
  }
  if (state.phase === "deal") return "not_dealt";
  if (action.type === "reshuffle") return reshuffle(state, action.order);

  // [refusal.player]
  const seat = seatOf(state, action.player);
  if (!seat) return state.out.includes(action.player) ? "player_out" : "unknown_player";

  switch (action.type) {
    case "draw":
      return draw(state, seat);
    case "pass":
      return pass(state, seat, action.card);
    case "grab":
      return grab(rules, state, seat);
  }
}

function deal(state: State, deck: Card[]): Result {
  if (!sameCards(deck, DECK)) return "bad_deck"; // [deal.deck]

  // One card at a time, from the dealer's left round to the dealer [deal.order].
  const { seats } = state;
  const dealt = HAND_SIZE * seats.length;
  for (const [i, card] of deck.slice(0, dealt).entries()) {
    at(seats, (i + 1) % seats.length).hand.push(card);
  }
  state.stock = deck.slice(dealt);
  state.phase = "play";
  return [{ type: "dealt", dealer: at(seats, 0).player }];
}

function draw(state: State, seat: Seat): Result {
  if (seat.drawn !== null) return "already_looking"; // [draw.single]

  // [draw.stock, draw.queue, queue.order]
  const isDealer = seat === state.seats[0];
  const card = (isDealer ? state.stock : seat.waiting).shift();
  if (card === undefined) return isDealer ? "stock_empty" : "nothing_waiting";
  seat.drawn = card;

  const events: GameEvent[] = [{ type: "drew", player: seat.player, card }];
  if (isDealer && state.stock.length === 0) {
    events.push({ type: "stock_exhausted" }); // [stock.exhausted]
  }
  return events;
}

function pass(state: State, seat: Seat, card: Card): Result {
  // [pass.choice]
  if (seat.drawn === null) return "nothing_drawn";
  if (card !== seat.drawn) {
    const index = seat.hand.indexOf(card);
    if (index === -1) return "card_not_held";
    seat.hand[index] = seat.drawn;
  }
  seat.drawn = null;

  const left = state.seats[state.seats.indexOf(seat) + 1];
  if (!left) {
    state.discard.push(card); // [pass.discard]
    return [{ type: "discarded", player: seat.player, card }];
  }
  left.waiting.push(card); // [pass.left]
  return [{ type: "passed", player: seat.player, to: left.player, card }];
}

function reshuffle(state: State, order: Card[]): Result {
  // [reshuffle.when]
  if (state.stock.length > 0) return "stock_not_empty";
  if (state.discard.length === 0) return "discard_empty";

  // [reshuffle.order]
  if (!sameCards(order, state.discard)) return "bad_order";
  state.stock = [...order];
  state.discard = [];
  return [{ type: "reshuffled", count: order.length }];
}

function grab(rules: Rules, state: State, seat: Seat): Result {
  if (seat.spoon) return "already_has_spoon"; // [grab.once]
  if (!mayGrab(rules, state, seat)) {
    // [grab.false]
    return [{ type: "false_grab", player: seat.player }, ...endRound(rules, state, seat)];
  }

  seat.spoon = true;
  const taken: GameEvent = { type: "spoon_taken", player: seat.player };
  const without = state.seats.filter(({ spoon }) => !spoon);
  if (without.length > 1) return [taken]; // [grab.stealth]
  return [taken, ...endRound(rules, state, at(without, 0))]; // [round.loser]
}

function mayGrab(rules: Rules, state: State, seat: Seat): boolean {
  if (state.seats.some(({ spoon }) => spoon)) return true; // [grab.follow]
  return rules.false_grab === "any_hand"
    ? state.seats.some(hasFourOfAKind) // [grab.any_hand]
    : hasFourOfAKind(seat); // [grab.first, grab.own_hand]
}

/** Scores the round, clears the table and moves the deal, all in one step [round.end]. */
function endRound(rules: Rules, state: State, loser: Seat): GameEvent[] {
  // [letter.next]
  const word = lettersOf(rules.word);
  const letter = at(word, loser.letters);
  const events: GameEvent[] = [{ type: "letter_given", player: loser.player, letter }];
  loser.letters += 1;

  // Rotate before the loser leaves, or a dealer who goes out would move the deal twice
  // [dealer.left, dealer.same].
  if (rules.next_dealer === "left") state.seats = [...state.seats.slice(1), at(state.seats, 0)];

  if (loser.letters === word.length) {
    // [player.out, spoons.removal]
    state.seats = state.seats.filter((seat) => seat !== loser);
    state.out.push(loser.player);
    state.spoons -= 1;
    events.push(
      { type: "eliminated", player: loser.player },
      { type: "spoon_removed", remaining: state.spoons },
    );
  }

  state.seats = state.seats.map(({ player, letters }) => emptySeat(player, letters));
  state.stock = [];
  state.discard = [];

  if (state.seats.length > 1) {
    state.phase = "deal";
  } else {
    state.phase = "over"; // [game.win]
    events.push({ type: "game_won", player: at(state.seats, 0).player });
  }
  return events;
}

/** A drawn or waiting card never counts [grab.hand]. */
function hasFourOfAKind({ hand }: Seat): boolean {
  return new Set(hand.map((card) => card[0])).size === 1;
}

/** Splits into code points, where `word.length` would count UTF-16 units [table.word]. */
function lettersOf(word: string): string[] {
  return [...word];
}

function emptySeat(player: number, letters: number): Seat {
  return { player, letters, hand: [], drawn: null, waiting: [], spoon: false };
}

function seatOf(state: State, player: number): Seat | undefined {
  return state.seats.find((seat) => seat.player === player);
}

function sameCards(a: Card[], b: Card[]): boolean {
  return a.toSorted().join() === b.toSorted().join();
}

/** Indexes where the rules guarantee an item. */
function at<T>(items: T[], index: number): T {
  const item = items[index];
  if (item === undefined) throw new RangeError(`no item at index ${index}`);
  return item;
}
