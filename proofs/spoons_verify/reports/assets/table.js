"use strict";
// Draws the table that it is given. Every outside string goes in as a text node, never as markup.
const SUITS = { C: "♣", D: "♦", H: "♥", S: "♠" };
// A port may answer with a state of any size.
const MOST = { seats: 24, cards: 60, queue: 3, marked: 200 };

function element(className, ...children) {
  const node = document.createElement("div");
  node.className = className;
  node.append(...children);
  return node;
}

function card(name) {
  const known = /^[A2-9TJQK][CDHS]$/.test(name);
  const face = known ? name[0].replace("T", "10") + SUITS[name[1]] : name || '""';
  return element(known && "DH".includes(name[1]) ? "card red" : "card", face);
}

/** A pile that has a mark is shown to its end, since the wrong card may lie anywhere in it. */
function pile(names, className, mark, most = MOST.cards) {
  const shown = names.slice(0, mark ? MOST.marked : most);
  const node = element(`pile ${className}`, ...shown.map(card));
  for (const position of mark?.cards ?? []) node.children[position]?.classList.add("wrong");
  if (names.length > shown.length) node.append(`+${names.length - shown.length}`);
  if (mark && !mark.cards.length) node.append(element("gap", names.length ? "fewer" : "none"));
  node.title = names.join(" ");
  return node;
}

function spoon() {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const path = document.createElementNS(svg.namespaceURI, "path");
  path.setAttribute("d", "M6 1c6 0 6 11 1 14l1 17q-2 2-4 0l1-17C0 12 0 1 6 1z");
  svg.setAttribute("viewBox", "0 0 12 34");
  svg.setAttribute("role", "img");
  svg.setAttribute("aria-label", "spoon");
  svg.classList.add("spoon");
  svg.append(path);
  return svg;
}

/** Names the field of the state that a node shows. Any but a pile is marked as a whole. */
function field(path, marks, draw) {
  const mark = marks.get(path);
  const node = draw(mark);
  node.dataset.path = path;
  if (mark && !mark.cards) node.classList.add("wrong");
  return node;
}

function letters(count, word) {
  if (count < 0 || count > word.length || !word.length) return element("letters", `letters: ${count}`);
  const earned = document.createElement("b");
  earned.append(word.slice(0, count).join(""));
  return element("letters", "letters: ", earned, "·".repeat(word.length - count));
}

function seat(position, { table, marks, actor, loser, viewer, otherSeating }) {
  const [player, count, hand, drawn, waiting, hasSpoon] = table[`seat${position}`];
  const part = (name, draw) => field(`state.seats[${position}].${name}`, marks, draw);
  const roles = [
    position === 0 && (table.phase === "over" ? "winner" : "dealer"),
    player === loser && "lost",
    player === viewer && "viewer",
  ];
  const name = element("name", `Player ${player}`);
  name.classList.toggle("wrong", otherSeating !== undefined && otherSeating[position] !== player);
  const taken = (mark) => element("apart", hasSpoon ? spoon() : mark ? "no spoon" : "");
  const queue = (mark) =>
    element("queue", ...(waiting.length || mark ? ["queue", pile(waiting, "small", mark, MOST.queue)] : []));
  const node = element(
    "seat",
    element("row", name, ...roles.filter(Boolean).map((role) => element(`tag ${role}`, role)), part("spoon", taken)),
    part("letters", () => letters(count, table.word ?? [])),
    element(
      "row cards",
      part("hand", (mark) => pile(hand, "", mark)),
      part("drawn", (mark) => pile(drawn === null ? [] : [drawn], "apart drawn", mark)),
    ),
    part("waiting", queue),
  );
  node.classList.toggle("actor", player === actor);
  node.dataset.player = player;
  return node;
}

function middle({ table, marks, caption }) {
  const part = (name, draw) => field(`state.${name}`, marks, draw);
  const free = Array.from({ length: Math.min(Math.max(table.free, 0), MOST.seats) }, spoon);
  const labelled = (name, label) =>
    part(name, (mark) => element("", `${label}: ${table[name].length}`, pile(table[name], "small", mark)));
  return element(
    "middle",
    element("caption", caption ?? ""),
    part("phase", () => element("name", `Phase: ${table.phase}`)),
    element("options", table.rules ?? ""),
    part("spoons", () => element("", element("row", ...free), `Spoons on the table: ${table.free} of ${table.spoons}`)),
    labelled("stock", "Stock, top first"),
    labelled("discard", "Discards"),
    part("out", () => element("", `Out: ${table.out.map((player) => `player ${player}`).join(", ") || "nobody"}`)),
  );
}

/** Marks for these cards, wherever they lie. */
function marksOfCards(table, guilty) {
  const piles = [["state.stock", table.stock], ["state.discard", table.discard]];
  for (let position = 0; position < Math.min(table.seats, MOST.seats); position++) {
    const [, , hand, drawn, waiting] = table[`seat${position}`];
    const own = Object.entries({ hand, drawn: [drawn], waiting });
    piles.push(...own.map(([name, names]) => [`state.seats[${position}].${name}`, names]));
  }
  const positionsIn = (names) => [...names.keys()].filter((position) => guilty.includes(names[position]));
  return piles.map(([path, names]) => ({ path, cards: positionsIn(names) })).filter(({ cards }) => cards.length);
}

/** The seats go clockwise round the middle. Players keep their places while the deal moves. */
function drawTable(area, scene) {
  const count = Math.min(scene.table.seats, MOST.seats);
  const seats = Array.from({ length: count }, (_, position) => seat(position, scene));
  seats.sort((one, other) => one.dataset.player - other.dataset.player);
  const side = count > 10 ? 2 : count > 3 ? 1 : 0;
  const top = Math.ceil(count / 2) - side;
  const lengths = { top, right: side, bottom: count - top - 2 * side, left: side };
  const edges = Object.entries(lengths).map(([edge, length]) => element(`edge ${edge}`, ...seats.splice(0, length)));
  area.replaceChildren(...edges, middle(scene));
}
