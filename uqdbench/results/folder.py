"""A user's results folder, whose tables lose no row and keep no stale one."""

import itertools
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from uqdbench.core.errors import InputError
from uqdbench.core.files import unique_stem
from uqdbench.results.board import Board, Rules, checked_records
from uqdbench.results.migration import migrated
from uqdbench.results.own_files import TABLES, OwnFiles
from uqdbench.results.records import Record, RunKey
from uqdbench.results.store import Store


class Folder:
    """A run is there while its own file or its row in the tables is. Processes may share one.

    The tables are of one suite. Those of any other wait in earlier/ until it is run again.
    """

    def __init__(self, path: Path, rules: Rules) -> None:
        self.path, self.rules = path, rules
        self.files, self.store = OwnFiles(path), Store(path / "runs")
        for each in (path, self.store.folder, path / "earlier", path / "figures"):
            if each.exists() and not each.is_dir():
                raise InputError(f"{each} is a file, where uqdbench needs a folder.")
        self.files.require_free(TABLES)
        with self.files.locked():
            self._make_room()

    def records(self) -> list[Record]:
        """The runs of every suite."""
        with self.files.locked():
            found = [record for each in self._tables() for record in checked_records(each.folder)]
            by_key = {(each.row["suite"], each.key): each for each in found}
            labels = {(each.row["suite"], each.key.algorithm) for each in found}
            fingerprints = {each.key.fingerprint for each in found}
            for saved in self.store.records():
                suite, key = saved.row["suite"], saved.key
                if "library" in saved.row:
                    by_key[suite, key] = migrated(saved, self.store)
                # Format 1 left the files of an entry's older versions among the others.
                elif key.fingerprint in fingerprints or (suite, key.algorithm) not in labels:
                    by_key[suite, key] = by_key.get((suite, key)) or migrated(saved, self.store)
        return list(by_key.values())

    def is_damaged(self, key: RunKey) -> bool:
        return self.store.path(key).exists() and self.store.get(key, arrays=True) is None

    def put(self, record: Record, like: RunKey | None = None) -> None:
        """Save a run. It takes its elites from the run `like`, if that has any."""
        twins = (self.store.get(key, arrays=True) for key in (like, record.key) if like and key)
        arrays = next((each.arrays for each in twins if each and each.arrays), record.arrays)
        self.store.put(replace(record, arrays=arrays))

    def renew(self, runs: Mapping[RunKey, Record]) -> None:
        """Let each record take the place, and the elites, of the run with its old key."""
        with self.files.locked():
            for key, record in runs.items():
                self.put(record, like=key)
            if gone := {key for key, record in runs.items() if key != record.key}:
                self._forget(lambda each: each.key in gone)
            for key in gone:
                self.store.path(key).unlink(missing_ok=True)

    def write_tables(self) -> Board:
        with self.files.locked():
            self._make_room()
            # Processes that share the folder may have started on different versions of the code.
            saved = self._ours(self.store.records())
            latest = {each.key[:2]: each.key for each in saved if "library" in each.row}
            ours = self._ours(self.records())
            stale = [
                r for r in ours if r.key.fingerprint != latest.get(r.key[:2], r.key).fingerprint
            ]
            if stale:
                self.set_aside(stale, "a later run had other code or settings.")
            board = Board.of(self.rules, self._ours(self.records()) if stale else ours)
            _write(board, self.files)
            if (waiting := self._earlier(self.rules.name)).folder.exists():
                waiting.remove(TABLES)
        return board

    def set_aside(self, stale: Iterable[Record], reason: str) -> None:
        """Move these runs into a results folder of their own, unless they have been made anew."""
        checksums = {each.row["checksum"] for each in stale}
        with self.files.locked():
            leaving = [each for each in self.records() if each.row["checksum"] in checksums]
            if not leaving:
                return
            places = (self._earlier(f"outdated-{n}") for n in itertools.count(1))
            # A table holds one version of an entry, and each of its runs once.
            versions = [
                [*same] for _, same in itertools.groupby(sorted(leaving, key=_version), _version)
            ]
            while versions:
                together = {same[0].key[:2]: same for same in versions}
                versions = [same for same in versions if same is not together[same[0].key[:2]]]
                aside = next(each for each in places if not each.folder.exists())
                self._move([r for same in together.values() for r in same], aside)
                names = ", ".join(sorted({label for _, label in together}))
                count = sum(map(len, together.values()))
                runs = f"{count} runs of {names} have" if count > 1 else f"A run of {names} has"
                tqdm.write(f"{runs} moved to {aside.folder}: {reason}", file=sys.stderr)
            gone = {(each.row["suite"], each.key) for each in leaving}
            self._forget(lambda each: (each.row["suite"], each.key) in gone)

    def _forget(self, leaves: Callable[[Record], bool]) -> None:
        """Take rows out of all tables, once they are kept elsewhere."""
        with self.files.locked():
            for files in self._tables():
                board = Board.read(files.folder)
                staying = [each for each in board.records() if not leaves(each)]
                if len(staying) < len(board.runs):
                    _write(Board.of(board.rules, staying), files)

    def _ours(self, records: list[Record]) -> list[Record]:
        return [each for each in records if each.row["suite"] == self.rules.name]

    def _move(self, records: list[Record], aside: OwnFiles) -> None:
        _write(Board.of(replace(self.rules, beside_published=False), records), aside)
        self.files.move(set(self.files.names()).difference(TABLES), aside)  # They picture these.
        store = Store(aside.folder / "runs")
        store.folder.mkdir()
        for each in records:
            if self.store.path(each.key).exists():
                self.store.path(each.key).replace(store.path(each.key))

    def _make_room(self) -> None:
        earlier = Rules.read(self.path).name if "suite.json" in self.files.names() else None
        if earlier not in (None, self.rules.name):
            aside = self._earlier(str(earlier))
            self.files.move(self.files.names(), aside)
            print(f"The tables of {earlier} have moved to {aside.folder}.", file=sys.stderr)

    def _earlier(self, name: str) -> OwnFiles:
        return OwnFiles(self.path / "earlier" / unique_stem(name))

    def _tables(self) -> list[OwnFiles]:
        """Where tables stand whose rows still count. This folder's own come last."""
        waiting = [
            each for each in sorted(self.path.glob("earlier/*/")) if not each.match("outdated-*")
        ]
        everywhere = [*map(OwnFiles, waiting), self.files]
        return [each for each in everywhere if "runs.csv" in each.names()]


def _version(record: Record) -> tuple[str, ...]:
    return record.key.task, record.key.algorithm, record.key.fingerprint, record.row["suite"]


def _write(board: Board, files: OwnFiles) -> None:
    texts = board.texts()
    files.write({name: text.encode() for name, text in texts.items()})
    files.remove(set(TABLES).difference(texts))
