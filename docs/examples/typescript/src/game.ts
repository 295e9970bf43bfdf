// The rules of Spoons. The IDs in brackets are those of spec/rules.md.
// For the traditional game alone, skip whatever is marked as an addition.

import { RANKS, SUITS } from "./types.js";
import type { Action, Card, GameEvent, Move, Seat, State } from "./types.js";

export const DECK = RANKS.flatMap((rank) => SUITS.map((suit): Card => `${rank}${suit}`));
const HAND_SIZE = 4; // [cards.hand]

/** The values of each option, its default first. `Rules` and `supports` follow from this table. */
export const OPTIONS = {
  false_grab: ["own_hand", "any_hand"],
  next_dealer: ["left", "same"],
  // Additions.
  early_grab: ["loses", "refused"],
  discards: ["pile", "stock"],
  reshuffle: ["when_empty", "when_no_four"],
} as const;

type Options = { [Name in keyof typeof OPTIONS]: (typeof OPTIONS)[Name][number] };
type Rules = { players: number; word: string } & Options;

const DEFAULTS = Object.fromEntries(
  Object.entries(OPTIONS).map(([name, values]) => [name, values[0]]),
) as Options;

/** Rules as they are asked for: only `players` has no default. */
export type Proposal = Pick<Rules, "players"> & Partial<Rules>;

export interface Game {
  readonly rules: Rules;
  readonly state: State;
}

type Outcome = { state: State; events: GameEvent[] } | { state: State; error: Refusal };

/** Starts a game [game.start], unless the rules are out of range. */
export function newGame(proposal: Proposal): Game | "bad_rules" {
  const rules: Rules = { word: "SPOONS", ...DEFAULTS, ...proposal };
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

type Refusal =
  | "game_over"
  | "round_in_progress"
  | "not_dealt"
  | "unknown_player"
  | "player_out"
  | "bad_deck"
  | "already_looking"
  | "stock_empty"
  | "nothing_waiting"
  | "nothing_drawn"
  | "card_not_held"
  | "stock_not_empty"
  | "discard_empty"
  | "bad_order"
  | "already_has_spoon"
  // Additions.
  | "too_early"
  | "four_in_hand";

/** What comes of the functions below, which change the state that they are given. */
type Result = GameEvent[] | Refusal;

/** The order of the checks matters, here and in each action [refusal.order]. */
function apply(rules: Rules, state: State, action: Action): Result {
  if (state.phase === "over") return "game_over"; // [game.over]
  if (action.type === "leave") return leave(state, action.player); // An addition.

  // [round.phases]
  if (action.type === "deal") {
    return state.phase === "play" ? "round_in_progress" : deal(state, action.deck);
  }
  if (state.phase === "deal") return "not_dealt";
  if (action.type === "reshuffle") return reshuffle(rules, state, action.order);

  const seat = seatOf(state, action.player);
  if (!seat) return whyNoSeat(state, action.player);

  switch (action.type) {
    case "draw":
      return draw(state, seat);
    case "pass":
      return pass(rules, state, seat, action.card);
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

function pass(rules: Rules, state: State, seat: Seat, card: Card): Result {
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
    if (rules.discards === "pile") state.discard.push(card); // [pass.discard]
    else state.stock.push(card); // An addition [pass.under_stock].
    return [{ type: "discarded", player: seat.player, card }];
  }
  left.waiting.push(card); // [pass.left]
  return [{ type: "passed", player: seat.player, to: left.player, card }];
}

function reshuffle(rules: Rules, state: State, order: Card[]): Result {
  // [reshuffle.when]
  if (state.stock.length > 0) return "stock_not_empty";
  if (state.discard.length === 0) return "discard_empty";

  // An addition [reshuffle.no_four].
  if (rules.reshuffle === "when_no_four" && state.seats.some(hasFourOfAKind)) return "four_in_hand";

  // [reshuffle.order]
  if (!sameCards(order, state.discard)) return "bad_order";
  state.stock = [...order];
  state.discard = [];
  return [{ type: "reshuffled", count: order.length }];
}

function grab(rules: Rules, state: State, seat: Seat): Result {
  if (seat.spoon) return "already_has_spoon"; // [grab.once]
  if (!mayGrab(rules, state, seat)) {
    if (rules.early_grab === "refused") return "too_early"; // An addition [grab.too_early].

    // [grab.false]
    return [{ type: "false_grab", player: seat.player }, ...endRound(rules, state, seat)];
  }

  seat.spoon = true;
  const taken: GameEvent = { type: "spoon_taken", player: seat.player };
  const without = state.seats.filter(({ spoon }) => !spoon);
  if (without.length > 1) return [taken]; // [grab.stealth]
  return [taken, ...endRound(rules, state, at(without, 0))]; // [round.loser]
}

export function mayGrab(rules: Rules, state: State, seat: Seat): boolean {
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

  if (loser.letters === word.length) events.push(...eliminate(state, loser));
  return [...events, ...clearTable(state)];
}

/** Takes a seat and a spoon out of the game [player.out, spoons.removal]. */
function eliminate(state: State, seat: Seat): GameEvent[] {
  state.seats = state.seats.filter((other) => other !== seat);
  state.out.push(seat.player);
  state.spoons -= 1;
  return [
    { type: "eliminated", player: seat.player },
    { type: "spoon_removed", remaining: state.spoons },
  ];
}

/** Gathers the cards and the spoons, for the next deal or for good. */
function clearTable(state: State): GameEvent[] {
  state.seats = state.seats.map(({ player, letters }) => emptySeat(player, letters));
  state.stock = [];
  state.discard = [];

  if (state.seats.length > 1) {
    state.phase = "deal";
    return [];
  }
  state.phase = "over"; // [game.win]
  return [{ type: "game_won", player: at(state.seats, 0).player }];
}

/** An addition. The round is void: nobody gets a letter, and the deal stays [player.leave]. */
function leave(state: State, player: number): Result {
  const seat = seatOf(state, player);
  if (!seat) return whyNoSeat(state, player);
  return [...eliminate(state, seat), ...clearTable(state)];
}

/** A drawn or waiting card never counts [grab.hand]. */
export function hasFourOfAKind({ hand }: Seat): boolean {
  return new Set(hand.map((card) => card[0])).size === 1;
}

/** Splits into code points, where `word.length` would count UTF-16 units [table.word]. */
function lettersOf(word: string): string[] {
  return [...word];
}

function emptySeat(player: number, letters: number): Seat {
  return { player, letters, hand: [], drawn: null, waiting: [], spoon: false };
}

export function seatOf(state: State, player: number): Seat | undefined {
  return state.seats.find((seat) => seat.player === player);
}

function whyNoSeat(state: State, player: number): Refusal {
  return state.out.includes(player) ? "player_out" : "unknown_player"; // [refusal.player]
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
