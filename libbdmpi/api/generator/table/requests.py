from ..model import Row

TITLE = "Handling requests"

ERRORS = {"request_value": ["REQUEST"]}

ROWS = [
    Row("Start", "request(request)", "start a persistent request"),
    Row("Startall", "requests(array_of_requests,count)",
        "start persistent requests, in order"),
    Row("Request_free", "request(request)",
        "let a request complete unobserved"),
    Row("Request_get_status",
        "request_value(request) pointer(flag) status(status)",
        "test a request without freeing it",
        notes="A loop of empty polls lets other ranks run."),
    Row("Cancel", "request(request)", "cancel a request if it is unmatched",
        notes="Receives and synchronous sends can be cancelled. Any other "
        "send is complete from the start, and is delivered."),
    Row("Test_cancelled", "pointer(status) pointer(flag)",
        "tell whether a request was cancelled"),
    Row("Status_set_cancelled", "pointer(status) flag",
        "mark a status as cancelled or not"),
    Row("Grequest_start",
        "pointer(query_fn) pointer(free_fn) pointer(cancel_fn) extra_state "
        "pointer(request)", "make a request that the program completes"),
    Row("Grequest_complete", "request_value(request)",
        "complete a generalized request"),
]
