"""Choose a run's namespace, and keep other runs on this machine out of it."""

from __future__ import annotations

import errno
import os
import posixpath
import re
import socket
import sys
from itertools import count

from shepherd_ros.support.errors import InputError

DEFAULT_NAMESPACE = "/shepherd"
# Not a run's own `stop`: a caller that took this answer for the run's would leave the run going.
TEST_DRIVE_STOP = "/shepherd_test_drive/stop"


def full_namespace(wanted: str, base: str) -> str:
    """`wanted`, or the default if that is blank, under `base` unless it begins with a slash."""
    namespace = "/" + posixpath.join(base, wanted or DEFAULT_NAMESPACE[1:]).strip("/")
    if not re.fullmatch(r"/|(/[A-Za-z_][A-Za-z0-9_]*)+", namespace) or len(namespace) > 100:
        raise InputError(
            f"namespace: '{wanted or namespace}' is not a ROS name. Use up to 100 letters, digits "
            "and underscores, with no digit first."
        )
    return namespace


class Claim:
    """Marks one run's namespace as used, until `release` or any end of this process."""

    def __init__(self, base: str = "/") -> None:
        self.base = base
        self.shared = False  # whether another run had the chosen namespace first
        self._descriptor: int | None = None

    def choose(self, wanted: str) -> str:
        """`wanted` in full; or if that is blank, the first default that no run here is using."""
        namespace = full_namespace(wanted, self.base)
        if self._take(namespace):
            return namespace
        if not wanted:
            return next(filter(self._take, (f"{namespace}_{n}" for n in count(2))))
        self.shared = True
        return namespace

    def release(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None

    def _take(self, namespace: str) -> bool:
        if sys.platform == "linux":
            domain = os.environ.get("ROS_DOMAIN_ID") or "0"
            # An address has little room, and it is their ends that tell long names apart.
            address = f"\0shepherd_ros:{domain}:{namespace[-80:]}"
            with socket.socket(socket.AF_UNIX) as claim:
                try:
                    claim.bind(address)
                except OSError as error:
                    return error.errno != errno.EADDRINUSE
                self._descriptor = claim.detach()
        return True
