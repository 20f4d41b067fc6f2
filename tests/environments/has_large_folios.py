#!/usr/bin/env python3
"""has_large_folios.py FOLDER: prints whether the page cache holds its files in large folios. Needs root."""
import ctypes
import mmap
import os
import struct
import sys
import tempfile

BYTES = 8 << 20
FRAME_MASK = (1 << 55) - 1
COMPOUND_HEAD_OR_TAIL = 3 << 15


def entry(table: int, index: int) -> int:
    return int(struct.unpack("Q", os.pread(table, 8, 8 * index))[0])


def has_large_folios(folder: str) -> bool:
    page_map = os.open("/proc/self/pagemap", os.O_RDONLY)
    page_flags = os.open("/proc/kpageflags", os.O_RDONLY)
    with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
        # A large write and a fault in a huge-page mapping are the two ways in which BDMPI asks for them.
        file.write(bytes(BYTES // 2))
        os.posix_fallocate(file.fileno(), 0, BYTES)
        view = mmap.mmap(file.fileno(), BYTES)
        if os.path.exists("/sys/kernel/mm/transparent_hugepage"):
            view.madvise(mmap.MADV_HUGEPAGE)
        view.write(bytes(BYTES))
        first = ctypes.addressof(ctypes.c_char.from_buffer(view)) // mmap.PAGESIZE
        frames = {entry(page_map, first + page) & FRAME_MASK for page in range(BYTES // mmap.PAGESIZE)} - {0}
        if not frames:
            sys.exit("has_large_folios.py: the kernel hides its page frames from this user")
        return any(entry(page_flags, frame) & COMPOUND_HEAD_OR_TAIL for frame in frames)


if __name__ == "__main__":
    print("yes" if has_large_folios(sys.argv[1]) else "no")
