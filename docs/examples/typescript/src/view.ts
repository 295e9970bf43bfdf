// An addition: what one player may see of a game [view.secrets]. The shape is this port's own.

import { seatOf, type Game } from "./game.js";
import type { GameEvent } from "./types.js";

export type View = ReturnType<typeof view>;

/** Names each field that it shows, so a new field of the state stays secret until it is added. */
export function view({ rules, state }: Game, events: GameEvent[], viewer: number) {
  const own = seatOf(state, viewer);
  return {
    rules,
    phase: state.phase,
    out: state.out,
    own: own ? { hand: own.hand.toSorted(), drawn: own.drawn, spoon: own.spoon } : null,
    seats: state.seats.map(({ player, letters, hand, drawn, waiting }) => ({
      player,
      letters,
      hand: hand.length,
      looking: drawn !== null,
      waiting: waiting.length,
    })),
    stock: state.stock.length,
    discard: state.discard.length,
    spoons_on_table: state.spoons - state.seats.filter(({ spoon }) => spoon).length,
    events: events.map((event) => seenBy(viewer, event)),
  };
}

/** Another player's card travels face down, and their spoon goes by stealth. */
function seenBy(viewer: number, event: GameEvent) {
  if ("player" in event && event.player === viewer) return event;
  if (event.type === "spoon_taken") return { type: event.type };
  if (!("card" in event)) return event;
  const { card, ...faceDown } = event;
  return faceDown;
}
