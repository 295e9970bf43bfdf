// The requests and replies of spec/protocol.md, apart from how they travel.

import { act, legalMoves, newGame } from "./game.js";
import type { Action, Game, GameEvent, Move, Proposal, State } from "./types.js";

export type Request = { id: number | string } & (
  | { op: "hello"; protocol?: number }
  | { op: "new"; rules: Proposal }
  | { op: "act"; action: Action }
  | { op: "legal"; player: number }
);

export interface Answer {
  state?: State;
  events?: GameEvent[];
  error?: string;
  moves?: Move[];
}

export type Reply = Pick<Request, "id"> &
  Answer & { protocol?: number; name?: string; features?: string[] };

/** Makes a request handler that keeps one game at a time. */
export function createHandler(): (request: Request) => Reply {
  let game: Game | undefined;

  return (request) => {
    const { id } = request; // [protocol.replies]
    switch (request.op) {
      case "hello":
        // [protocol.hello]
        return { id, protocol: 1, name: "typescript", features: ["errors", "events", "legal"] };
      case "new": {
        const started = newGame(request.rules);
        if (started === "bad_rules") return { id, error: started }; // [protocol.games]
        game = started;
        return { id, state: game.state };
      }
      case "act": {
        if (!game) break;
        const outcome = act(game, request.action);
        game = { ...game, state: outcome.state };
        return { id, ...outcome };
      }
      case "legal":
        if (!game) break;
        return { id, moves: legalMoves(game, request.player) };
    }
    return { id, error: "bad_request" }; // An unknown op, or no game yet.
  };
}
