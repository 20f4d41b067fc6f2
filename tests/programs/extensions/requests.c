/* Waits and polls that would hang if the rank kept its slot, or slept through its message. */
#include "scenarios.h"

#define WORLD MPI_COMM_WORLD

enum { kAsk, kAnswer, kUnread };
enum { kTest, kTestall, kTestany, kTestsome, kWait, kWaitall, kIprobe, kIprobeNobody, kStaleCalls };

/* Rank 1 answers only once it has been asked, so with one slot the answer comes only if rank 0 lets go. */
static void ask(MPI_Request* answer) {
  MPI_Irecv(NULL, 0, MPI_INT, 1, kAnswer, WORLD, answer);
  MPI_Send(NULL, 0, MPI_INT, 1, kAsk, WORLD);
}

static void answer(void) {
  MPI_Recv(NULL, 0, MPI_INT, 0, kAsk, WORLD, MPI_STATUS_IGNORE);
  MPI_Send(NULL, 0, MPI_INT, 0, kAnswer, WORLD);
}

/* Each succeeds at once, however often it is made. */
static void call_stale(int call) {
  MPI_Request none = MPI_REQUEST_NULL;
  MPI_Status status;
  int flag = 1;
  int index = 0;
  if (call == kTest) MPI_Test(&none, &flag, &status);
  if (call == kTestall) MPI_Testall(1, &none, &flag, &status);
  if (call == kTestany) MPI_Testany(1, &none, &index, &flag, &status);
  if (call == kTestsome) MPI_Testsome(1, &none, &flag, &index, &status);
  if (call == kWait) MPI_Wait(&none, &status);
  if (call == kWaitall) MPI_Waitall(1, &none, &status);
  if (call == kIprobe) MPI_Iprobe(0, kUnread, WORLD, &flag, &status);
  if (call == kIprobeNobody) MPI_Iprobe(MPI_PROC_NULL, 0, WORLD, &flag, &status);
  CHECK(flag != 0);
}

void polls_among_stale_calls(void) {
  for (int call = 0; rank == 1 && call < kStaleCalls; ++call) answer();
  if (rank != 0 || size == 1) return;
  MPI_Send(NULL, 0, MPI_INT, 0, kUnread, WORLD);
  for (int call = 0; call < kStaleCalls; ++call) {
    MPI_Request request;
    ask(&request);
    for (int done = 0; !done; MPI_Test(&request, &done, MPI_STATUS_IGNORE)) call_stale(call);
  }
  MPI_Recv(NULL, 0, MPI_INT, 0, kUnread, WORLD, MPI_STATUS_IGNORE);
}

void request_passed_twice(void) {
  if (rank == 1) answer();
  if (rank != 0 || size == 1) return;
  MPI_Request requests[2];
  MPI_Status statuses[2];
  ask(&requests[0]);
  requests[1] = requests[0];
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  CHECK(is_error(MPI_Waitall(2, requests, statuses), MPI_ERR_IN_STATUS, "passed twice"));
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
}
