/* Persistent, cancelled and generalized requests, and misuse of them. */
#include <stdlib.h>
#include <string.h>

#include "requests.h"

static void expect_all_inactive(MPI_Request* pair) {
  MPI_Status status;
  MPI_Status statuses[2];
  int indices[2];
  int index = 0;
  int flag = 0;
  MPI_Waitany(2, pair, &index, &status);
  EXPECT(index == MPI_UNDEFINED);
  MPI_Testsome(2, pair, &index, indices, statuses);
  EXPECT(index == MPI_UNDEFINED);
  MPI_Testany(2, pair, &index, &flag, &status);
  EXPECT(flag && index == MPI_UNDEFINED);
  MPI_Wait(&pair[0], &status);
  EXPECT(status.MPI_SOURCE == MPI_ANY_SOURCE && status.MPI_TAG == MPI_ANY_TAG && count_of(&status) == 0);
  EXPECT(pair[0] != MPI_REQUEST_NULL && pair[1] != MPI_REQUEST_NULL);
}

static void complete_pair(MPI_Request* pair, int way) {
  MPI_Status statuses[2];
  int indices[2];
  for (int left = 2, done = 0; left > 0; left -= done) {
    if (way == 0) MPI_Waitall(2, pair, statuses);
    if (way == 1) MPI_Testall(2, pair, &done, statuses);
    if (way == 2) MPI_Waitany(2, pair, indices, MPI_STATUS_IGNORE);
    if (way == 3) MPI_Testany(2, pair, indices, &done, MPI_STATUS_IGNORE);
    if (way == 4) MPI_Waitsome(2, pair, &done, indices, statuses);
    if (way == 5) MPI_Testsome(2, pair, &done, indices, statuses);
    if (way == 0 || (way == 1 && done)) done = 2;
    if (way == 2) done = 1;
  }
}

/* A ring of all ranks, on a communicator whose handle is freed first. */
void persistent(void) {
  const int previous = rank == 0 ? last : rank - 1;
  int out = 0;
  int in = 0;
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Request pair[2];
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Recv_init(&in, 1, MPI_INT, MPI_ANY_SOURCE, 0, comm, &pair[0]);
  MPI_Ssend_init(&out, 1, MPI_INT, rank == last ? 0 : rank + 1, 0, comm, &pair[1]);
  MPI_Comm_free(&comm);
  for (int round = 0; round < 12; ++round) {
    expect_all_inactive(pair);
    out = 100 * round + rank;
    MPI_Startall(2, pair);
    complete_pair(pair, round % 6);
    EXPECT(in == 100 * round + previous);
  }
  MPI_Request_free(&pair[0]);
  MPI_Request_free(&pair[1]);
}

/* The data is there once the status is, and completing the request does not write it again. */
void get_status(void) {
  int value = rank == 0 ? 42 : 0;
  int flag = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Status status;
  MPI_Request_get_status(request, &flag, &status);
  EXPECT(flag && status.MPI_SOURCE == MPI_ANY_SOURCE);
  if (rank == last) MPI_Recv_init(&value, 1, MPI_INT, 0, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  for (int tag = 0; tag < 2; ++tag) {
    if (rank == last) MPI_Start(&request);
    if (rank == last) MPI_Request_get_status(request, &flag, &status);
    EXPECT(rank != last || !flag);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) MPI_Send(&value, 1, MPI_INT, last, tag, MPI_COMM_WORLD);
    if (rank != last) continue;
    while (!flag) MPI_Request_get_status(request, &flag, &status);
    EXPECT(value == 42 && status.MPI_TAG == tag && count_of(&status) == 1);
    value = status.MPI_TAG = -1;
    MPI_Wait(&request, &status);
    EXPECT(value == -1);
#if MPICH_NUMVERSION < 40100000 /* MPICH 4.3 gives an empty status the second time. */
    EXPECT(status.MPI_TAG == tag && count_of(&status) == 1);
#endif
  }
  if (rank == last) MPI_Request_free(&request);
}

/* The message of a cancelled receive goes to the next one, and a matched receive cannot be cancelled. */
void cancelled_receives(void) {
  int values[3] = {0, 0, 0};
  MPI_Request requests[3];
  MPI_Status status;
  MPI_Recv_init(&values[0], 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Start(&requests[0]);
  for (int i = 1; i < 3; ++i) MPI_Irecv(&values[i], 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[i]);
  for (int i = 0; i < (rank == last ? 2 : 3); ++i) {
    MPI_Cancel(&requests[i]);
    MPI_Wait(&requests[i], &status);
    EXPECT(was_cancelled(&status));
  }
  if (rank == last) MPI_Start(&requests[0]);
  MPI_Barrier(MPI_COMM_WORLD);
  for (int value = 1; rank == 0 && value <= 2; ++value) MPI_Send(&value, 1, MPI_INT, last, 0, MPI_COMM_WORLD);
  if (rank == last) {
    MPI_Wait(&requests[0], &status);
    EXPECT(!was_cancelled(&status));
    MPI_Cancel(&requests[2]);
    MPI_Wait(&requests[2], &status);
    EXPECT(!was_cancelled(&status) && values[0] == 2 && values[1] == 0 && values[2] == 1);
  }
  MPI_Request_free(&requests[0]);
}

/* The state is a string of the callbacks so far. */
static void note(void* state, char call) { ((char*)state)[strlen(state)] = call; }

static int on_query(void* state, MPI_Status* status) {
  note(state, 'q');
  status->MPI_TAG = 77;
  MPI_Status_set_cancelled(status, strchr(state, 'c') != NULL);
  return MPI_SUCCESS;
}

static int on_free(void* state) {
  note(state, 'f');
  return *(char*)state == '!' ? MPI_ERR_IO : MPI_SUCCESS;
}

static int on_cancel(void* state, int complete) {
  note(state, complete ? 'C' : 'c');
  return MPI_SUCCESS;
}

void generalized(void) {
  char calls[16] = "";
  int flag = -1;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Status status;
  MPI_Grequest_start(on_query, on_free, on_cancel, calls, &request);
  MPI_Test(&request, &flag, &status);
  EXPECT(!flag);
  MPI_Cancel(&request);
  MPI_Grequest_complete(request);
  MPI_Cancel(&request);
  MPI_Request_get_status(request, &flag, &status);
  EXPECT(flag && strcmp(calls, "cCq") == 0);
  MPI_Wait(&request, &status);
  EXPECT(strcmp(calls, "cCqqf") == 0 && status.MPI_TAG == 77 && was_cancelled(&status));
}

static void expect_error(int code, int error_class, const char* cause) {
  char text[MPI_MAX_ERROR_STRING] = "";
  int length = 0;
  MPI_Error_string(code, text, &length);
  expect(class_of(code) == error_class && strstr(text, cause) != NULL, cause, text, code);
}

static void misuse_generalized(void) {
  char calls[16] = "";
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Grequest_start(on_query, on_free, on_cancel, calls, &request);
  const MPI_Request copy = request;
  MPI_Request_free(&request);
  EXPECT(strcmp(calls, "") == 0);
  MPI_Grequest_complete(copy);
  EXPECT(strcmp(calls, "f") == 0);
  expect_error(MPI_Grequest_complete(copy), MPI_ERR_REQUEST, "MPI_Grequest_complete: request");

  calls[0] = '!';
  MPI_Grequest_start(on_query, on_free, on_cancel, calls, &request);
  MPI_Grequest_complete(request);
  expect_error(MPI_Grequest_complete(request), MPI_ERR_REQUEST, "complete already");
  expect_error(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_ERR_IO, "free_fn");
  expect_error(MPI_Grequest_start(NULL, on_free, on_cancel, calls, &request), MPI_ERR_ARG, "query_fn");
}

void misuse(void) {
  int data[64] = {0};
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Message message = MPI_MESSAGE_NULL;
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  misuse_generalized();

  expect_error(MPI_Bsend(data, 1, MPI_INT, 0, 0, MPI_COMM_SELF), MPI_ERR_BUFFER, "no buffer is attached");
  expect_error(MPI_Buffer_attach(data, -1), MPI_ERR_ARG, "size is -1");
  MPI_Buffer_attach(data, 128);
  expect_error(MPI_Buffer_attach(data, 128), MPI_ERR_BUFFER, "attached already");
  expect_error(MPI_Bsend(data, 64, MPI_INT, 0, 0, MPI_COMM_SELF), MPI_ERR_BUFFER, "256 bytes");

  expect_error(MPI_Start(&request), MPI_ERR_REQUEST, "request is not a persistent request");
  expect_error(MPI_Cancel(&request), MPI_ERR_REQUEST, "request is MPI_REQUEST_NULL");
  expect_error(MPI_Mrecv(data, 1, MPI_INT, &message, MPI_STATUS_IGNORE), MPI_ERR_REQUEST, "message is");
  MPI_Recv_init(data, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
  expect_error(MPI_Cancel(&request), MPI_ERR_REQUEST, "request is not active");

  /* A persistent receive that was truncated can be started again. */
  for (int count = 2; count > 0; --count) {
    MPI_Start(&request);
    expect_error(MPI_Startall(1, &request), MPI_ERR_REQUEST, "array_of_requests[0] is active");
    MPI_Ssend(data + 1, count, MPI_INT, 0, 0, MPI_COMM_SELF);
    EXPECT(class_of(MPI_Wait(&request, MPI_STATUS_IGNORE)) == (count == 2 ? MPI_ERR_TRUNCATE : MPI_SUCCESS));
  }
  MPI_Request_free(&request);
}
