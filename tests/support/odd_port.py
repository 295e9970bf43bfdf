"""The reference port with one habit, good or bad: `python odd_port.py HABIT`.

With `ON_STAGE` set it says when it would be waiting, for the clock of `tests.support.stage`.
"""

import json
import os
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

from msgspec.structs import replace

from spoons_verify.conformance.reference import ReferencePort
from spoons_verify.protocol import codec, wire

HABIT = sys.argv[1]
NASTY = "\x1b[31m[bold]<b>&\x00]]></script>\ud800"
LAZY = ("never_flushes", "stops_flushing", "slow")
port, out = ReferencePort(), sys.stdout.buffer
memory = {"games": 0, "stale": None}


def cue(words):
    if "ON_STAGE" in os.environ:
        os.write(1, f"\x1e{words}\x1f".encode())


def pause(seconds):
    cue(f"pause {seconds}")


def hang():
    pause("inf")
    time.sleep(600)


def line(value, **options):
    return json.dumps(value, **options).encode() + b"\n"


def scrambled(value):
    """Reverse every order that does not matter, and add a key to every object."""
    if isinstance(value, list):
        return [scrambled(item) for item in value]
    if not isinstance(value, dict):
        return value
    fields = {
        key: scrambled(item[::-1] if key in ("hand", "discard", "moves") else item)
        for key, item in reversed(value.items())
    }
    return fields | {"extra": [{}]}


def greeting(reply):
    reply = {"id": reply["id"], "protocol": 1, "name": "odd", "features": wire.FEATURES}
    match HABIT:
        case "bare":
            return {"id": reply["id"], "protocol": 1}
        case "one_table":
            supports = {"players": [int(sys.argv[2])], "word": [sys.argv[3]]}
            return reply | {"supports": supports | {"next_dealer": ["same"]}}
        case "supports_nothing":
            return reply | {"supports": {"players": [13]}}
        case "protocol_2":
            return reply | {"protocol": 2}
        case "nasty":
            return reply | {"name": NASTY}
    return reply


def tamper(request, reply):
    """Change the reply, or the port's game."""
    state, error = reply.get("state"), reply.get("error")
    action = request.get("action", {})
    memory["games"] += request["op"] == "new"
    match HABIT:
        case "scrambled":
            return scrambled(reply)
        case "nulls":
            return {"error": None, "state": None, "events": [], "moves": None} | reply
        case "bare":
            assert request["op"] != "legal"
            return reply | {"events": "my own", "error": "no" if error else ""}
        case "one_table" if request["op"] == "new":
            asked = request["rules"]
            assert [asked["players"], asked["word"], asked["next_dealer"]] == [
                int(sys.argv[2]),
                sys.argv[3],
                "same",
            ]
        case "true_for_1" if state and state["spoons"] == 1:
            state["spoons"] = True
        case "drawn_left_out" if state:
            del state["seats"][0]["drawn"]
        case "wrong_id" if action.get("type") == "grab":
            reply["id"] += 1
        case "nasty" if error == "not_dealt":
            print(NASTY.encode(errors="replace").decode(), file=sys.stderr)
            reply["error"] = NASTY
        case "refusal_changes_state" if error == "already_looking" and port._state.stock:
            port._state = replace(port._state, stock=port._state.stock[1:])
            state["stock"].pop(0)
        case "refusal_changes_state_unseen" if error == "card_not_held":
            port._state = replace(port._state, stock=port._state.stock[::-1])
        case "bad_rules_end_the_game" if error == "bad_rules":
            port._state = None
        case "out_outlives_new" if state:
            memory["stale"] = memory["stale"] or state["out"]
            if request["op"] == "new" and memory["stale"]:
                state["out"] = memory["stale"]
        case "hundredth_game" if state and memory["games"] == 100:
            state["spoons"] += 1
        case "only_once" if action.get("type") == "reshuffle" and not Path(sys.argv[2]).exists():
            Path(sys.argv[2]).touch()
            state["spoons"] += 1
        case "second_reshuffle" if action.get("type") in ("deal", "reshuffle") and not error:
            memory["stale"] = (memory["stale"] + 1) if action["type"] == "reshuffle" else 0
            if memory["stale"] == 2:
                state["discard"] = state["stock"]
        case "two_faults" if action.get("type") == "draw" and not error:
            reply["events"][0]["player"] += 1
        case "two_faults" if error == "already_has_spoon":
            reply["error"] = "greedy"
        case "crashes" if error == "card_not_held":
            print("KeyError: no such card", file=sys.stderr, flush=True)
            os._exit(3)
        case "loses_discards_and_crashes" if state and len(state["discard"]) > 3:
            assert action.get("type") != "reshuffle"
            state["discard"] = []
        case "segfaults" if error == "card_not_held":
            os.kill(os.getpid(), signal.SIGKILL)
        case "exits_early" if action.get("type") == "grab":
            sys.exit(0)
        case "complains" if error == "card_not_held":
            print("no such card, so never mind", file=sys.stderr, flush=True)
            reply["error"] = "nothing_drawn"
        case "slow":
            pause(0.012)
        case "pauses" if request["id"] == int(sys.argv[2]):
            pause(float(sys.argv[3]))
        case "echoes" if request["id"] == 20:
            pause(float(sys.argv[2]))
        case "hangs" | "hangs_with_a_full_buffer" if action.get("type") == "reshuffle":
            hang()
        case "hangs_at_a_grab" if action.get("type") == "grab" and not error:
            hang()
    return reply


def write(reply):
    match HABIT:
        case "windows":
            out.write(b"\xef\xbb\xbf" * (reply["id"] == 1) + line(reply)[:-1] + b"\r\n")
        case "noisy":
            sys.stderr.write("debug " * 500 + "\n")
            out.write(b"\n> port@1.0.0 start\n\n[1, 2]\n{ id: 1 }\n" + line(reply))
        case "utf16":
            out.write(line(reply).decode().encode("utf-16"))
        case "utf16_unmarked":
            out.write(line(reply).decode().encode("utf-16-le"))
        case "latin1":
            out.write(line(reply | {"name": "?"}).replace(b"?", b"\xe9"))
        case "latin1_in_passing" if reply["id"] == 9:
            out.write(line(reply | {"note": "?"}).replace(b"?", b"\xe9"))
        case "pretty":
            out.write(line(reply, indent=2))
        case "hangs_with_a_full_buffer":  # A buffer that fills up lets out part of a line.
            out.write(line(reply)[memory["stale"] or 0 :] + b'{"id": ')
            memory["stale"] = len(b'{"id": ')
        case "skips_a_reply" if reply.get("error") == "card_not_held":
            pass
        case "no_line_feed":
            out.write(line(reply)[:-1])
        case "long_line":
            out.write(line(reply | {"padding": "x" * 2_000_000}))
        case "deep":
            out.write(b'{"a":' * 50_000 + b"1" + b"}" * 50_000 + b"\n")
        case "endless_nesting" | "endless_chatter":
            while True:
                out.write(b"[" * 999 if HABIT == "endless_nesting" else b"working...\n" * 99)
        case _:
            out.write(line(reply))
    if HABIT not in LAZY or (HABIT == "stops_flushing" and reply["id"] == 1):
        out.flush()


def chunks():
    taken = 0
    while True:
        if not select.select([0], [], [], 0)[0]:
            if HABIT == "slow":  # It flushes only when it would otherwise wait for more.
                out.flush()
            cue(f"idle {taken}")
        if not (chunk := os.read(0, 1 << 20)):
            return
        taken += len(chunk)
        yield chunk


def requests():
    rest = b""
    for chunk in chunks():
        *lines, rest = (rest + chunk).split(b"\n")
        yield from lines
        if rest and HABIT == "takes_reads_for_lines":
            yield rest


def log(asked, text):
    match HABIT:
        case "echoes":
            out.write(b"got " + text + b"answering " + line({"id": asked["id"]}))
            out.flush()
        case "logs_json":
            out.write(line({"level": "info", "msg": "got a request"}))
        case "logs_json_with_the_id" if asked["id"] >= int(sys.argv[2]):
            out.write(line({"id": asked["id"], "msg": "got a request"}))


def leave():
    match HABIT:
        case "lingers":
            hang()
        case "writes_coverage":
            pause(0.8)
            Path(sys.argv[2]).touch()
        case "leaks_memory":
            sys.exit("LeakSanitizer: 12 bytes leaked")
        case "answers_twice":
            out.write(line(answered))
        case "says_goodbye":
            out.write(b"Bye!\n")
        case "never_stops_talking":
            while True:
                out.write(b"bye\n" * 9999)
                pause(0.1)


if HABIT == "slow_start":
    pause(1.5)
if HABIT in ("lingers", "stalls"):
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    child = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(600)"])
    Path(sys.argv[2]).write_text(f"{os.getpid()} {child.pid}\n")
if HABIT == "stalls":
    hang()
if HABIT in LAZY:
    out = open(1, "wb", buffering=1 << 26, closefd=False)  # noqa: SIM115
for text in requests():
    asked, answered = json.loads(text), codec.as_json(port.reply(text))
    log(asked, text)
    write(greeting(answered) if asked["op"] == "hello" else tamper(asked, answered))
out.flush()
leave()
