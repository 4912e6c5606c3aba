"""Knowing which files in a results folder uqdbench wrote, so as to touch no others."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from uqdbench.core.errors import InputError
from uqdbench.core.files import replacing, write_text

TABLES = (
    *("suite.json", "runs.csv", "history.csv", "leaderboard.csv", "overall.csv"),
    *("recoveries.csv", "beside_published.csv"),
)

_LEDGER = "written.json"


class OwnFiles:
    """The files named in a folder's ledger, while their content is as it was written."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = FileLock(folder / ".written.lock")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Other processes that share the folder wait meanwhile."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with self._lock:
            yield

    def names(self) -> list[str]:
        ledger = self._ledger()
        return [name for name in ledger if _digest(self.folder / name) in ledger[name]]

    def require_free(self, names: Iterable[str]) -> None:
        """Raise if one of these names is taken by a file that is not ours."""
        if (self.folder / _LEDGER).exists():
            with self.locked():
                self._require_free(names)
        else:  # Perhaps a stranger's folder, in which not even a lock should be left.
            self._require_free(names)

    def _require_free(self, names: Iterable[str]) -> None:
        taken = {
            name: _digest(self.folder / name) for name in names if (self.folder / name).exists()
        }
        ledger = self._ledger()  # After the files, since a writer notes a file before it writes it.
        for name, found in taken.items():
            if found not in ledger.get(name, ()):
                cause = (
                    "has changed since uqdbench wrote it" if name in ledger else "is not uqdbench's"
                )
                raise InputError(
                    f"{self.folder / name} {cause}, and would be replaced. Move it away, or choose "
                    "another folder."
                )

    def write(self, contents: Mapping[str, bytes]) -> None:
        self.require_free(contents)
        with self.locked():
            ledger = self._ledger()
            new = {name: [_digest_of(content)] for name, content in contents.items()}
            # Until all are written both versions count as ours, in case of an interruption.
            self._note(ledger | {name: ledger.get(name, []) + new[name] for name in new})
            for name, content in contents.items():
                with replacing(self.folder / name) as file:
                    file.write(content)
            self._note(ledger | new)

    def remove(self, names: Iterable[str]) -> None:
        """Those of the names that are ours."""
        with self.locked():
            gone = set(names).intersection(self.names())
            for name in gone:
                (self.folder / name).unlink()
            self._note({name: each for name, each in self._ledger().items() if name not in gone})

    def move(self, names: Iterable[str], to: OwnFiles) -> None:
        names = set(names).intersection(self.names())
        to.write({name: (self.folder / name).read_bytes() for name in names})
        self.remove(names)

    def _ledger(self) -> dict[str, list[str]]:
        path = self.folder / _LEDGER
        if not path.exists():
            return self._of_a_folder_without_one()
        try:
            return dict(json.loads(path.read_bytes())["uqdbench"])
        except ValueError, KeyError, TypeError:
            raise InputError(f"{path} is not uqdbench's. Choose another folder.") from None

    def _of_a_folder_without_one(self) -> dict[str, list[str]]:
        """Format 1 kept no ledger, but wrote suite.json whenever it wrote the other names."""
        try:
            ours = {"format", "ranking"} <= json.loads(
                (self.folder / "suite.json").read_bytes()
            ).keys()
        except OSError, ValueError, AttributeError:
            return {}
        patterns = (
            *TABLES,
            "index.html",
            "figures/curves.png",
            "figures/archives-*.png",
            "figures/variance-*.png",
        )
        files = [file for each in patterns for file in self.folder.glob(each)] if ours else []
        return {file.relative_to(self.folder).as_posix(): [_digest(file)] for file in files}

    def _note(self, ledger: Mapping[str, list[str]]) -> None:
        text = json.dumps({"uqdbench": ledger}, indent=2, sort_keys=True)
        write_text(self.folder / _LEDGER, text + "\n")


def _digest(path: Path) -> str:
    return _digest_of(path.read_bytes()) if path.is_file() else ""


def _digest_of(content: bytes) -> str:
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]
