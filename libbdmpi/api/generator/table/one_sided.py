from ..model import Row

TITLE = "One-sided communication"

ERRORS = {"target": ["RANK", "DISP", "COUNT", "TYPE", "RMA_RANGE"],
          "operand": ["BUFFER", "COUNT", "TYPE"], "assertions": ["ASSERT"]}

ORIGIN = "origin_addr,origin_count,origin_datatype"
TARGET = "target(win,target_rank,target_disp,target_count,target_datatype)"
ONE_TARGET = "target(win,target_rank,target_disp,1,datatype)"


def access_rows(name: str, arguments: str, summary: str) -> list[Row]:
    return [Row(name, f"window(win) {arguments}", summary),
            Row(f"R{name.lower()}",
                f"window(win) {arguments} pointer(request)",
                f"{name}, with a request that completes it at the origin",
                core=name.lower())]


ROWS = [
    *access_rows("Put", f"data({ORIGIN}) {TARGET}", "write to a window"),
    *access_rows("Get", f"data({ORIGIN}) {TARGET}", "read from a window"),
    *access_rows("Accumulate", f"data({ORIGIN}) {TARGET} op",
                 "combine data into a window"),
    *access_rows("Get_accumulate", f"operand({ORIGIN},op) "
                 f"data(result_addr,result_count,result_datatype) {TARGET} op",
                 "read from a window and combine data into it, atomically"),
    Row("Fetch_and_op", "window(win) operand(origin_addr,1,datatype,op) "
        f"data(result_addr,1,datatype) {ONE_TARGET} op",
        "Get_accumulate of one element", core="get_accumulate"),
    Row("Compare_and_swap", "window(win) data(origin_addr,1,datatype) "
        "data(compare_addr,1,datatype) data(result_addr,1,datatype) "
        f"{ONE_TARGET}", "replace an element if it has a value, atomically"),
    Row("Win_fence", "window(win) assertions(assert)",
        "end one epoch of all members and begin the next",
        notes="A rank blocks once in it, or twice if it has fetched into "
        "the window's own memory."),
    Row("Win_start", "window(win) group(group) assertions(assert)",
        "begin an epoch of access to some ranks",
        notes="It waits for their Win_post only on a shared window."),
    Row("Win_complete", "window(win)", "end the epoch of Win_start"),
    Row("Win_post", "window(win) group(group) assertions(assert)",
        "begin an epoch of exposure to some ranks"),
    Row("Win_wait", "window(win)", "end the epoch of Win_post"),
    Row("Win_test", "window(win) pointer(flag)",
        "end the epoch of Win_post if its origins have completed"),
    Row("Win_lock",
        "window(win) lock_type destination(rank) assertions(assert)",
        "begin an epoch of access to one rank",
        notes="The lock is taken with the first access, or at once on the "
        "rank's own memory and on a shared window. The target serves the "
        "epoch in any MPI call that waits or polls, and between its turns."),
    Row("Win_unlock", "window(win) destination(rank)",
        "end the epoch of Win_lock"),
    Row("Win_lock_all", "window(win) assertions(assert)",
        "begin an epoch of access to all ranks, under shared locks"),
    Row("Win_unlock_all", "window(win)", "end the epoch of Win_lock_all"),
    Row("Win_flush", "window(win) destination(rank) true",
        "complete the accesses to one rank"),
    Row("Win_flush_all", "window(win) true", "complete all accesses"),
    Row("Win_flush_local", "window(win) destination(rank) false",
        "complete the accesses to one rank at the origin", core="win_flush"),
    Row("Win_flush_local_all", "window(win) false",
        "complete all accesses at the origin", core="win_flush_all"),
    Row("Win_sync", "window(win)", "order loads and stores with accesses",
        notes="It counts as a poll, so a loop over it lets others run."),
]
