"""The parts of E2B's API and of its in-machine daemon that the SDK calls, written from the SDK's source.

A machine is a folder, and its commands run in bubblewrap with that folder as their root.
"""

import base64
import email
import json
import os
import re
import shutil
import struct
import subprocess
import sys
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

KEY = "e2b_" + "5a" * 20


class Machine:
    def __init__(self, folder, asked):
        self.folder, self.token, self.processes = folder, uuid.uuid4().hex, []
        self.ends = time.monotonic() + asked["timeout"]
        for name in ("root", "tmp", "dev/shm", "opt/bin"):
            (folder / name).mkdir(parents=True)
            (folder / name).chmod(0o1777)
        for name in ("python", "python3") if asked["templateID"] != "bare" else ():
            (folder / "opt/bin" / name).symlink_to(f"/opt/python/bin/python3.{sys.version_info.minor}")

    def start(self, process):
        view = [
            "--bind",
            self.folder,
            "/",
            "--proc",
            "/proc",
            "--dev",
            "/dev",
            "--bind",
            self.folder / "dev/shm",
            "/dev/shm",
        ]
        view += ["--ro-bind", sys.base_prefix, "/opt/python"]
        for name in ("/usr", "/bin", "/lib", "/lib64"):
            view += ["--ro-bind-try", name, name]
        # A user who is not root cannot stand in for two users, so there the first process is what cannot be signalled.
        rights = ["--as-pid-1"] if os.getuid() else []
        tools = self.folder / "opt/bin/chmod"
        tools.is_symlink() or tools.symlink_to(shutil.which("chmod"))
        command = ["bwrap", "--unshare-pid", "--unshare-net", "--die-with-parent", *rights, *view]
        environment = {"PATH": "/opt/bin", "LD_LIBRARY_PATH": "/opt/python/lib"}
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        program = [*command, process["cmd"], *process["args"]]
        self.processes.append(subprocess.Popen(program, executable=shutil.which("bwrap"), env=environment, **pipes))
        return self.processes[-1]


class StandIn(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        url = f"http://127.0.0.1:{self.server_port}"
        self.environment = {"E2B_API_KEY": KEY, "E2B_API_URL": url, "E2B_SANDBOX_URL": url}
        self.folder, self.machines, self.templates = folder, {}, {"mine", "bare"}
        self.creations, self.builds, self.heard_inside = [], [], bytearray()
        self.is_down, self.delay_s = False, 0
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def service_actions(self):
        for name, machine in list(self.machines.items()):
            if machine.ends < time.monotonic():
                self.kill(name)

    def kill(self, name):
        for process in self.machines.pop(name).processes if name in self.machines else ():
            process.kill()

    def handle_error(self, *_):
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(*_)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _route(self):
        url, self.body = urlsplit(self.path), self._read_body()
        self.query = {name: values[0] for name, values in parse_qs(url.query).items()}
        time.sleep(self.server.delay_s)
        if self.server.is_down:
            return self._fail(500, "Something went wrong")
        if name := self.headers["E2b-Sandbox-Id"]:
            self.server.heard_inside += self.body
            if not (machine := self.server.machines.get(name)):
                return self._fail(502, "The sandbox was not found")
            assert self.headers["X-Access-Token"] == machine.token
            return {"/files": self._files, "/process.Process/Start": self._start}[url.path](machine)
        if self.headers["X-API-KEY"] != KEY:
            return self._fail(401, "Invalid API key")
        for pattern, answer in {
            "POST /v2/sandboxes": self._create,
            "POST /sandboxes/(.+)/timeout": self._extend,
            "DELETE /sandboxes/(.+)": lambda name: self.server.kill(name) or self._send(204),
            "POST /v3/templates": self._name_template,
            "POST /v2/templates/(.+)/builds/.+": self._build,
            "GET /templates/(.+)/builds/.+/status": self._build_status,
        }.items():
            if found := re.fullmatch(pattern, f"{self.command} {url.path}"):
                return answer(*found.groups())
        return self._fail(501, self.path)

    do_GET = do_POST = do_DELETE = _route  # noqa: N815

    def _create(self):
        asked, name = json.loads(self.body), uuid.uuid4().hex
        if asked["templateID"] not in self.server.templates:
            return self._fail(404, f"template '{asked['templateID']}' not found")
        self.server.creations.append(asked)
        machine = self.server.machines[name] = Machine(self.server.folder / name, asked)
        made = {"sandboxID": name, "clientID": "", "envdVersion": "0.6.2", "envdAccessToken": machine.token}
        return self._send(201, made | {"templateID": asked["templateID"]})

    def _extend(self, name):
        if name not in self.server.machines:
            return self._fail(404, "not found")
        self.server.machines[name].ends = time.monotonic() + json.loads(self.body)["timeout"]
        return self._send(204)

    def _name_template(self):
        name = json.loads(self.body)["name"]
        self._send(202, {"templateID": name, "buildID": "b", "public": False, "names": [], "tags": [], "aliases": []})

    def _build(self, name):
        self.server.builds.append(json.loads(self.body))
        if b"exit 1" not in self.body:
            self.server.templates.add(name)
        self._send(202)

    def _build_status(self, name):
        failure = {"status": "error", "reason": {"message": "exit status 1"}}
        status = {"status": "ready"} if name in self.server.templates else failure
        self._send(200, {"templateID": name, "buildID": "b", "logs": [], "logEntries": [], **status})

    def _files(self, machine):
        path = machine.folder / Path(self.query["path"]).relative_to("/")
        if self.command == "GET":
            return self._send(200, path.read_bytes(), "application/octet-stream")
        form = email.message_from_bytes(f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode())
        content = self.body.partition(b"\r\n\r\n")[2].rpartition(f"\r\n--{form.get_boundary()}".encode())[0]
        path.write_bytes(content)
        return self._send(200, [{"name": path.name, "path": self.query["path"], "type": "file"}])

    def _start(self, machine):
        """A stream of the Connect protocol: each message has a byte of flags and four of length before it."""
        assert base64.b64decode(self.headers["Authorization"].split()[1]) == b"root:"
        process = machine.start(json.loads(self.body[5:])["process"])
        outputs = dict(zip(("stdout", "stderr"), process.communicate(), strict=True))
        if machine not in self.server.machines.values():
            self.close_connection = True
            return
        events = [{"start": {"pid": 1}}]
        events += [{"data": {name: base64.b64encode(data).decode()}} for name, data in outputs.items() if data]
        events += [{"end": {"exitCode": process.returncode, "exited": True}}]
        frames = [(0, json.dumps({"event": event}).encode()) for event in events] + [(2, b"{}")]
        stream = b"".join(struct.pack(">BI", flags, len(data)) + data for flags, data in frames)
        self._send(200, stream, "application/connect+json")

    def _read_body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers["Content-Length"] or 0))
        chunks = [self.rfile.read(size + 2)[:-2] for size in iter(lambda: int(self.rfile.readline(), 16), 0)]
        self.rfile.readline()
        return b"".join(chunks)

    def _fail(self, status, message):
        self._send(status, {"code": status, "message": message})

    def _send(self, status, body=b"", kind="application/json"):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
