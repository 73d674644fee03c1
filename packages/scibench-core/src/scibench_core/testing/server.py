"""A scripted server of chat completions on the loopback interface, for tests through a real SDK."""

import json
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self


@dataclass(frozen=True)
class HttpResponse:
    """An exact answer, for errors and odd replies. A body that is not text is sent as JSON."""

    status: int
    body: object = None
    headers: Mapping[str, str] = field(default_factory=dict)


Answer = str | HttpResponse


class ChatServer:
    """Takes its steps in order and repeats the last: a reply's text, or a function of the request's JSON.

    Use it in a `with` block, and give `environment` to whatever should call it.
    """

    def __init__(self, *steps: Answer | Callable[[dict[str, Any]], Answer]) -> None:
        self._steps = steps
        self._lock = threading.Lock()
        self.requests: list[dict[str, Any]] = []
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.answer = self._answer
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"
        self.environment = {"OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": "sk-loopback-only"}

    def __enter__(self) -> Self:
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._http.shutdown()
        self._http.server_close()

    def _answer(self, request: dict[str, Any]) -> HttpResponse:
        with self._lock:
            planned = self._steps[min(len(self.requests), len(self._steps) - 1)]
            self.requests.append(request)
        step = planned(request) if callable(planned) else planned
        if isinstance(step, HttpResponse):
            return step
        choice = {"index": 0, "message": {"role": "assistant", "content": step}, "finish_reason": "stop"}
        usage = {"prompt_tokens": len(json.dumps(request)) // 4, "completion_tokens": len(step) // 4}
        return HttpResponse(200, {"object": "chat.completion", "choices": [choice], "usage": usage})


class _Server(ThreadingHTTPServer):
    request_queue_size = 256
    answer: Callable[[dict[str, Any]], HttpResponse]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def handle(self) -> None:
        with suppress(ConnectionError):  # tests kill their clients
            super().handle()

    def do_POST(self) -> None:
        response = self.server.answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        body = (response.body if isinstance(response.body, str) else json.dumps(response.body)).encode()
        self.send_response(response.status)
        for name, value in {"Content-Type": "application/json", **response.headers}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:  # noqa: A002 - the base class's name
        pass
