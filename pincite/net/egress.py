"""The one rule for what may leave this machine."""

from collections.abc import Iterable
from ipaddress import ip_address
from typing import Literal
from urllib.parse import urlsplit

from pincite.errors import TransientError
from pincite.schemas.settings import Egress

PRIVATE_TAG = "private"

# `named`: something that the user listed, or a model. `scholarly`: something read from a local paper.
Purpose = Literal["named", "scholarly"]


def allows(egress: Egress, purpose: Purpose) -> bool:
    return egress in (purpose, "scholarly")


def require(egress: Egress, purpose: Purpose) -> None:
    if not allows(egress, purpose):
        raise TransientError(f'network.egress is "{egress}"; set it to "{purpose}" to allow this')


def is_this_machine(url: object) -> bool:
    host = urlsplit(str(url)).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_private(tags: Iterable[str]) -> bool:
    return PRIVATE_TAG in map(str.lower, tags)


def may_see(url: object, tags: Iterable[str]) -> bool:
    """Whether the model at `url` may be given a paper with these tags."""
    return is_this_machine(url) or not is_private(tags)


def hub_variables(egress: Egress) -> dict[str, str]:
    """Models are fetched by Hugging Face's own client, which obeys these if they are set before it loads."""
    return {} if allows(egress, "named") else {"HF_HUB_OFFLINE": "1"}
