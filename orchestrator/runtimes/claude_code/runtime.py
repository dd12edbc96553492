"""Start Claude Code for one assignment, and leave nothing of it running."""

import asyncio
import json
import os
import shlex
import shutil
from collections import deque
from contextlib import AsyncExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import NamedTemporaryFile

import claude_agent_sdk as sdk

from orchestrator.base.config import Config
from orchestrator.base.i18n import _
from orchestrator.journal.output import Output
from orchestrator.mission.brief import OWN_DEFAULT, Program
from orchestrator.mission.reasons import Code
from orchestrator.runtimes.child import create_missing
from orchestrator.runtimes.claude_code.dialogue import Dialogue, roll_call
from orchestrator.runtimes.claude_code.hooks import hooks
from orchestrator.runtimes.claude_code.role import Role
from orchestrator.runtimes.claude_code.session import Session, state_folder
from orchestrator.runtimes.handover import AFRESH
from orchestrator.runtimes.protocol import SERVER, Access, Assignment, Failed, OutsideLink, Ready

_BUNDLED = Path(sdk.__file__).with_name("_bundled") / "claude"
_IN_FOLDER = ("/bin/sh", "-c", 'cd "$0" && exec "$@"')
_SET_BY_SDK = ("CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SDK_", "CLAUDE_AGENT_SDK_")
_TOOL_MILLISECONDS = 24 * 3600 * 1000  # A merge waits for the board's check.
_ERROR_LINES = 5


class ClaudeCode:
    def __init__(self, program: Program, config: Config) -> None:
        self._program, self._config = program, config
        name, *self._arguments = program.command or [str(_BUNDLED) if _BUNDLED.exists() else "claude"]
        self._cli = shutil.which(str(Path(name).expanduser())) or name

    async def run(self, assignment: Assignment, link: OutsideLink) -> str:
        role = Role(assignment)
        session = Session.at(Path(assignment.conversation), role.folder)
        errors = deque[str](maxlen=_ERROR_LINES)
        try:
            async with AsyncExitStack() as stack:
                servers = await _serve(stack, link) if role.served else None
                command = [*_IN_FOLDER, str(role.folder), self._cli, *self._arguments]
                options = replace(
                    role.options(),
                    mcp_servers=servers or {},
                    hooks=hooks(role, link),
                    resume=session.id if session.resumed else None,
                    session_id=None if session.resumed else session.id,
                    stderr=errors.append,
                )
                # Last in, first out: the CLI is ended before the SDK would wait for it.
                client = sdk.ClaudeSDKClient(options)
                stack.push_async_callback(client.disconnect)
                access = self._access(role, session, servers, self._prelude(stack) if role.works else None)
                options.cli_path = stack.enter_context(link.program(command, access))
                return await self._converse(client, role, session, link)
        except sdk.ClaudeSDKError as error:
            raise Failed(Code.CLAUDE_CODE_FAILED, detail="\n".join(errors).strip() or str(error)) from None

    async def _converse(self, client: sdk.ClaudeSDKClient, role: Role, session: Session, link: OutsideLink) -> str:
        patience = self._config.ready_seconds
        try:
            async with asyncio.timeout(None if role.works else patience):  # The mission times its agents' start.
                await client.connect()
                model, transcriber = await roll_call(client, role)
        except TimeoutError:
            raise Failed(Code.CLAUDE_CODE_SILENT, detail=f"{patience:g}") from None
        link.emit(Ready())
        if role.assignment.model == OWN_DEFAULT and not session.resumed:
            link.emit(Output("note", _("Claude Code runs on its default model, {model}.").format(model=model)))
        opening = "" if session.resumed else role.assignment.instruction
        if session.after_refusal:
            opening += f"\n\n{AFRESH}"
        try:
            return await Dialogue(client, link, transcriber, model).hold(opening, lambda: session.save(self._cli))
        except Failed as failure:
            if failure.reason.code == Code.MODEL_REFUSED:
                session.drop()
            raise

    def _credential(self) -> dict[str, str]:
        """Pupitre's credential, if it is Anthropic's. The kind not in use is blanked, or the CLI might prefer it."""
        config, variables = self._config, {}
        if config.provider != "anthropic":
            return {}
        if config.key:
            variables = {"ANTHROPIC_API_KEY": config.api_key or "", "ANTHROPIC_AUTH_TOKEN": config.auth_token or ""}
        if config.base_url:
            variables["ANTHROPIC_BASE_URL"] = config.base_url
        if config.key and config.workspace_id:
            headers = os.environ.get("ANTHROPIC_CUSTOM_HEADERS"), f"anthropic-workspace-id: {config.workspace_id}"
            variables["ANTHROPIC_CUSTOM_HEADERS"] = "\n".join(filter(None, headers))
        return variables

    def _prelude(self, stack: AsyncExitStack) -> Path:
        """A script that the CLI runs before each command: the user's own, then one line that drops the secrets."""
        own = [f". {shlex.quote(path)}"] if (path := os.environ.get("CLAUDE_ENV_FILE")) else []
        return _private_file(stack, "\n".join([*own, shlex.join(["unset", *self._config.secret_variables]), ""]))

    def _access(self, role: Role, session: Session, servers: Path | None, prelude: Path | None) -> Access:
        variables = {
            "CLAUDE_CODE_MAX_RETRIES": str(role.assignment.retries),
            "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",  # They would end with the turn.
            "CLAUDE_CODE_DISABLE_AUTO_MEMORY": None if role.works else "1",
            "MCP_TOOL_TIMEOUT": str(_TOOL_MILLISECONDS),
            "CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT": "0",  # Or a call that is silent for five minutes would end.
            "CLAUDE_ENV_FILE": str(prelude) if prelude else None,
        }
        create_missing(self._program.writable)
        return Access(
            variables={name: value for name, value in variables.items() if value} | self._credential(),
            writable=(str(session.make_room()), *self._program.writable) if role.works else (),
            readable=tuple(str(path) for path in (self._cli, state_folder(), servers, prelude) if path),
            passed_on=_SET_BY_SDK,
        )


async def _serve(stack: AsyncExitStack, link: OutsideLink) -> Path:
    """Serve the link's tools, and write their address and token to a private file, to keep it off command lines."""
    url, token = await stack.enter_async_context(link.served())
    server = {"type": "http", "url": url, "headers": {"Authorization": f"Bearer {token}"}}
    return _private_file(stack, json.dumps({"mcpServers": {SERVER: server}}))


def _private_file(stack: AsyncExitStack, content: str) -> Path:
    file = stack.enter_context(NamedTemporaryFile("w", prefix="pupitre-", dir="/tmp"))  # noqa: SIM115
    file.write(content)
    file.flush()
    return Path(file.name).resolve()
