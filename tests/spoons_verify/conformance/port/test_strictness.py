"""Replies that other readers of JSON would differ on."""

import pytest

from spoons_verify.conformance.port import transport
from spoons_verify.conformance.port.strictness import Strictness
from spoons_verify.protocol import codec
from tests.support.kit import run_kit


def flaws_in(*lines):
    strictness = Strictness()
    for line in lines:
        strictness.checked(line)
    return " ".join(strictness.flaws.values())


@pytest.mark.parametrize(
    ("sound", "flawed", "key"),
    [
        (b'{"id":1}', b'{"id":2,"id":2}', "id"),
        (b'{"e":[{"player":1,"to":2}]}', b'{"e":[{"player":1,"player":2}]}', "player"),
        (b'{"view":{"0":4,"1":4}}', b'{"view":{"1":4,"1":4}}', "1"),
        (b'{"AC":1,"2D":1}', b'{"AC":1,"AC":1}', "AC"),
        (b'{"out":1}', b'{"out":1, "\\u006fut" : 1}', "out"),
    ],
)
def test_a_key_given_twice_is_noticed_after_a_sound_reply_that_is_like_it(sound, flawed, key):
    assert flaws_in(sound, sound) == ""
    assert f'the key "{key}" twice' in flaws_in(sound, flawed)


@pytest.mark.parametrize(
    "line",
    [
        '{"word":"🥄\ufffd","Word":1}'.encode(),
        b'{"a":{"id":1},"b":{"id":1},"id":1}',
        b'{"message":"\\"id\\":1,\\"id\\":1","\\ud800":1,"\\ud801":1}',
    ],
)
def test_what_only_looks_odd_is_no_flaw(line):
    assert flaws_in(line) == ""


@pytest.fixture
def rewriting(monkeypatch):
    """Has each reply of a port in this process changed as bytes."""

    def rewrite(old, new):
        class Codec:
            encode = staticmethod(lambda reply: codec.encode(reply).replace(old, new))

        monkeypatch.setattr(transport, "codec", Codec)

    return rewrite


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (b'"spoon":true', b'"spoon":false,"spoon":true', '"spoon" twice'),
        (b'"protocol":1', b'"protocol":1,"protocol":1', '"protocol" twice'),
        (b'"moves"', b'"note":"\xe9","moves"', "not UTF-8"),
    ],
)
def test_a_flaw_is_one_warning_and_no_failure(old, new, words, rewriting):
    rewriting(old, new)
    report = run_kit(steps=0, avoid=["queues"])
    (warning,) = report["warnings"]
    assert (report["passed"], words in warning) == (True, True)
