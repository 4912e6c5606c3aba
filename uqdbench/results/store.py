"""A folder of finished runs, one file each, that several processes may fill at once."""

import hashlib
import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from uqdbench.core.files import file_stem, replacing
from uqdbench.results.records import Record, RunKey, require_known_format


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, key: RunKey) -> Path:
        unique = hashlib.sha256(repr(tuple(key)).encode()).hexdigest()[:12]
        stems = file_stem(key.task), file_stem(key.algorithm)
        return self.folder / f"{stems[0]}--{stems[1]}--{key.seed}--{unique}.npz"

    def records(self) -> list[Record]:
        """Of every file that holds a run, without the elites. The oldest come first."""
        found = {file: _load(file, arrays=False) for file in self.folder.glob("*--*.npz")}
        own = {f: each for f, each in found.items() if each and f == self.path(each.key)}
        return [own[file] for file in sorted(own, key=lambda f: (f.stat().st_mtime_ns, f.name))]

    def get(self, key: RunKey, *, arrays: bool = False) -> Record | None:
        """None if its file is missing or damaged."""
        return _load(self.path(key), arrays)

    def put(self, record: Record) -> None:
        text = json.dumps({"row": record.row, "history": record.history})
        contents: dict[str, Any] = {"run": np.bytes_(text), **record.arrays}
        with replacing(self.path(record.key)) as file:
            np.savez(file, **contents)


def _load(path: Path, arrays: bool) -> Record | None:
    damage = (ValueError, KeyError, EOFError, NotImplementedError, zipfile.BadZipFile, zlib.error)
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as saved:
            content = json.loads(saved["run"].item())
            loaded = {name: saved[name] for name in saved.files if arrays and name != "run"}
            record = Record(content["row"], content["history"], loaded)
    except (FileNotFoundError, *damage):
        return None
    require_known_format(record.row.get("format"), path)
    return record if record.intact else None
