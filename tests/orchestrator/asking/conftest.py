import json

import pytest

from orchestrator.rehearsal.exchange import reply, text


class Respondent:
    """Routes as it is told, and answers with `turns` in order, else with `answer`."""

    def __init__(self):
        self.routing = None
        self.route = "internal-research"
        self.turns = []
        self.answer = lambda asked: reply(text("It is a shop."))

    def release(self):
        pass

    def __call__(self, asked):
        if "format" in asked.body["output_config"]:
            chosen = {"route": self.route, "reason": "It fits.", "reformulated": "What is sold here?"}
            return reply(text(self.routing or json.dumps(chosen)))
        return self.turns.pop(0) if self.turns else self.answer(asked)


@pytest.fixture
def model():
    return Respondent()
