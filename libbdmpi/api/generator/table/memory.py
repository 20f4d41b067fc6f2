from ..model import Row, Style

TITLE = "Memory"

ROWS = [
    Row("mlock", "addr len",
        "read a range in now, and before each later turn",
        notes="It needs no privilege.", style=Style.DIRECT,
        prototype="int X(const void *addr, size_t len)"),
    Row("munlock", "addr len", "undo BDMPI_mlock for a range",
        style=Style.DIRECT,
        prototype="int X(const void *addr, size_t len)"),
    Row("mlockall", "flags", "apply BDMPI_mlock to the whole heap",
        notes="The flags are MCL_CURRENT, MCL_FUTURE or both.",
        style=Style.ANY_TIME, prototype="int X(int flags)"),
    Row("munlockall", "", "undo BDMPI_mlock and BDMPI_mlockall",
        style=Style.DIRECT, prototype="int X(void)"),
    Row("sbmalloc", "size", "allocate from the paged heap",
        notes="The other sb calls find the allocation from any address "
        "within it. It returns NULL on failure.", style=Style.DIRECT,
        prototype="void *X(size_t size)"),
    Row("sbrealloc", "ptr size", "resize an allocation of BDMPI_sbmalloc",
        style=Style.DIRECT, prototype="void *X(void *ptr, size_t size)"),
    Row("sbfree", "ptr", "free an allocation of BDMPI_sbmalloc",
        style=Style.DIRECT, prototype="void X(void *ptr)"),
    Row("sbload", "ptr", "read in the allocation that holds an address",
        notes="It ignores memory that is not from BDMPI_sbmalloc, which "
        "BDMPI_mlock can read in.", style=Style.DIRECT,
        prototype="int X(void *ptr)"),
    Row("sbunload", "ptr",
        "write out and drop the allocation that holds an address",
        notes="Its contents do not change.", style=Style.DIRECT,
        prototype="int X(void *ptr)"),
    Row("sbloadall", "", "read in the whole heap", style=Style.DIRECT,
        prototype="int X(void)"),
    Row("sbunloadall", "", "write out and drop the whole heap",
        style=Style.DIRECT, prototype="int X(void)"),
    Row("sbdiscard", "ptr size", "declare that a range need not be kept",
        notes="Its contents become undefined. A size of -1 means the "
        "whole allocation.", style=Style.ANY_TIME,
        prototype="int X(void *ptr, ssize_t size)"),
    Row("Print_vm_info", "pointer(label)",
        "print a line about this rank's memory on stdout",
        prototype="int X(const char *label)"),
]
