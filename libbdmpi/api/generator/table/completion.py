from ..model import Row

TITLE = "Completing requests"

ROWS = [
    Row("Wait", "request(request) status(status)", "wait for a request"),
    Row("Waitall",
        "requests(array_of_requests,count) "
        "statuses(array_of_statuses,count)",
        "wait for all of the requests"),
    Row("Waitany",
        "requests(array_of_requests,count) pointer(indx) status(status)",
        "wait for one of the requests"),
    Row("Waitsome",
        "requests(array_of_requests,incount) pointer(outcount) "
        "indices(array_of_indices,incount) "
        "statuses(array_of_statuses,incount)",
        "wait for at least one of the requests"),
    Row("Test", "request(request) pointer(flag) status(status)",
        "complete a request if it is ready",
        notes="A loop of empty polls lets other ranks run."),
    Row("Testall",
        "requests(array_of_requests,count) pointer(flag) "
        "statuses(array_of_statuses,count)",
        "complete the requests if all are ready"),
    Row("Testany",
        "requests(array_of_requests,count) pointer(indx) pointer(flag) "
        "status(status)", "complete one of the requests if any is ready"),
    Row("Testsome",
        "requests(array_of_requests,incount) pointer(outcount) "
        "indices(array_of_indices,incount) "
        "statuses(array_of_statuses,incount)",
        "complete the requests that are ready"),
    Row("Request_get_status_all",
        "requests(array_of_requests,count) pointer(flag) "
        "statuses(array_of_statuses,count)",
        "as Testall, without freeing the requests", standard_only=True),
    Row("Request_get_status_any",
        "requests(array_of_requests,count) pointer(indx) pointer(flag) "
        "status(status)", "as Testany, without freeing the request",
        standard_only=True),
    Row("Request_get_status_some",
        "requests(array_of_requests,incount) pointer(outcount) "
        "indices(array_of_indices,incount) "
        "statuses(array_of_statuses,incount)",
        "as Testsome, without freeing the requests", standard_only=True),
]
