"""Files as people really save them."""

import json
import re
import tracemalloc
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spoons_verify.traces.audit.file import Audit
from spoons_verify.traces.audit.settings import Settings
from spoons_verify.traces.records import BadFile, read_records
from spoons_verify.traces.replay import replay
from tests.support.logs import as_lines, sample, saved

RECORDS = sample()
CLEAN = as_lines(RECORDS)
HEADER, DEAL, *_ = CLEAN.splitlines(keepends=True)


def respelt(spell):
    return re.sub(r'"([A2-9TJQK])([CDHS])"', lambda card: f'"{spell(*card.groups())}"', CLEAN)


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
    "decomposed": unicodedata.normalize("NFD", CLEAN),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_variant_reads_as_the_clean_file(variant, tmp_path):
    clean, odd = saved(tmp_path, CLEAN, "clean"), saved(tmp_path, VARIANTS[variant])
    assert [(r.exchange, r.finding) for r in replay(odd)] == [
        (r.exchange, None) for r in replay(clean)
    ]
    audit = Audit(odd, Settings())
    assert (list(audit.faults()), audit.account.states) == ([], len(RECORDS) - 1)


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
    "line 2: NaN is not JSON": HEADER + '{"legal":NaN}\n',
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
    with pytest.raises(BadFile, match=re.escape(f"log.jsonl, {message}")):
        list(replay(saved(tmp_path, BAD[message])))


values = st.recursive(
    st.none() | st.integers() | st.text('{}[]":,\\ é\n'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text('a"}'), inner, max_size=3),
    max_leaves=8,
)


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
