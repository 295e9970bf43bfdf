// The requests and replies of spec/protocol.md, apart from how they travel.

import { act, legalMoves, newGame, OPTIONS, type Game, type Proposal } from "./game.js";
import type { Action, GameEvent, Move, State } from "./types.js";
import { view, type View } from "./view.js";

/** A port of the traditional game needs no `supports`, and only the first three features. */
export const HELLO = {
  protocol: 1,
  name: "typescript",
  features: ["errors", "events", "legal", "leave", "view"],
  supports: OPTIONS,
};

export type Request = { id: number | string } & (
  | { op: "hello"; protocol?: number }
  | { op: "new"; rules: Proposal }
  | { op: "act"; action: Action }
  | { op: "legal"; player: number }
  | { op: "view"; player: number } // An addition.
);

export interface Answer {
  state?: State;
  events?: GameEvent[];
  error?: string;
  moves?: Move[];
}

export type Reply = Pick<Request, "id"> & Answer & Partial<typeof HELLO> & { view?: View };

export interface Table {
  game?: Game;
  lastEvents: GameEvent[]; // Of the last accepted action, for `view`.
}

/** Makes a request handler that keeps one game at a time. */
export function createHandler(table: Table = { lastEvents: [] }): (request: Request) => Reply {
  return (request) => {
    const { game } = table;
    const { id } = request; // [protocol.replies]
    switch (request.op) {
      case "hello":
        return { id, ...HELLO }; // [protocol.hello]
      case "new": {
        const started = newGame(request.rules);
        if (started === "bad_rules") return { id, error: started }; // [protocol.games]
        table.game = started;
        table.lastEvents = [];
        return { id, state: started.state };
      }
      case "act": {
        if (!game) break;
        const outcome = act(game, request.action);
        table.game = { ...game, state: outcome.state };
        if ("events" in outcome) table.lastEvents = outcome.events;
        return { id, ...outcome };
      }
      case "legal":
        if (!game) break;
        return { id, moves: legalMoves(game, request.player) };
      case "view":
        if (!game) break;
        return { id, view: view(game, table.lastEvents, request.player) };
    }
    return { id, error: "bad_request" }; // An unknown op, or no game yet.
  };
}
