"""A real model behind llama.cpp. Nothing here is collected unless PUPITRE_TEST_GGUF names a model file."""

import os
import socket
import subprocess
from http.client import HTTPConnection
from pathlib import Path

import pytest

from tests.orchestrator.stage import wait_for

MODEL = os.environ.get("PUPITRE_TEST_GGUF")
collect_ignore_glob = [] if MODEL else ["test_*.py"]


def healthy(port):
    connection = HTTPConnection("127.0.0.1", port, timeout=10)
    try:
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()


@pytest.fixture
def llama(tmp_path, home):
    """The address of a server with one thread."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    log = tmp_path / "llama.log"
    command = ["llama-server", "--model", Path(MODEL).resolve(), "--host", "127.0.0.1", "--port", str(port), "--jinja"]
    command += ["--threads", "1", "--parallel", "1", "--ctx-size", "8192", "--seed", "1"]
    with log.open("wb") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            wait_for(lambda: server.poll() is not None or healthy(port))
            assert server.poll() is None, log.read_text()
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()
