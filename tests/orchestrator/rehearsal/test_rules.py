"""The loopback server is only worth having if it refuses what the real API refuses."""

import pytest

from orchestrator.rehearsal.rules import Rejected, check_request, signature

USER = {"role": "user", "content": "Hello"}
CALL = {"type": "tool_use", "id": "t1", "name": "Read", "input": {}}
RESULT = {"type": "tool_result", "tool_use_id": "t1", "content": "ok"}
TOOL = {"name": "Read", "input_schema": {"type": "object"}}
BASE = {
    "model": "claude-opus-5-5",
    "max_tokens": 10,
    "system": "Be good.",
    "tools": [TOOL],
    "thinking": {"type": "adaptive"},
}
THOUGHT = {"type": "thinking", "thinking": "Hm.", "signature": signature(BASE, [USER], "Hm.")}


def request(first=USER, said=(THOUGHT, CALL), answer=(RESULT,), **changes):
    messages = [first, {"role": "assistant", "content": list(said)}, {"role": "user", "content": list(answer)}]
    return BASE | {"messages": messages} | changes


def strict(name="Read", **schema):
    return {"name": name, "strict": True, "input_schema": {"type": "object", "additionalProperties": False} | schema}


@pytest.mark.parametrize(
    ("faulty", "words"),
    [
        (request(answer=[{"type": "text", "text": "Go on"}]), "without tool_result"),
        (request(answer=[{"type": "text", "text": "First"}, RESULT]), "without tool_result"),
        (request(answer=[RESULT, RESULT | {"tool_use_id": "t2"}]), "unexpected tool_use_id"),
        (request(said=[CALL]), "thinking block"),
        (request(said=[THOUGHT | {"thinking": "Edited."}, CALL]), "signature"),
        (request(system="Be quick."), "signature"),
        (request(tools=[]), "signature"),
        (request(first={"role": "user", "content": "Rewritten"}), "signature"),
        (request(said=[THOUGHT, CALL | {"parsed_output": None}]), "Extra inputs"),
        (request(answer=[RESULT, {"type": "text", "text": " "}]), "blank"),
        (request(temperature=0), "temperature"),
        (request(tool_choice={"type": "any"}), "forced"),
        (request(model="gpt"), "model"),
        (request(tools=[strict(properties={"n": {"type": "integer", "minimum": 1}})]), "minimum"),
        (request(tools=[strict(properties={"free": {"type": "object"}})]), "additionalProperties"),
        (request(tools=[strict(f"t{number}") for number in range(21)]), "at most 20"),
        (request(messages=[USER, {"role": "assistant", "content": "So"}]), "end with a user"),
    ],
)
def test_one_change_to_a_valid_request_is_refused(faulty, words):
    check_request(request())
    with pytest.raises(Rejected, match=words):
        check_request(faulty)


def test_what_claude_code_adds_is_refused_without_its_betas():
    hello = {"role": "user", "content": "Hello"}
    plain = {"model": "claude-haiku-5-5", "max_tokens": 10, "messages": [hello]}
    for added in ({"context_management": {"edits": []}}, {"messages": [hello, hello | {"role": "system"}]}):
        check_request(plain | added, betas="context-management-2025-06-27,claude-code-20250219")
        with pytest.raises(Rejected):
            check_request(plain | added)
