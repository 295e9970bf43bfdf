// The values of spec/rules.md, in the shape that they have as JSON. Those that an option
// changes, the rules and the refusals, are in game.ts.

export const RANKS = ["A", "2", "3", "4", "5", "6", "7", "8", "9", "T", "J", "Q", "K"] as const;
export const SUITS = ["C", "D", "H", "S"] as const;

export type Card = `${(typeof RANKS)[number]}${(typeof SUITS)[number]}`;

export interface Seat {
  player: number;
  letters: number;
  hand: Card[];
  drawn: Card | null;
  /** Index 0 is drawn next. */
  waiting: Card[];
  spoon: boolean;
}

export interface State {
  phase: "deal" | "play" | "over";
  /** The spoons in the game, held ones included. */
  spoons: number;
  out: number[];
  /** The dealer first, then leftwards. */
  seats: Seat[];
  /** Index 0 is drawn next. */
  stock: Card[];
  discard: Card[];
}

export type Move =
  | { type: "draw"; player: number }
  | { type: "pass"; player: number; card: Card }
  | { type: "grab"; player: number };

export type Action =
  | Move
  | { type: "deal"; deck: Card[] }
  | { type: "reshuffle"; order: Card[] }
  | { type: "leave"; player: number }; // An addition.

export type GameEvent =
  | { type: "dealt"; dealer: number }
  | { type: "drew"; player: number; card: Card }
  | { type: "stock_exhausted" }
  | { type: "passed"; player: number; to: number; card: Card }
  | { type: "discarded"; player: number; card: Card }
  | { type: "reshuffled"; count: number }
  | { type: "spoon_taken"; player: number }
  | { type: "false_grab"; player: number }
  | { type: "letter_given"; player: number; letter: string }
  | { type: "eliminated"; player: number }
  | { type: "spoon_removed"; remaining: number }
  | { type: "game_won"; player: number };
