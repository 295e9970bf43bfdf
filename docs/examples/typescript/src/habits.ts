// Additions: the habits of a program that runs its own table. The traditional game needs none.
// Words on the command line switch them on: node dist/port.js shuffles arrange draws
//
//   shuffles       makes its own decks and orders, asked or not
//   arrange        with `shuffles`, lets the kit place the cards
//   draws, grabs   takes these steps unasked
//   leftovers      does not tidy the cards that can no longer move
//   stealth, ...   any other value of `avoid` is passed on in `hello`
//   eager          takes every step that it may, where it would otherwise toss a coin

import { DECK, hasFourOfAKind, mayGrab } from "./game.js";
import { createHandler, HELLO, type Reply, type Request, type Table } from "./protocol.js";
import type { Action, Card, GameEvent, Move, State } from "./types.js";

const FEATURES = ["shuffles", "arrange"];
const UNASKED = ["draws", "grabs"];
const AVOID = [
  "refusals", "false_grabs", "queues", "stealth", "slow_grabs", "secret_grabs", "leftovers",
];
const HABITS = [...FEATURES, ...UNASKED, ...AVOID, "eager"];

/** Under `shuffles`, a deal comes without its deck and a reshuffle without its order. */
type Step = Exclude<Action, { type: "deal" | "reshuffle" }> | { type: "deal" | "reshuffle" };
type Arrange = Pick<Request, "id"> & { op: "arrange"; state: State };

/** Wraps the plain handler, which still takes every step, one at a time. */
export function createHandlerWith(habits: string[]): (request: Request | Arrange) => object {
  const unknown = habits.find((habit) => !HABITS.includes(habit));
  if (unknown !== undefined) {
    console.error(`unknown habit "${unknown}": choose from ${HABITS.join(", ")}`);
    process.exit(2);
  }

  const table: Table = { lastEvents: [] };
  const handle = createHandler(table);
  const random = seeded(1);
  const has = (habit: string) => habits.includes(habit);
  const chooses = (habit: string) => has(habit) && (has("eager") || random() < 0.5);
  let lastRound: State | undefined; // As it lay before the latest step, for `leftovers`.

  function shuffled<T>(items: T[]): T[] {
    const rest = [...items];
    return items.flatMap(() => rest.splice(Math.floor(random() * rest.length), 1));
  }

  function withCards(step: Step): Action {
    const discard: Card[] = table.game?.state.discard ?? [];
    if (!has("shuffles") || "player" in step) return step as Action;
    return step.type === "deal"
      ? { type: "deal", deck: shuffled(DECK) }
      : { type: "reshuffle", order: shuffled(discard) };
  }

  function take(step: Step): Reply {
    const before = table.game?.state;
    const reply = handle({ id: 0, op: "act", action: withCards(step) });
    if (reply.events) lastRound = before;
    return reply;
  }

  /** Perhaps makes the shuffle that is due. The rules refuse one that is not. */
  function shuffle(type: "deal" | "reshuffle"): GameEvent[] {
    return (chooses("shuffles") && take({ type }).events) || [];
  }

  /** Takes a step with the shuffles round it. A refused one has none [refusal.unchanged]. */
  function play(step: Step): GameEvent[] | string {
    const saved = { ...table };
    const before = step.type === "reshuffle" ? [] : shuffle("reshuffle");
    const { events, error = "" } = take(step);
    if (!events) {
      Object.assign(table, saved);
      return error;
    }
    const after = shuffle(table.game?.state.phase === "deal" ? "deal" : "reshuffle");
    return [...before, ...events, ...after];
  }

  /** Takes unasked steps, in any order, until it has let every chance go by. */
  function goOn(): GameEvent[] {
    if (table.game?.state.phase !== "play") return [];
    const { rules, state } = table.game;
    const moves: Move[] = [];
    for (const seat of state.seats) {
      const { player } = seat;
      if (chooses("draws")) moves.push({ type: "draw", player });
      if (mayGrab(rules, state, seat) && chooses("grabs")) moves.push({ type: "grab", player });
    }
    for (const move of shuffled(moves)) {
      const events = play(move);
      if (typeof events !== "string") return [...events, ...goOn()];
    }
    return [];
  }

  /** The state as it is shown: under `leftovers`, what can no longer matter lies anyhow. */
  function shown(): State | undefined {
    const state = table.game?.state;
    if (!state || !has("leftovers")) return state;
    if (state.phase === "over" && lastRound) {
      const { spoons, stock, discard, seats: old } = lastRound;
      const seats = state.seats.map((seat) => ({
        ...seat,
        ...old.find(({ player }) => player === seat.player),
        letters: seat.letters,
      }));
      return { ...state, spoons, stock, discard, seats };
    }
    const racing = state.seats.some(
      (seat) => seat.spoon || (has("slow_grabs") && hasFourOfAKind(seat)),
    );
    if (!racing || !has("stealth")) return state;
    const seats = state.seats.map((seat) => ({ ...seat, drawn: null, waiting: [] }));
    return { ...state, stock: [], discard: [], seats };
  }

  return (request) => {
    const { id } = request;
    if (request.op === "hello") {
      const features = [...HELLO.features, ...FEATURES.filter(has)];
      return { id, ...HELLO, features, unasked: UNASKED.filter(has), avoid: AVOID.filter(has) };
    }
    if (request.op === "new") {
      const reply = handle(request);
      if (reply.error) return reply;
      shuffle("deal");
      goOn();
      return { id, state: shown() };
    }
    if (request.op === "act" && table.game) {
      const asked = play(request.action);
      if (typeof asked === "string") return { id, error: asked, state: shown() };
      const events = [...asked, ...goOn()];
      return { id, state: shown(), events };
    }
    if (request.op !== "arrange") return handle(request);

    if (!table.game || !has("arrange")) return { id, error: "bad_request" };
    table.game = { ...table.game, state: request.state }; // [protocol.arrange]
    return { id, state: shown() };
  };
}

/** Numbers from 0 up to 1, the same in every run. A real table needs a secure generator. */
function seeded(seed: number): () => number {
  return () => (seed = (seed * 48271) % 2147483647) / 2147483647;
}
