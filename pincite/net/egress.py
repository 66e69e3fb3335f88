"""The one rule for what may leave this machine."""

from ipaddress import ip_address
from typing import Literal
from urllib.parse import urlsplit

from pincite.errors import TransientError
from pincite.schemas.settings import Egress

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
