"""A bundle is a snapshot with its query models, as one zip file. It is unpacked once, into the user's cache."""

import hashlib
import json
import os
import re
import shutil
import zipfile
import zlib
from datetime import UTC, datetime
from pathlib import Path

import platformdirs
from filelock import FileLock
from pydantic import ValidationError

from pincite.digest import digest, file_digest
from pincite.errors import PinciteError
from pincite.files import committing, files_in, write_text
from pincite.schemas.bundle import BUNDLE_FILE, BUNDLE_FORMAT, BundleManifest
from pincite.schemas.settings import SearchSettings, Settings, describe
from pincite.warehouse.snapshots import Snapshot, delete_unless_open

_PLAIN_NAME = re.compile(r"\w[\w.-]*(?:/\w[\w.-]*)*", re.ASCII)
_LARGEST_MANIFEST = 100e6
_BLOCK = 1 << 20


def pack(folder: Path, search: SearchSettings, target: Path) -> None:
    files = {path.relative_to(folder).as_posix(): path for path in files_in(folder)}
    manifest = BundleManifest(
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        search=search,
        checksums={name: file_digest(path) for name, path in files.items()},
    )
    with (
        committing(target) as scratch,
        zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive,
    ):
        archive.writestr(BUNDLE_FILE, manifest.model_dump_json(indent=1))
        for name, path in files.items():
            archive.write(path, name)


def is_bundle_file(path: Path) -> bool:
    return zipfile.is_zipfile(path) and zipfile.Path(path, BUNDLE_FILE).exists()


def unpacked(bundle: Path) -> Path:
    """The folder that holds the bundle's files. Each is checked as it is unpacked."""
    if bundle.is_dir():
        return bundle
    home = Path(os.environ.get("PINCITE_BUNDLE_CACHE") or platformdirs.user_cache_path("pincite") / "bundles")
    stat = bundle.stat()
    folder = home / digest(str(bundle))[:12] / digest(stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)[:12]
    if not folder.exists():
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(folder.parent / "unpack.lock"):
            if not folder.exists():
                for earlier in folder.parent.glob("*/"):
                    delete_unless_open(Snapshot(earlier))
                _unpack(bundle, folder)
    return folder


def bundle_settings(folder: Path) -> Settings:
    """No endpoint or other setting of its maker's comes with it."""
    manifest = _manifest(folder, (folder / BUNDLE_FILE).read_bytes())
    try:
        return Settings(search=manifest.search.model_dump())
    except ValidationError as error:
        raise PinciteError(f"Fix the PINCITE_ variables: {describe(error)}") from None


def _unpack(bundle: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(bundle) as archive, committing(folder) as scratch:
            members = {member.filename: member for member in archive.infolist() if not member.is_dir()}
            if BUNDLE_FILE not in members or members[BUNDLE_FILE].file_size > _LARGEST_MANIFEST:
                raise PinciteError(f"{bundle} is not a bundle: it has no {BUNDLE_FILE}. `pincite export` makes one.")
            manifest = _manifest(bundle, archive.read(members.pop(BUNDLE_FILE)))
            if odd := [name for name in members if not _PLAIN_NAME.fullmatch(name)]:
                raise _damaged(bundle, f"it holds a file with the unsafe name {odd[0]!r}")
            if differing := sorted(members.keys() ^ manifest.checksums.keys()):
                raise _damaged(
                    bundle, f"{differing[0]} is {'not in its manifest' if differing[0] in members else 'missing'}"
                )
            if (size := sum(member.file_size for member in members.values())) > shutil.disk_usage(folder.parent).free:
                raise PinciteError(f"{bundle} needs {size / 1e9:.1f} GB. Set PINCITE_BUNDLE_CACHE to a larger disk.")
            for name, member in members.items():
                if _extract(archive, member, scratch / name) != manifest.checksums[name]:
                    raise _damaged(bundle, f"{name} does not match its checksum")
            write_text(scratch / BUNDLE_FILE, manifest.model_dump_json(indent=1))
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, UnicodeError) as error:
        raise _damaged(bundle, f"it is damaged, truncated or no bundle at all ({error})") from None


def _extract(archive: zipfile.ZipFile, member: zipfile.ZipInfo, target: Path) -> str:
    target.parent.mkdir(parents=True, exist_ok=True)
    checksum = hashlib.sha256()
    with archive.open(member) as source, target.open("wb") as file:
        while block := source.read(_BLOCK):
            checksum.update(block)
            file.write(block)
    return checksum.hexdigest()


def _manifest(bundle: Path, content: bytes) -> BundleManifest:
    try:
        values = json.loads(content)
        if values["format"] > BUNDLE_FORMAT:
            raise PinciteError(f"{bundle} has format {values['format']}, from a newer pincite. Upgrade pincite.")
        return BundleManifest.model_validate(values)
    except (KeyError, TypeError, ValueError):
        raise _damaged(bundle, f"its {BUNDLE_FILE} is damaged") from None


def _damaged(bundle: Path, cause: str) -> PinciteError:
    return PinciteError(f"Cannot open {bundle}: {cause}. Get another copy of it.")
