"""What is typed into a memory, a note or an item is kept letter for letter."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

KEPT = [
    ("remember that {}", "my password is Tiger42!"),
    ("remember that {}", "the password is ?!"),
    ("remember that {}", "the magic word is please"),
    ("remember that {}, please", "my locker is #17"),
    ("take a note: {}", "...and, um, call Jo, no wait, call Al."),
    ("take a note - {}", '"--force" is   risky :-('),
    ("记住{}", "我的密码是Tiger42!"),
    ("记一下，{}", "嗯，端口是8081。"),
]


@pytest.mark.parametrize(("command", "text"), KEPT)
def test_a_typed_memory_or_note_is_not_altered(parser, now, command, text):
    (call,) = parser.parse(command.format(text), now, typed=True)
    assert call.args == {"text": text}


def test_typed_items_keep_their_signs_and_titles(parser, now):
    (call,) = parser.parse("add Yahoo!, C++ Primer, The Hobbit and .NET (2nd ed.) to my reading list", now, typed=True)
    assert call.args["items"] == ["Yahoo!", "C++ Primer", "The Hobbit", ".NET (2nd ed.)"]


def test_a_typed_reply_is_not_altered(parser, now):
    (call,) = parser.parse("take a note", now)
    assert parser.fill(call, ["text"], "PIN: Tiger42!", now, typed=True).args == {"text": "PIN: Tiger42!"}


def test_a_recognisers_full_stop_is_dropped(parser, now):
    assert parser.parse("Remember that I live in Leeds.", now)[0].args == {"text": "I live in Leeds"}


@given(st.text("Zq7!?.,;:#$%&*()-_'\"~/\\", min_size=1, max_size=8))
def test_any_typed_password_is_kept(parser, now, ending):
    text = f"my password is Z{ending}"
    assert parser.parse(f"remember that {text}", now, typed=True)[0].args == {"text": text}
