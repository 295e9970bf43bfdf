"""Files as people really save them."""

import gzip
import json
import math
import pprint
import re
import tracemalloc
import unicodedata
from zipfile import ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spoons_verify.files import CannotRun
from spoons_verify.logs.records import BadFile, Skipped, read_records
from tests.support.audits import audited
from tests.support.logs import as_lines, right_steps, sample, saved

RECORDS = sample()
CLEAN = as_lines(RECORDS)
HEADER, DEAL, *_ = CLEAN.splitlines(keepends=True)


def respelt(spell):
    return re.sub(r'"([A2-9TJQK])([CDHS])"', lambda card: f'"{spell(*card.groups())}"', CLEAN)


def logged(message):
    return {"level": "info", "error": "none", "msg": message}


VARIANTS = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "powershell": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 unmarked": CLEAN.encode("utf-16-be"),
    "blank lines and spaces": "\n " + CLEAN.replace("\n", " \t\n\n  "),
    "no final newline": CLEAN.rstrip(),
    "pretty": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "array": json.dumps(RECORDS),
    "pretty array": json.dumps(RECORDS, indent=4),
    "extra keys": as_lines(
        [record | {"at": "12:00", "note": {"card": "}]"}} for record in RECORDS]
    ),
    "lower case": respelt(lambda rank, suit: (rank + suit).lower()),
    "tens": respelt(lambda rank, suit: rank.replace("T", "10") + suit.lower()),
    "signs": respelt(
        lambda rank, suit: rank.replace("T", "10") + "♣♦♥♠"["CDHS".index(suit)] + "\ufe0f"
    ),
    "gzip": gzip.compress(CLEAN.encode()),
    "gzip in parts": b"".join(gzip.compress(line.encode()) for line in CLEAN.splitlines(True)),
    "timestamps": "".join(f"[12:00:01] {{main}} {line}" for line in CLEAN.splitlines(True)),
    "colours": "".join(f"\x1b[32m> {line}\x1b[0m\n" for line in CLEAN.splitlines()),
    "chatter": CLEAN.replace("\n", "\nyour move, {name}: ['7H']\n"),
    "chatter in Latin-1": CLEAN.encode().replace(b"\n", b"\ncaf\xe9\n"),
    "other records": CLEAN.replace("\n", '\n{"level":30,"msg":"tick"}\n'),
    "python": "\n".join(map(repr, RECORDS)),
    "pprint": "\n".join(pprint.pformat(record) for record in RECORDS),
    "colours within": re.sub('"[^"]*"', "\x1b[1;32m\\g<0>\x1b[0m", CLEAN),
    "NULs from a log rotator": "\0" * 3_000_000 + CLEAN,
    "Infinity and NaN": as_lines([each | {"best": math.inf, "mean": math.nan} for each in RECORDS]),
    "a logger's key twice": CLEAN.replace("}\n", ',"time":1,"type":"a","time":[2],"type":"b"}\n'),
    "a key twice in a state": CLEAN.replace('"phase"', '"at": 1, "at": 2, "phase"'),
    "unquoted keys": re.sub(r'"(\w+)":', r"\1:", CLEAN),
    "a logger's message": as_lines(map(logged, CLEAN.splitlines())),
    "a message with a prefix": as_lines(logged(f"INFO {record}") for record in RECORDS),
    "a message as an object": as_lines(map(logged, RECORDS)),
    "a message given twice over": as_lines(
        {"text": f"12:00 {line}", "record": logged(line)} for line in CLEAN.splitlines()
    ),
    "a logger in a container": as_lines(
        {"log": json.dumps(logged(line)) + "\n", "stream": "stdout"} for line in CLEAN.splitlines()
    ),
    "lines that a logger quotes": "".join(
        line + json.dumps(logged(f"wrote {line[:50]}")) + "\n" for line in CLEAN.splitlines(True)
    ),
    "decomposed": unicodedata.normalize("NFD", CLEAN),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_variant_reads_as_the_clean_file(variant, tmp_path):
    clean, odd = saved(tmp_path, CLEAN, "clean"), saved(tmp_path, VARIANTS[variant])
    assert right_steps(odd) == right_steps(clean)
    faults, account = audited(tmp_path, VARIANTS[variant])
    assert (faults, account.states) == ([], len(RECORDS) - 1)


BAD = {
    "line 1: the file is empty": " \n",
    "line 1: the file is empty: it holds no record": "[]",
    "line 2: the record is cut off": HEADER + DEAL[:200],
    "line 2: the record is cut off or is not JSON": HEADER + DEAL[:200] + "\n" + DEAL,
    "line 3: the file is cut off before a JSON object": "[\n" + HEADER.strip() + ",\n",
    "line 2: this is not UTF-8 text": HEADER.encode() + b'{"a":"\xe9"}\n',
    "line 2: this is not UTF-16 text": (HEADER + DEAL).encode("utf-16")[:-1],
    "line 2: a record is longer than 1 MB": HEADER + json.dumps({"a": "x" * 3_000_000}),
    "line 1: a record is longer than 1 MB": '{"a":[\n' + "1,\n" * 400_000,
    "line 2: nesting is deeper than 100 levels": HEADER + '{"a":' + "[" * 500_000,
    'line 2: the key "legal" is given twice': HEADER + '{"legal":0,"legal":1,"moves":[]}\n',
    "line 2: this is part of a record whose start is broken": HEADER + DEAL[90:] + DEAL,
    "line 2: the record is cut off or broken": HEADER + "{'legal': 0 'moves': []}\n",
    "line 2: nesting is deeper than 100": HEADER + "{'a': " + "[(" * 300_000,
    "line 2: a record is longer than 1 M": HEADER + repr({"a": ["x" * 1000] * 1100}),
    "line 2: a line of text is longer than 1 MB": HEADER + "x" * 3_000_000,
    'line 2: the key "player" is given twice': HEADER
    + "{'action': {'type': 'draw', 'player': 1, 'player': 2}}",
    "line 2: Expected `int`, got `str`": HEADER + '{"legal":NaN,"moves":[]}\n',
    "line 2: this is not UTF-8 text, or": HEADER.encode() + DEAL.encode("utf-16-le"),
    "line 2: the record is cut off or is not JSON: invalid control": HEADER
    + DEAL.replace("deck", "de\0\0ck"),
    "line 1: format 3 is newer than this release": '{"format":3,"rules":{"jokers":1}}',
    'line 1: "format" must be 1 or 2, not true': '{"format":true,"rules":{"players":2}}',
    "line 1: Object contains unknown field `x`": '{"format":1,"rules":{"players":2,"x":1}}',
    "line 1: a trace starts with a header": DEAL,
    "line 2: '1H' is not a card": HEADER + '{"action":{"type":"pass","player":0,"card":"1H"}}',
    "line 2: Expected `int`, got `bool`": HEADER + '{"action":{"type":"draw","player":true}}',
    "line 2: a line cannot have both": HEADER + '{"action":{},"legal":0}',
    "line 2: no game has started": '{"format":1,"rules":{"players":1},"error":"bad_rules"}\n'
    + DEAL,
}


@pytest.mark.parametrize("message", BAD)
def test_a_bad_file_gets_its_name_line_and_cause(message, tmp_path):
    with pytest.raises(CannotRun, match=re.escape(f"log.jsonl, {message}")):
        right_steps(saved(tmp_path, BAD[message]))


values = st.recursive(
    st.none() | st.integers() | st.text('{}[]":,\\ é\n'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text('a"}'), inner, max_size=3),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.dictionaries(st.text("ab:"), values), min_size=1, max_size=4),
    st.sampled_from([None, 1]),
)
def test_any_records_come_back_in_any_layout(tmp_path_factory, records, indent):
    folder = tmp_path_factory.mktemp("records")
    for text in (
        json.dumps(records, indent=indent),
        "\n".join(json.dumps(r, indent=indent) for r in records),
    ):
        assert [record for _, record in read_records(saved(folder, text))] == records


def test_a_long_array_on_one_line_is_streamed(tmp_path):
    name = saved(tmp_path, json.dumps([{"text": "\\}" * 2000}] * 4000))
    tracemalloc.start()
    count = sum(record == {"text": "\\}" * 2000} for _, record in read_records(name))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 4000
    assert peak < 8_000_000  # The file has 24 MB.


def read(folder, content):
    skipped = Skipped()
    return list(read_records(saved(folder, content), skipped)), skipped


TEXT = [
    "[INFO] starting",
    "[1, 2, 3]",
    "Player {0} has {'a', 'b'} and {}",
    "Card{rank=7, suit=H}",
    "connected { id: 3, run: [Function: run] }",
    "function deal() {",
    "}",
    'she said "hand": ["7H"] and left',
    "{Ann} wins",
    "[",
]


def test_text_is_skipped_and_counted_with_its_first_line(tmp_path):
    records, skipped = read(tmp_path, "\n".join([HEADER, *TEXT, "bye", "? " + DEAL]))
    assert [line for line, _ in records] == [1, len(TEXT) + 4]
    assert skipped.warning() == (
        f'skipped {len(TEXT) + 1} lines with nothing to check; the first is line 3: "{TEXT[0]}"'
    )


def test_a_file_of_text_shows_what_was_found_and_what_would_do(tmp_path):
    with pytest.raises(BadFile, match=r'such as \{"deck".*line 1: "hello"'):
        read(tmp_path, "hello\n")


@pytest.mark.parametrize("write", [json.dumps, repr])
@pytest.mark.parametrize("prefix", ["", "12:00 "])
def test_a_record_cut_off_anywhere_is_an_error(write, prefix, tmp_path):
    whole = write({"seats": [{"hand": ["7H", "2C"], "spoon": False, "drawn": None}], "n": -12})
    for cut in range(2 if prefix else 1, len(whole)):
        for rest in ("", "\n", f"\nbye\n{whole}\n"[(cut == 1) * 4 :], f"{whole}\n"):
            with pytest.raises(BadFile, match="line 2"):
                read(tmp_path, f"{whole}\n{prefix}{whole[:cut]}{rest}")


@pytest.mark.parametrize("write", [json.dumps, repr])
def test_a_record_that_has_lost_its_start_is_an_error(write, tmp_path):
    whole = write({"seats": [{"hand": ["7H", "2C"]}, {"hand": []}], "stock": ["AS"]})
    for cut in range(1, len(whole) - 2):
        with pytest.raises(BadFile, match="line 2"):
            read(tmp_path, f"{whole}\n{whole[cut:]}\n{whole}\n")


def test_gzip_that_is_cut_off_gives_its_records_and_then_an_error(tmp_path):
    records = read_records(saved(tmp_path, gzip.compress(CLEAN.encode())[:-30]))
    assert next(records) == (1, RECORDS[0])
    with pytest.raises(BadFile, match="the gzip data is cut off"):
        list(records)


def test_a_zip_file_is_to_be_unpacked(tmp_path):
    with ZipFile(tmp_path / "logs.zip", "w") as archive:
        archive.writestr("log.jsonl", CLEAN)
    with pytest.raises(BadFile, match="this is a zip file: unpack it"):
        list(read_records(str(tmp_path / "logs.zip")))


@pytest.mark.parametrize("write", [json.dumps, repr])
def test_a_record_that_a_container_has_split_is_never_skipped(write, tmp_path):
    whole = "INFO " + write({"seats": [{"hand": ["7H", "2C"]}], "chat": "ha ha"}) + "\n"
    for cut in range(len("INFO {"), len(whole) - 1):
        parts = [{"log": part, "stream": "stdout"} for part in (whole, whole[:cut], whole[cut:])]
        for order in parts, [*parts[1:], parts[0]]:
            with pytest.raises(BadFile, match="in a logger's message"):
                read(tmp_path, order)


def test_a_logger_s_own_fields_stay_beside_its_message(tmp_path):
    chat = logged("hello {name}") | {"typed": '{"a":'}
    records, _ = read(tmp_path, [logged(HEADER) | {"room": 7}, chat])
    assert records == [(1, RECORDS[0] | {"level": "info", "room": 7}), (2, chat)]


def test_a_repeated_key_is_refused_only_if_the_check_reads_it(tmp_path):
    text = 'hello\n{"t":1,"t":2,"players":[{"cards":["7H","2C"],"cards":0,"id":1,"id":1}]}'
    [(_, record)], skipped = read(tmp_path, text)
    assert record["players"] == [{"cards": ["7H", "2C"], "id": 1}]
    skipped.refuse_repeated("log", lambda keys: keys[-1] == "id")
    with pytest.raises(BadFile, match='log, line 2: the key "cards" is given twice'):
        skipped.refuse_repeated("log", lambda keys: keys == ("players", "cards"))


def test_what_python_prints_is_never_run(tmp_path):
    target = tmp_path / "made"
    [(_, record)], _ = read(tmp_path, f"{{'x': open({str(target)!r}, 'w'), 'y': 9**9**9}}")
    assert (record, target.exists()) == ({"x": [str(target), "w"], "y": "9**9**9"}, False)


plain = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(TEXT[:-1]),
            st.sampled_from(["", "> ", "[x] {y} "]),
            st.sampled_from([json.dumps, repr]),
            plain,
        ),
        min_size=1,
        max_size=3,
    )
)
def test_records_come_back_from_among_any_text(tmp_path_factory, parts):
    text = "".join(f"{words}\n{prefix}{write({'k': x})}\n" for words, prefix, write, x in parts)
    records, skipped = read(tmp_path_factory.mktemp("records"), text)
    assert records == [(2 * n + 2, {"k": part[3]}) for n, part in enumerate(parts)]
    assert skipped.count == len(parts)


PIECES = [*"{}[]()<>'\",:=\\\n a1", '{"a":', "{'a': ", "Game(x=", "\udcff", "\0", '{"a":1}', "\\x"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=25), st.booleans())
def test_any_bytes_give_records_or_a_cause(tmp_path_factory, pieces, in_any_notation):
    name = saved(tmp_path_factory.getbasetemp(), "".join(pieces).encode(errors="surrogateescape"))
    try:
        records = list(read_records(name, is_state=bool if in_any_notation else None))
    except BadFile as error:
        records = [(error.line or 1, {})]
    assert all(1 <= n <= pieces.count("\n") + 1 and type(record) is dict for n, record in records)
