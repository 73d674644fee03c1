"""The real huggingface_hub against a stand-in for the hub on the loopback interface."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

COMMIT = "a" * 40
FILES = {"physcibench.json": b'[{"id": "x", "question": "Q?", "answer": "3"}]', "files/figure.png": b"picture"}


class Hub(BaseHTTPRequestHandler):
    is_gated = False

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def do_HEAD(self):
        body = b"{}" if self.is_gated else self.content(unquote(urlsplit(self.path).path))
        self.send_response(403 if self.is_gated else 200)
        headers = {"Content-Length": len(body), "ETag": f'"{hashlib.sha1(body).hexdigest()}"', "X-Repo-Commit": COMMIT}
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        return body

    def content(self, path):
        if "/resolve/" in path:
            return FILES[path.removeprefix(f"/datasets/littletreee/PhySciBench/resolve/{COMMIT}/")]
        if "/tree/" in path:
            tree = [
                {"type": "file", "path": name, "size": len(data), "oid": hashlib.sha1(data).hexdigest()}
                for name, data in FILES.items()
            ]
            return json.dumps(tree).encode()
        return json.dumps(
            {"id": "littletreee/PhySciBench", "sha": COMMIT, "siblings": [{"rfilename": name} for name in FILES]}
        ).encode()

    def log_message(self, *_):
        pass


@pytest.fixture
def fetch(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        environment |= {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(tmp_path / "hf")}
        environment |= {"HF_HUB_DISABLE_TELEMETRY": "1", "NO_PROXY": "127.0.0.1"}
        command = [sys.executable, "-m", "scibench_core", "fetch", "physci"]
        yield lambda *flags: subprocess.run(
            [*command, *flags], env=environment, capture_output=True, text=True, check=False
        )
        server.shutdown()


def test_the_questions_come_with_their_licence_commit_and_checksum(fetch):
    done = fetch()
    assert (done.returncode, done.stdout) == (0, "PhySciBench\n"), done.stderr
    assert Path("PhySciBench/physcibench.json").read_bytes() == FILES["physcibench.json"]
    assert not Path("PhySciBench/files").exists()
    for fact in ("academic research only", COMMIT, hashlib.sha256(FILES["physcibench.json"]).hexdigest()):
        assert fact in done.stderr


def test_with_files_brings_the_attachments(fetch):
    done = fetch("--with-files", "--local-dir", "data")
    assert done.returncode == 0, done.stderr
    assert Path("data/files/figure.png").read_bytes() == b"picture"


def test_a_refusal_is_explained_even_when_an_old_copy_is_there(fetch, monkeypatch):
    monkeypatch.setattr(Hub, "is_gated", True)
    Path("PhySciBench").mkdir()
    Path("PhySciBench/physcibench.json").write_bytes(FILES["physcibench.json"])
    done = fetch()
    assert (done.returncode, done.stdout) == (1, "")
    assert "HF_TOKEN" in done.stderr
    assert "Traceback" not in done.stderr
