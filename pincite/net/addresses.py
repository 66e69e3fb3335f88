"""Where a URL leads, and how it may be shown."""

import re
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import NamedTuple

from urllib3.util import parse_url

_PORTS = {"http": 80, "https": 443}
_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")
_PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")  # which some versions of Python count as global
_SECRET = re.compile(r"(?:.*[_-])?(?:api_?key|key|token|secret|password|auth|sig|signature|credential)=", re.I)


class Origin(NamedTuple):
    scheme: str
    host: str
    port: int


def origin(url: str) -> Origin | None:
    """None unless it is an http(s) URL. The parser is the one that makes the request: others disagree on odd URLs."""
    try:
        parts = parse_url(url)
    except ValueError:
        return None
    if parts.scheme not in _PORTS or not parts.host:
        return None
    return Origin(parts.scheme, parts.host.strip("[]"), _PORTS[parts.scheme] if parts.port is None else parts.port)


def same_origin(one: str, other: str) -> bool:
    return origin(one) is not None and origin(one) == origin(other)


def is_public(address: str) -> bool:
    """Whether an IP address is on the open internet. One that wraps an IPv4 address is judged by that."""
    parsed = ip_address(address)
    if isinstance(parsed, IPv6Address):
        wrapped = IPv4Address(parsed.packed[-4:]) if parsed in _NAT64 else parsed.ipv4_mapped or parsed.sixtofour
        if wrapped is None:
            return parsed in _GLOBAL_UNICAST and parsed.is_global and not parsed.teredo
        parsed = wrapped
    return parsed.is_global and not parsed.is_multicast and parsed not in _PROTOCOL_ASSIGNMENTS


def without_credentials(url: str) -> str:
    """Without a user and password, a fragment, or query parameters that are named like keys."""
    address, _, query = re.sub(r"^([^/]*//)[^/?#]*@", r"\1", url).partition("#")[0].partition("?")
    kept = "&".join(parameter for parameter in query.split("&") if not _SECRET.match(parameter))
    return f"{address}?{kept}" if kept else address
