"""wire.py MILLISECONDS CUT PID: joins two new TAP devices, `wire1` and `wire2`, until process PID ends.

Packets are delayed, and once the file CUT exists they are lost. Not every kernel has netem.
"""
import fcntl
import os
import select
import struct
import sys
import time
from collections import deque
from contextlib import suppress

TUNSETIFF = 0x400454CA
TAP_WITHOUT_HEADERS = 0x1002


def open_tap(name: str) -> int:
    tap = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(tap, TUNSETIFF, struct.pack("16sH22x", name.encode(), TAP_WITHOUT_HEADERS))
    return tap


def main() -> None:
    delay, cut, owner = float(sys.argv[1]) / 1000, sys.argv[2], os.pidfd_open(int(sys.argv[3]))
    first, second = open_tap("wire1"), open_tap("wire2")
    under_way: deque[tuple[float, int, bytes]] = deque()
    while True:
        patience = max(0, under_way[0][0] - time.monotonic()) if under_way else None
        for source in select.select([first, second, owner], [], [], patience)[0]:
            if source == owner:
                return
            packet = os.read(source, 65536)
            if not os.path.exists(cut):
                under_way.append((time.monotonic() + delay, first + second - source, packet))
        while under_way and under_way[0][0] <= time.monotonic():
            with suppress(OSError):  # The other end is not up yet.
                os.write(*under_way.popleft()[1:])


main()
