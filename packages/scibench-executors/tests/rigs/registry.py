"""An image registry on the loopback interface, which serves folders in the OCI layout."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Registry(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.layouts = {}
        threading.Thread(target=self.serve_forever, daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/v2/":
            return self._send(200, b"{}")
        _, _, name, kind, reference = self.path.split("/")
        if not (layout := self.server.layouts.get(name)):
            return self._send(404, b'{"errors": [{"code": "MANIFEST_UNKNOWN", "message": "manifest unknown"}]}')
        (manifest,) = json.loads((layout / "index.json").read_text())["manifests"]
        digest = manifest["digest"] if kind == "manifests" else reference
        return self._send(200, (layout / "blobs" / digest.replace(":", "/")).read_bytes(), manifest["mediaType"])

    def _send(self, status, body, kind="application/json"):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
