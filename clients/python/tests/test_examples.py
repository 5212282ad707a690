"""Runs each example twice, against the real server and a stand-in for a model."""

import json
import subprocess
import sys
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest

from recollect_client import Recollect

EXAMPLES = Path(__file__).parent.parent / "examples"


class Parrot(BaseHTTPRequestHandler):
    """Answers a question with its system prompt and, if it has a tool, with what the tool found."""

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        system, last = request["messages"][0]["content"], request["messages"][-1]
        message: dict[str, object] = {"role": "assistant", "content": "Noted."}
        if last["role"] == "tool":
            message["content"] = f"{system} TOOL {last['content']}"
        elif last["content"].endswith("?") and request.get("tools"):
            function = {"name": "recall", "arguments": json.dumps({"question": last["content"]})}
            message |= {"content": None, "tool_calls": [{"id": "1", "type": "function", "function": function}]}
        elif last["content"].endswith("?"):
            message["content"] = system
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        choice = {"index": 0, "finish_reason": "stop", "message": message}
        self.wfile.write(json.dumps({"id": "1", "created": 0, "model": "parrot", "choices": [choice]}).encode())


@pytest.fixture(scope="module")
def model_url() -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), Parrot) as server:
        Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


@pytest.mark.parametrize(("example", "mentions"), [("openai_agent.py", 1), ("agents_sdk.py", 2)])
def test_a_second_run_remembers_the_first(url: str, model_url: str, example: str, mentions: int) -> None:
    def chat(lines: str) -> str:
        env = {"RECOLLECT_URL": url, "OPENAI_BASE_URL": model_url, "OPENAI_API_KEY": "none"}
        return subprocess.check_output([sys.executable, EXAMPLES / example, "parrot"], input=lines, text=True, env=env)

    with Recollect(url) as client:
        client.space("default").forget_everything()
        assert chat("My cat is called Miso.\n\nIt rains today.\n") == "Noted.\nNoted.\n"
        assert [c["messages"] for c in client.space("default").conversations()] == [4]
    assert chat("What is my cat called?\n").count("My cat is called Miso.") == mentions
