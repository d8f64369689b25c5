"""Whether a run is alone in its ROS domain, which discovery can take seconds to show."""

from __future__ import annotations

import os

import psutil

_FIRST_PORT, _PORTS_PER_DOMAIN = 7400, 250  # as the DDS standard has them


def is_alone(domain: int, processes: int) -> bool:
    """Whether only so many processes, this one among them, can hear it. False if in doubt."""
    if os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE") != "LOCALHOST":
        return False
    first = _FIRST_PORT + _PORTS_PER_DOMAIN * domain
    ports = range(first, first + _PORTS_PER_DOMAIN)
    try:
        sockets = psutil.net_connections("udp")
    except psutil.AccessDenied:
        return False
    owners = {each.pid for each in sockets if each.laddr and each.laddr.port in ports}
    # A middleware that has none of these ports here has none in other processes either.
    return os.getpid() in owners and len(owners) == processes
