"""The addresses that a webhook made through the API may reach."""

import socket
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

from tocsin.errors import InputError

Address = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network

_NAT64 = IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = IPv6Network("2000::/3")
# Some releases of Python call these global. The last is Azure's channel from a machine to its host.
_SPECIAL: tuple[Network, ...] = (
    IPv6Network("2002::/16"),
    IPv6Network("3fff::/20"),
    *map(IPv4Network, ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32")),
)


def permits(address: Address, allowed: Iterable[Network] = ()) -> bool:
    if isinstance(address, IPv6Address):
        address = IPv4Address(address.packed[-4:]) if address in _NAT64 else address.ipv4_mapped or address
    if any(address in network for network in allowed):
        return True
    unicast = address in _GLOBAL_UNICAST if address.version == 6 else not address.is_multicast
    return unicast and address.is_global and not any(address in network for network in _SPECIAL)


def checked_addresses(host: str, allowed: Iterable[Network]) -> list[str]:
    """Connect to these and never to the name, which may resolve elsewhere the next time. Raises `socket.gaierror`."""
    found = dict.fromkeys(str(info[4][0]) for info in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM))
    if not all(permits(ip_address(address), allowed) for address in found):
        raise InputError(
            "The webhook's address is not public, and it was made through the API. "
            "The operator can allow its network in TOCSIN_API_ALLOW_NETWORKS."
        )
    return list(found)
