"""A container's standard input and output, over the engine's connection."""

import io
import socket
import struct
from contextlib import suppress
from typing import IO, Any

import docker

_STDOUT = 1
_HEADER = struct.Struct(">BxxxL")
"""The engine sends both outputs as frames: which stream, and how many bytes."""


class Streams(io.RawIOBase):
    def __init__(self, engine: docker.APIClient, container: str) -> None:
        # Without detach keys, no pair of bytes in a file can end the connection.
        wanted = {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1, "detachKeys": ""}
        self._connection: Any = engine.attach_socket(container, wanted)
        self._socket = getattr(self._connection, "_sock", self._connection)
        self._left_in_frame = 0
        self._output = io.BufferedReader(self)
        self.stderr = b""

    def exchange(self, request: bytes, timeout_s: float) -> IO[bytes]:
        self._socket.settimeout(timeout_s)
        with suppress(BrokenPipeError, ConnectionResetError):  # its last words may say why
            self._socket.sendall(request)
        return self._output

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            while not self._left_in_frame:
                stream, size = _HEADER.unpack(self._receive(_HEADER.size))
                if stream == _STDOUT:
                    self._left_in_frame = size
                else:
                    self.stderr = (self.stderr + self._receive(size))[-1000:]
            content = self._receive(min(len(buffer), self._left_in_frame))
        except EOFError:
            return 0
        self._left_in_frame -= len(content)
        buffer[: len(content)] = content
        return len(content)

    def _receive(self, size: int) -> bytes:
        content = bytearray()
        while len(content) < size:
            if not (chunk := self._socket.recv(size - len(content))):
                raise EOFError
            content += chunk
        return bytes(content)

    def hang_up(self) -> None:
        with suppress(OSError, NotImplementedError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._connection.close()
        self._socket.close()
