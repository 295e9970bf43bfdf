// Plays every vector in and below a folder against the request handler:
// node dist/vectors.js FOLDER

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Proposal } from "./game.js";
import { createHandler, type Answer, type Request } from "./protocol.js";
import type { Action } from "./types.js";

/** A line of a trace: a header, an action or a question, with what came of it. */
type Line = Answer & { rules_at_stake: string[] } & Asked;
type Asked = { rules: Proposal } | { action: Action } | { legal: number };

function toRequest(line: Line, id: number): Request {
  if ("rules" in line) return { id, op: "new", rules: line.rules };
  if ("action" in line) return { id, op: "act", action: line.action };
  return { id, op: "legal", player: line.legal };
}

/** Keeps the four fields that are compared, and sorts the lists whose order does not matter. */
function comparable({ state, events, error, moves }: Answer) {
  return {
    state: state && {
      ...state,
      seats: state.seats.map((seat) => ({ ...seat, hand: seat.hand.toSorted() })),
      discard: state.discard.toSorted(),
    },
    events,
    error,
    moves: moves?.map((move) => JSON.stringify(move, ["type", "player", "card"])).sort(),
  };
}

/** Plays one vector, and reports its first mismatch. */
function passes(path: string): boolean {
  const handle = createHandler();
  const lines = readFileSync(path, "utf8").trimEnd().split("\n");
  for (const [index, text] of lines.entries()) {
    const line = JSON.parse(text) as Line;
    const expected = comparable(line);
    const actual = comparable(handle(toRequest(line, index + 1)));
    if (!isDeepStrictEqual(actual, expected)) {
      console.error(`${path}:${index + 1}: mismatch in ${line.rules_at_stake.join(", ")}`);
      console.error(`  expected ${JSON.stringify(expected)}`);
      console.error(`  actual   ${JSON.stringify(actual)}`);
      return false;
    }
  }
  return true;
}

const folder = process.argv[2];
if (folder === undefined) {
  console.error("usage: node dist/vectors.js FOLDER");
  process.exit(1);
}

// The additions have a subfolder, which a port of the traditional game leaves out.
const entries = readdirSync(folder, { recursive: true, encoding: "utf8" });
const names = entries.filter((name) => name.endsWith(".jsonl"));
const passed = names.filter((name) => passes(join(folder, name))).length;
console.log(`${passed} of ${names.length} vectors passed`);
if (names.length === 0 || passed < names.length) process.exitCode = 1;
