"""Finding the base directory for linked files, which Zotero keeps in its profile and not in the data folder."""

import json
import re
from contextlib import suppress
from pathlib import Path

from pincite.errors import PinciteError
from pincite.files import read_text

_PROFILE_FOLDERS = (
    ".zotero/zotero",
    ".var/app/org.zotero.Zotero/.zotero/zotero",
    "snap/zotero-snap/common/.zotero/zotero",
    "Library/Application Support/Zotero/Profiles",
    "AppData/Roaming/Zotero/Zotero/Profiles",
)
_PREFERENCE = re.compile(r'^user_pref\("extensions\.zotero\.(dataDir|baseAttachmentPath)", (".*")\);', re.MULTILINE)


def base_directory(folder: Path) -> Path | None:
    """That of the profile which uses this data folder."""
    for profiles in (Path.home() / name for name in _PROFILE_FOLDERS):
        for path in sorted(profiles.glob("*/prefs.js")):
            with suppress(PinciteError, json.JSONDecodeError):
                preferences = {name: json.loads(value) for name, value in _PREFERENCE.findall(read_text(path))}
                data_folder = Path(preferences.get("dataDir") or Path.home() / "Zotero")
                if data_folder.resolve() == folder.resolve() and preferences.get("baseAttachmentPath"):
                    return Path(preferences["baseAttachmentPath"])
    return None
