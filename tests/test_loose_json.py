import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant import AssistantError
from assistant.loose_json import json_values

TEXTS = st.text('a"\\/*#`,]} \n')
VALUES = st.recursive(
    TEXTS | st.integers(), lambda inner: st.lists(inner) | st.dictionaries(TEXTS, inner), max_leaves=6
)


@given(
    st.lists(VALUES, max_size=3),
    st.sampled_from(["", ' // a "note', " # ]", " /* x\n, */"]),
    st.sampled_from(["", ","]),
)
def test_comments_commas_and_a_fence_change_no_value(values, comment, comma):
    def typed(value):
        if isinstance(value, dict):
            return "{" + joined([f"{json.dumps(key)}: {typed(each)}" for key, each in value.items()]) + "}"
        return f"[{joined(list(map(typed, value)))}]" if isinstance(value, list) else json.dumps(value)

    def joined(items):
        return f",{comment}\n".join(items) + (comma if items else "") + f"{comment}\n"

    text = f"```json\n{joined(list(map(typed, values)))}```\n"
    assert [value for _, value in json_values("file", text)] == values


@given(st.text('{}[]":,\\/*#`1a \n'))
def test_any_text_gives_values_in_order_or_a_clear_error(text):
    with suppress(AssistantError):
        lines = [line for line, _ in json_values("file", text)]
        assert lines == sorted(lines)


@pytest.mark.parametrize(
    ("text", "line"), [('/*\n*/ {"a": 1}\n{"a":\n oops}', 4), ('1\n{"a": "cut', 2), ("[" * 99_999, 1)]
)
def test_a_mistake_is_named_by_its_line(text, line):
    with pytest.raises(AssistantError, match=f"file, line {line}: "):
        list(json_values("file", text))
