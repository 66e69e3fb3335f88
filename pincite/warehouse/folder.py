"""A corpus folder: where things are in it, and its settings file."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import tomlkit
from filelock import FileLock
from pydantic import ValidationError
from pydantic_settings import SettingsError
from tomlkit.exceptions import TOMLKitError

from pincite.errors import PinciteError
from pincite.files import committing, read_text, write_text
from pincite.schemas.bundle import BUNDLE_FILE
from pincite.schemas.settings import FORMAT, Settings, describe

SETTINGS_FILE = "pincite.toml"
LOCK_FILE = "pincite.lock"


@dataclass(frozen=True)
class CorpusFolder:
    root: Path

    @classmethod
    def locate(cls, path: str | os.PathLike[str] | None = None) -> Self:
        return cls(Path(path or os.environ.get("PINCITE_CORPUS") or "corpus").expanduser().resolve())

    @property
    def is_bundle(self) -> bool:
        """Packed or unpacked."""
        return self.root.is_file() or (self.root / BUNDLE_FILE).is_file()

    @property
    def settings_file(self) -> Path:
        return self.root / SETTINGS_FILE

    @property
    def lock_file(self) -> Path:
        return self.root / LOCK_FILE

    @property
    def misses_file(self) -> Path:
        return self.state / "misses.json"

    @property
    def lookups_file(self) -> Path:
        return self.state / "lookups.json"

    @property
    def hosts(self) -> Path:
        """When each host may next be asked."""
        return self.state / "hosts"

    @property
    def changes_file(self) -> Path:
        return self.state / "changes.json"

    @property
    def blobs(self) -> Path:
        return self.root / "blobs"

    @property
    def cache(self) -> Path:
        return self.root / "cache"

    @property
    def snapshots(self) -> Path:
        return self.root / "snapshots"

    @property
    def state(self) -> Path:
        return self.root / "state"

    @property
    def evaluations(self) -> Path:
        return self.root / "evaluations"

    @property
    def traces(self) -> Path:
        return self.root / "traces"

    @property
    def dagster_home(self) -> Path:
        return self.root / "dagster"

    @property
    def built(self) -> list[Path]:
        """The folders that pincite owns and cleans up."""
        return [self.blobs, self.cache, self.snapshots, self.state, self.evaluations, self.traces, self.dagster_home]

    def blob(self, document_id: str) -> Path:
        if not document_id.isalnum():  # it may come from a stranger's bundle
            raise PinciteError(f"{document_id!r} is not a document's id, so the corpus is damaged.")
        return self.blobs / document_id[:2] / document_id

    def resolve(self, path: str) -> Path:
        """A path from the settings, made absolute."""
        return (self.root / Path(path).expanduser()).resolve()

    def create(self) -> None:
        self._refuse_bundle()
        if self.settings_file.exists():
            return
        if taken := next((folder for folder in self.built if folder.exists()), None):
            raise PinciteError(
                f"{self.root} has a folder named {taken.name} but no {SETTINGS_FILE}, so it may hold your own "
                f"files. Choose another folder with --corpus, or restore its {SETTINGS_FILE}."
            )
        write_text(self.settings_file, f"format = {FORMAT}\nsources = []\nexclude = []\n")

    def _refuse_bundle(self) -> None:
        if self.is_bundle:
            raise PinciteError(f"{self.root} is a bundle or other file, which can only be read. Name a corpus folder.")

    def require(self) -> None:
        self._refuse_bundle()
        if not self.settings_file.is_file():
            raise PinciteError(
                f"There is no corpus at {self.root}. Make one with `pincite build FOLDER`, or pass --corpus."
            )

    def settings(self) -> Settings:
        self.require()
        values = read_toml(self.settings_file).unwrap()
        if str(values.get("format", FORMAT)) != str(FORMAT):
            raise PinciteError(
                f"{self.settings_file} has format {values['format']}, and this pincite reads format {FORMAT}. "
                "Upgrade pincite."
            )
        try:
            return Settings(**values)
        except ValidationError as error:
            raise PinciteError(f"Fix {self.settings_file} or the PINCITE_ variables: {describe(error)}") from None
        except SettingsError as error:
            raise PinciteError(f"Fix the PINCITE_ variables: {error}") from None

    def passwords(self) -> tuple[str, ...]:
        """To try on encrypted files. They are kept apart from the settings, which people share."""
        path = self.root / "passwords.txt"
        return tuple(read_text(path).splitlines()) if path.exists() else ()

    def add_password(self, password: str) -> None:
        if password not in self.passwords():
            with committing(self.root / "passwords.txt") as scratch:
                scratch.touch(0o600)
                scratch.write_text("".join(f"{line}\n" for line in (*self.passwords(), password)), encoding="utf-8")

    def prepare_dagster_home(self) -> Path:
        """Dagster reports usage, and asks for an email address, unless the dagster.yaml in its home says not to."""
        config = self.dagster_home / "dagster.yaml"
        if not config.exists():
            write_text(config, "telemetry:\n  enabled: false\nnux:\n  enabled: false\n")
        return self.dagster_home

    def locked(self, purpose: str) -> FileLock:
        return FileLock(self.state / f"{purpose}.lock")

    @contextmanager
    def editing(self, path: Path) -> Iterator[tomlkit.TOMLDocument]:
        """Change one of the user's TOML files, keeping their comments and layout."""
        with self.locked("edit"):
            document = read_toml(path) if path.exists() else tomlkit.document()
            yield document
            write_text(path, document.as_string())


def read_toml(path: Path) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(read_text(path))
    except TOMLKitError as error:
        raise PinciteError(f"Fix {path}, which is not valid TOML: {error}") from None
