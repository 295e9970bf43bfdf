"""The ITF export, held to what Apalache's reader (`ItfJsonToTla`) asks of a trace."""

import json
import re
from io import BytesIO

import itf_py

from spoons import DECK, Deal, Draw, Leave, Pass, Rules
from spoons_verify.protocol.exchange import answer_all
from spoons_verify.replay.itf import ItfWriter
from tests.support.commands import in_process
from tests.support.logs import sample, saved


def fits(value, kind):
    """Whether a value has a type, of those few that the reader takes and the export uses."""
    if container := re.fullmatch(r"(Seq|Set)\((.*)\)", kind):
        items = value["#set"] if container[1] == "Set" else value
        return isinstance(items, list) and all(fits(item, container[2]) for item in items)
    if record := re.fullmatch(r"\{ (.*) \}", kind):
        fields = dict(field.split(": ") for field in record[1].split(", "))
        return fields.keys() == value.keys() and all(fits(value[k], fields[k]) for k in fields)
    if kind == "Int":
        return [*value] == ["#bigint"] and re.fullmatch(r"-?\d+", value["#bigint"])
    return type(value) is {"Str": str, "Bool": bool}[kind]


def exported(folder, records):
    return json.loads(in_process("replay", saved(folder, records), "--itf", "-").stdout)


def test_every_variable_has_a_type_and_every_value_fits_it(tmp_path):
    trace = exported(tmp_path, sample())
    types = trace["#meta"]["varTypes"]
    assert [*types] == trace["vars"]
    assert types["action"] == "{ type: Str, player: Int, cards: Seq(Str) }"
    assert len(trace["states"]) == 10
    for state in trace["states"]:
        assert state.keys() - {"#meta"} == types.keys()
        assert all(fits(state[name], kind) for name, kind in types.items())


def test_an_independent_parser_reads_the_export(tmp_path):
    trace = itf_py.trace_from_json(exported(tmp_path, sample() * 2))
    assert [state.meta["index"] for state in trace.states] == list(range(20))
    drawing, last = trace.states[2].values, trace.states[-1].values
    assert [list(seat.drawn) for seat in drawing["seats"]] == [["7H"], []]
    assert drawing["seats"][1].hand == {"TC", "TD", "TH", "TS"}
    assert (last["game"], last["phase"], list(last["out"])) == (2, "over", [0])
    assert last["rules"].word == "ȚĂ"


def test_each_accepted_action_is_data_and_mixed_games_keep_their_numbers():
    requests = [Rules(2), Deal(DECK), Draw(1), Draw(0), Pass(0, "3C"), Leave(1)]
    export = ItfWriter(stream := BytesIO())
    for exchange in answer_all(requests):
        export.add(exchange, game=7)
        export.add(exchange, game=8)
    export.finish()
    states = [s.values for s in itf_py.trace_from_json(json.loads(stream.getvalue())).states]
    assert [state["game"] for state in states] == [1, 2] * 5
    assert [tuple(state["action"]) for state in states[::2]] == [
        ("new", -1, []),
        ("deal", -1, [*DECK]),
        ("draw", 0, []),
        ("pass", 0, ["3C"]),
        ("leave", 1, []),
    ]
