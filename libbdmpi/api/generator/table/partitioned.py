from ..model import Row

TITLE = "Partitioned communication"

ERRORS = {"partitions": ["ARG", "BUFFER", "COUNT", "RANK", "TAG", "TYPE"],
          "partitioned_send": ["REQUEST"]}

MAKE = ("comm(comm) partitions(buf,partitions,count,datatype,dest,tag) "
        "hints(info) pointer(request)")
SEND = "partitioned_send(request)"

ROWS = [
    Row("Psend_init", MAKE,
        "make a persistent request for a send in partitions",
        notes="It is complete once every partition is ready."),
    Row("Precv_init", MAKE,
        "make a persistent request for a receive in partitions",
        notes="Their number may differ from the sender's."),
    Row("Pready", f"{SEND} partition", "send one partition",
        notes="It is buffered, like a standard send."),
    Row("Pready_range", f"{SEND} partition_low partition_high",
        "send a range of partitions"),
    Row("Pready_list", f"{SEND} ints(array_of_partitions,length)",
        "send the listed partitions"),
    Row("Parrived", "request_value(request) partition pointer(flag)",
        "tell whether a partition has been received",
        notes="A loop of empty polls lets other ranks run."),
]
