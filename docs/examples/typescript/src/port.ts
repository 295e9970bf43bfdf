// The port: one JSON request on each line in, one JSON reply on each line out [protocol.lines].

import { createInterface } from "node:readline";
import { createHandlerWith } from "./habits.js";
import { createHandler, type Request } from "./protocol.js";

const habits = process.argv.slice(2); // An addition. The traditional game has none.
const handle = habits.length === 0 ? createHandler() : createHandlerWith(habits);

for await (const line of createInterface({ input: process.stdin, crlfDelay: Infinity })) {
  // The kit sends only well-formed requests. Validate here before serving anyone else.
  const request = JSON.parse(line) as Request;
  process.stdout.write(`${JSON.stringify(handle(request))}\n`);
}
