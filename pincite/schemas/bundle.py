"""What a bundle says about itself, in bundle.json."""

from pydantic import BaseModel

from pincite.schemas.settings import SearchSettings

BUNDLE_FORMAT = 1
BUNDLE_FILE = "bundle.json"


class BundleManifest(BaseModel, frozen=True):
    format: int = BUNDLE_FORMAT
    created: str
    search: SearchSettings  # so that it ranks as the corpus did
    checksums: dict[str, str]  # the SHA-256 of every other file
