"""Each provider's real SDK client, against scripted replies on loopback, with made-up credentials."""

import json
import sys
from dataclasses import replace

import pytest

from orchestrator.base.config import Config, config_path, load_config
from orchestrator.rehearsal.exchange import Reply, call, reply, text
from orchestrator.rehearsal.server import MessagesHandler
from orchestrator.runtimes.builtin.chat_format import chat_request
from orchestrator.runtimes.builtin.loop import Builtin
from orchestrator.runtimes.protocol import Assignment, Failed, Spent, Unavailable
from orchestrator.views.reasons import explain
from tests.orchestrator.runtimes.gateways import Bedrock, Chat, Vertex, serving
from tests.orchestrator.runtimes.programs import output_of
from tests.orchestrator.runtimes.test_loop import DONE, Agent
from tests.orchestrator.stage import KEY, bash, commit, report

AWS = {"PUPITRE_PROVIDER": "bedrock", "ANTHROPIC_BEDROCK_BASE_URL": "{url}", "AWS_REGION": "eu-west-3"}
GOOGLE = {"PUPITRE_PROVIDER": "vertex", "ANTHROPIC_VERTEX_BASE_URL": "{url}/v1", "CLOUD_ML_REGION": "eu"}
AZURE = {"PUPITRE_PROVIDER": "foundry", "ANTHROPIC_FOUNDRY_BASE_URL": "{url}"}
OPENAI = {"PUPITRE_PROVIDER": "openai", "OPENAI_BASE_URL": "{url}/v1", "OPENAI_API_KEY": KEY}
ANTHROPIC = {"ANTHROPIC_BASE_URL": "{url}", "ANTHROPIC_API_KEY": KEY}
IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}}


@pytest.fixture
def talk(monkeypatch, tmp_path):
    """Run one conversation with these variables and settings. Returns the agent, the server and any failure."""

    async def run(handler, variables, *turns, settings="", retries=1):
        turns = list(turns)
        config_path().parent.mkdir(parents=True, exist_ok=True)
        config_path().write_text(settings)
        with serving(handler, lambda _asked: turns.pop(0)) as server:
            for name, value in {"AWS_EC2_METADATA_DISABLED": "true", **variables}.items():
                monkeypatch.setenv(name, value.format(url=server.url))
            agent, failure = Agent(Builtin(load_config()), tmp_path / "talk.jsonl"), None
            try:
                await agent.run(retries)
            except Failed as failed:
                failure = failed
        assert turns == []
        return agent, server, failure

    return run


@pytest.mark.parametrize(
    ("handler", "variables", "settings"),
    [
        (MessagesHandler, {"ANTHROPIC_BASE_URL": "{url}", "ANTHROPIC_AUTH_TOKEN": KEY}, ""),
        (MessagesHandler, {"ANTHROPIC_BASE_URL": "{url}"}, f'auth_token = "{KEY}"'),
        (Bedrock, AWS | {"AWS_BEARER_TOKEN_BEDROCK": KEY}, ""),
        (Bedrock, AWS | {"AWS_ACCESS_KEY_ID": "AKIDFAKE", "AWS_SECRET_ACCESS_KEY": KEY}, ""),
        (Vertex, GOOGLE | {"ANTHROPIC_VERTEX_PROJECT_ID": "shop"}, f'provider = "vertex"\nauth_token = "{KEY}"'),
        (MessagesHandler, AZURE | {"ANTHROPIC_FOUNDRY_API_KEY": KEY}, ""),
        (MessagesHandler, AZURE | {"ANTHROPIC_FOUNDRY_AUTH_TOKEN": KEY}, ""),
        (Chat, OPENAI, ""),
    ],
    ids=["token", "token in file", "bedrock key", "bedrock signed", "vertex", "foundry key", "foundry token", "openai"],
)
async def test_each_provider_holds_a_conversation_with_its_own_credential(talk, handler, variables, settings):
    if "PUPITRE_PROVIDER" in variables:
        variables = variables | {"ANTHROPIC_API_KEY": "sk-ant-for-another-provider"}
    turns = reply(text("First."), bash("one"), bash("two")), DONE
    agent, server, failure = await talk(handler, variables, *turns, settings=settings)

    assert failure is None and agent.ran == ["one", "two"] and server.requests[1].results == {"Bash": "ok"}
    assert "another-provider" not in str(server.requests) and KEY in load_config().secrets
    assert all(event.usage.cost > 0 for event in agent.events if isinstance(event, Spent))
    if handler is not Chat:
        body = server.requests[1].body
        assert "cache_control" in body["tools"][-1] and "cache_control" in body["system"][-1]
        assert "cache_control" in (body if handler is MessagesHandler else body["messages"][-1]["content"][-1])


@pytest.mark.parametrize(
    ("variables", "words"),
    [
        (AWS | {"AWS_REGION": ""}, "AWS_REGION"),
        (AWS | {"AWS_PROFILE": "absent", "AWS_REGION": "eu-west-1"}, "(absent) could not be found"),
        (GOOGLE, "ANTHROPIC_VERTEX_PROJECT_ID"),
        (
            GOOGLE | {"ANTHROPIC_VERTEX_PROJECT_ID": "shop", "GOOGLE_APPLICATION_CREDENTIALS": "absent.json"},
            "absent.json",
        ),
        ({"PUPITRE_PROVIDER": "foundry", "ANTHROPIC_FOUNDRY_API_KEY": KEY}, "ANTHROPIC_FOUNDRY_RESOURCE"),
        (OPENAI | {"OPENAI_API_KEY": ""}, "No API key. Set OPENAI_API_KEY"),
        (OPENAI | {"OPENAI_API_KEY": "wrong"}, "refused the key. Check OPENAI_API_KEY"),
        (ANTHROPIC | {"ALL_PROXY": "socks4://127.0.0.1:1"}, "proxy"),
    ],
)
async def test_a_provider_that_is_not_set_up_pauses_and_says_what_it_lacks(talk, variables, words):
    _agent, _server, failure = await talk(MessagesHandler, variables)
    assert isinstance(failure, Unavailable) and words in explain(failure.reason)


async def test_a_missing_extra_is_named_with_its_command(talk, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    _agent, _server, failure = await talk(Chat, OPENAI)
    assert "needs its extra" in explain(failure.reason) and "openai]" in explain(failure.reason)


async def test_a_socks_proxy_and_a_workspace_are_taken(talk):
    proxy = {"ALL_PROXY": "socks5://127.0.0.1:1", "NO_PROXY": "127.0.0.1"}
    _agent, server, failure = await talk(MessagesHandler, ANTHROPIC | proxy, DONE, settings='workspace_id = "wrkspc_1"')
    assert failure is None and server.requests[0].headers["anthropic-workspace-id"] == "wrkspc_1"


@pytest.mark.parametrize(
    ("settings", "sent"),
    [
        ("", {"thinking", "effort", "cache_control"}),
        ("thinking = false\ncaching = false", {"effort"}),
        ('thinking = ["claude-haiku-5-5"]\neffort = ["claude-opus-5-5"]\ncaching = false', {"thinking"}),
    ],
)
async def test_thinking_effort_and_caching_have_switches(talk, settings, sent):
    _agent, server, _failure = await talk(MessagesHandler, ANTHROPIC, DONE, settings=settings)
    assert {word for word in ("thinking", "effort", "cache_control") if word in str(server.requests[0].body)} == sent


@pytest.mark.parametrize(("settings", "effort"), [("", None), ("effort = true", "medium")])
async def test_an_openai_endpoint_gets_an_effort_only_when_asked(talk, settings, effort):
    _agent, server, _failure = await talk(Chat, OPENAI, DONE, settings=settings)
    assert server.requests[0].body["sent"].get("reasoning_effort") == effort


@pytest.mark.parametrize(
    ("handler", "fault", "pauses", "words"),
    [
        (MessagesHandler, Reply(status=403, error=f"No model for {KEY}"), True, "haiku-5-5 (No model for [API key])"),
        (MessagesHandler, Reply(status=400, error="Off.", error_code="organization_on_hold"), True, "(Off.)"),
        (MessagesHandler, Reply(status=429, error_code="enforced_spend_limit_reached"), True, "usage limit"),
        (MessagesHandler, Reply(status=400, error="anthropic-workspace-id is required"), True, "Set workspace_id"),
        (MessagesHandler, Reply(status=400, error="adaptive thinking is not supported"), False, "thinking = false"),
        (Bedrock, Reply(status=403, error="The security token has expired"), True, "token has expired"),
        (Bedrock, Reply(status=400, error="Input is too long for requested model."), False, "context"),
        (Chat, Reply(status=429, error_code="insufficient_quota"), True, "usage limit"),
        (Chat, Reply(status=400, error_code="context_length_exceeded"), False, "context"),
        (Chat, Reply(status=404), False, "Check OPENAI_BASE_URL"),
        (Chat, Reply(stop_reason="content_filter"), False, "declined"),
    ],
)
async def test_an_error_keeps_the_servers_words_and_pauses_if_it_is_the_accounts(talk, handler, fault, pauses, words):
    variables = {Chat: OPENAI, Bedrock: AWS | {"AWS_BEARER_TOKEN_BEDROCK": KEY}}.get(handler, ANTHROPIC)
    _agent, _server, failure = await talk(handler, variables, fault)
    assert isinstance(failure, Unavailable) == pauses and words in explain(failure.reason)


@pytest.mark.parametrize(
    "fault",
    [
        Reply(status=429, error="See /settings/billing", error_code="rate_limit_exceeded"),
        Reply([bash("half")], fault="truncated"),
        Reply([bash("half")], fault="overloaded"),
        Reply([bash("half")], stop_reason="length"),
        reply(bash("whole"), bash("half") | {"raw": '{"command": "ha'}),
    ],
    ids=["rate", "truncated", "error in stream", "length", "bad arguments"],
)
async def test_a_faulty_chat_answer_runs_nothing_and_is_asked_again(talk, fault):
    agent, _server, failure = await talk(Chat, OPENAI, fault, replace(reply(bash("again")), stop_reason="stop"), DONE)
    assert failure is None and agent.ran == ["again"]


async def test_a_chat_is_priced_summarised_and_gets_its_reasoning_back(talk):
    long = Reply([bash("once")], thinking="Hmm.", prompt_tokens=200_000, cached_tokens=150_000)
    prices = '[prices."claude-haiku-5-5"]\ninput = 2\noutput = 0\ncache_read = 1'
    agent, server, _failure = await talk(Chat, OPENAI, long, reply(text("I ran once.")), DONE, settings=prices)

    assert next(event.usage.cost for event in agent.events if isinstance(event, Spent)) == 0.25
    summary = server.requests[1].body["sent"]
    assert summary["tool_choice"] == "none" and summary["messages"][2]["reasoning_content"] == "Hmm."
    assert "I ran once." in server.requests[2].opening


def test_images_reach_a_chat_from_the_first_message_and_from_a_tool():
    calls = [{"id": name} | call("Read", file_path=name) for name in "ab"]
    results = [{"type": "tool_result", "tool_use_id": "a", "content": [IMAGE]}]
    results += [{"type": "tool_result", "tool_use_id": "b", "content": "No such file.", "is_error": True}]
    turns = zip(("user", "assistant", "user"), ([text("Look."), IMAGE], calls, results), strict=True)

    request = {"model": "m", "messages": [{"role": role, "content": content} for role, content in turns]}
    first, _calls, a, b, shown = chat_request(request)["messages"]

    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    assert first["content"] == [text("Look."), image] and shown["role"] == "user" and shown["content"][-1] == image
    assert "next user message" in a["content"] and b["content"] == "Error: No such file."


def test_an_openai_endpoint_serves_every_role_and_its_key_reaches_no_command(stage, model, monkeypatch, root):
    def script(asked):
        if "# Routes" in asked.system:
            assert '"enum"' in asked.system
            return reply(text(json.dumps({"route": "internal-research", "reason": "Files.", "reformulated": "What?"})))
        if "verdict" in asked.tools:
            return reply(call("verdict", approved=True, comment="Good."))
        if asked.opening in ("What?", "Hi"):
            return reply(text("A shop."))
        return model(asked)

    stage.add("a")
    stage.settings(review=True)
    model.turns["a"] = [
        reply(call("Task", prompt="# Task: look")),
        reply(bash(f"echo key=$OPENAI_API_KEY.; echo {KEY[:9]}''{KEY[9:]}"), commit("a.txt", "a"), report()),
    ]
    model.turns["look"] = [reply(text("Nothing to see."))]
    with serving(Chat, script) as server:
        grant = f'[repositories."{root}"]\nvariables = ["OPENAI_API_KEY"]'
        stage.configure(f'provider = "openai"\nbase_url = "{server.url}/v1"\n{grant}')
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        stage.pupitre("doctor")
        assert f"every role uses the key in OPENAI_API_KEY, at {server.url}/v1" in " ".join(
            stage.pupitre("plan", "todo").stdout.split()
        )
        stage.pupitre("launch", "--yes", "--wait")
        answer = json.loads(stage.pupitre("ask", "what is it", "--json").stdout)

    assert stage.titles_in("done") == ["a"] and answer["answer"] == "A shop." and stage.server.requests == []
    shown = output_of(stage, "a")
    assert all(words in shown for words in ("Nothing to see.", "Good.", "key=.", "[API key]")) and KEY not in shown


@pytest.mark.parametrize("runtime", ["builtin", "claude-code"])
def test_agents_of_one_specialist_send_the_same_cached_prefix(stage, model, monkeypatch, runtime):
    monkeypatch.setenv("PUPITRE_RUNTIME", runtime)
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
    stage.add("a", "b")
    stage.run("--offline", "--agents", "2")

    first, second = (model.asked[task][0].body for task in "ab")
    assert stage.task("a").agent != stage.task("b").agent
    assert all(json.dumps(first[part]) == json.dumps(second[part]) for part in ("tools", "system"))


def test_a_declined_message_leaves_the_orchestrators_conversation(stage, model):
    stage.add("a")
    stage.plan()
    model.on_news = lambda asked: Reply(stop_reason="refusal") if "risky" in str(asked.body["messages"]) else None

    assert "declined" in stage.pupitre("chat", "--message", "Do something risky.", status=1).stderr
    stage.pupitre("chat", "--message", "Never mind.")
    assert "Never mind." in model.orchestrator_asked[-1].opening


async def test_a_provider_with_no_web_search_says_so_and_is_not_offered_it(tmp_path):
    with serving(Chat, lambda _asked: DONE) as server:
        agent = Agent(Builtin(Config(KEY, f"{server.url}/v1", provider="openai")), None)
        search = {"type": "web_search_20260318", "name": "web_search"}
        await agent.runtime.run(Assignment("Look.", "Who?", "m", "low", [search], ".", str(tmp_path / "t"), 0), agent)
    assert "no web search" in str(agent.events) and "tools" not in server.requests[0].body["sent"]


def test_an_emoji_that_a_chat_server_cuts_in_two_is_joined_again():
    from openai.types.chat import ChatCompletionChunk

    from orchestrator.runtimes.builtin.chat_api import _Answer

    shown = []
    answer = _Answer(shown.append)
    for words, arguments, finish in (("\ud83d", '{"summary": "\ud83d', None), ("\ude00", '\ude00"}', "tool_calls")):
        piece = {"index": 0, "id": "1", "function": {"name": "report", "arguments": arguments}}
        choice = {"delta": {"content": words, "tool_calls": [piece]}, "finish_reason": finish}
        answer.take(ChatCompletionChunk.construct(choices=[choice]))
    said, called = answer.whole().blocks
    assert (said["text"], called["input"]) == ("😀", {"summary": "😀"}) and [each.text for each in shown] == ["�", "�"]
