"""Downloads PE-Bench's data files (CC BY 4.0) at a fixed commit. None is kept unless all are as pinned."""

import hashlib
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from scibench_core import HarnessError, digest, download, write_file
from scibench_power.published.frozen import CHECKSUMS, FOLDER

SOURCE = "https://raw.githubusercontent.com/spongelovesorange/PE-Bench/b604f693f7b97dd2bfc4904e32e40e206c4186ab"

_RECORDS, _FROZEN = "artifacts/dataset/task_records.jsonl", f"{FOLDER}/{CHECKSUMS}"
# These two name the other files, so they are checked before any name in them is used.
_INDEXES = {
    _RECORDS: "9478bc1a0e11e9c661762653133057a5c7e55d192e882650ced7644dd82fd081",
    _FROZEN: "7e4db40a12d08af5b6a665cbf859545cbac055b6217327051885ecc6b463f7b3",
}
_OTHERS = (
    "assets/catalogs/components.yaml",
    "assets/catalogs/topology_components.yaml",
    "assets/catalogs/inverter_components.yaml",
    "artifacts/schema/candidate.schema.json",
    "artifacts/schema/result.schema.json",
)
_DIGEST_OF_ALL = "06fa66a3c74de28dd26fee9a6f478479b54dc53acd2bb94d9309d09b19104670"


def fetch(folder: Path, source: str) -> Path:
    with suppress(OSError, HarnessError):
        _verified(lambda name: (folder / name).read_bytes())
        return folder
    for name, content in _verified(lambda name: download(f"{source.rstrip('/')}/{name}", None)).items():
        write_file(folder / name, content)
    return folder


def _verified(read: Callable[[str], bytes]) -> Mapping[str, bytes]:
    files = {name: read(name) for name in _INDEXES}
    for name, expected in _INDEXES.items():
        if hashlib.sha256(files[name]).hexdigest() != expected:
            raise HarnessError(f"{name} does not match its pinned checksum. Nothing was saved.")
    cards = [json.loads(line)["task_path"] for line in files[_RECORDS].splitlines()]
    tables = [f"{FOLDER}/{name}" for name in files[_FROZEN].decode().split()[1::2]]
    files |= {name: read(name) for name in (*cards, *tables, *_OTHERS)}
    if digest(files) != _DIGEST_OF_ALL:
        raise HarnessError("The files do not match their pinned checksum. Nothing was saved.")
    return files
