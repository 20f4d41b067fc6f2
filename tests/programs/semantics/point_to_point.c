/* Matching, ordering, statuses, the Wait and Test families, truncation and threads, around a ring. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "scenarios.h"

#define WORLD MPI_COMM_WORLD

/* A variable, because GCC takes the constant for an array of no statuses. */
static MPI_Status* volatile no_statuses = MPI_STATUSES_IGNORE;

static int next(void) { return (rank + 1) % size; }
static int previous(void) { return (rank + size - 1) % size; }

static void say_status(const char* what, const MPI_Status* status) {
  int ints = 0;
  MPI_Count doubles = 0;
  MPI_Get_count(status, MPI_INT, &ints);
  MPI_Get_count_c(status, MPI_DOUBLE, &doubles);
  say("%s: source %d, tag %d, %d ints, %ld doubles", what, status->MPI_SOURCE, status->MPI_TAG, ints,
      (long)doubles);
}

/* The buffer is longer than the message, and its rest must stay as it was. */
static void sizes(void) {
  static const int counts[] = {0, 1, 7, 4096, 4097, 300001};
  for (int i = 0; i < 6; ++i) {
    const size_t room = (size_t)counts[i] + 5;
    int* out = numbers(room, i);
    int* in = numbers(room, 50);
    MPI_Status status;
    MPI_Sendrecv(out, counts[i], MPI_INT, next(), i, in, (int)room, MPI_INT, MPI_ANY_SOURCE, i, WORLD,
                 &status);
    say_status("Sendrecv", &status);
    MPI_Sendrecv_replace_c(out, counts[i], MPI_INT, previous(), 9, next(), 9, WORLD, MPI_STATUS_IGNORE);
    say("%d ints: %08x %08x", counts[i], digest(in, room * sizeof(int)), digest(out, room * sizeof(int)));
    free(out);
    free(in);
  }
}

/* Receives match in the order posted, not in the order waited for. */
static void order(void) {
  static const int sent_tags[] = {5, 6, 5, 7, 6, 5};
  static const int wanted_tags[] = {6, MPI_ANY_TAG, 5, 5, MPI_ANY_TAG, MPI_ANY_TAG};
  static const int sent[] = {0, 1, 2, 3, 4, 5};
  for (int sends_first = 0; sends_first < 2; ++sends_first) {
    int got[6];
    MPI_Request sends[6];
    MPI_Request receives[6];
    for (int step = 0; step < 2; ++step) {
      for (int i = 0; i < 6; ++i) {
        if (step == sends_first) {
          MPI_Irecv(&got[i], 1, MPI_INT, i % 2 ? MPI_ANY_SOURCE : previous(), wanted_tags[i], WORLD,
                    &receives[i]);
        } else {
          MPI_Isend(&sent[i], 1, MPI_INT, next(), sent_tags[i], WORLD, &sends[i]);
        }
      }
      MPI_Barrier(WORLD);
    }
    for (int i = 5; i >= 0; --i) MPI_Wait(&receives[i], MPI_STATUS_IGNORE);
    MPI_Waitall(6, sends, no_statuses);
    say("order %d %d %d %d %d %d", got[0], got[1], got[2], got[3], got[4], got[5]);
  }
}

static void fan_in(void) {
  for (int i = 0; rank != 0 && i < 50; ++i) MPI_Send(&i, 1, MPI_INT, 0, 20 + i % 3, WORLD);
  int* expected = calloc((size_t)size, sizeof(int));
  int in_order = 0;
  for (int i = 0; rank == 0 && i < 50 * (size - 1); ++i) {
    int value = -1;
    MPI_Status status;
    MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
    MPI_Recv(&value, 1, MPI_INT, status.MPI_SOURCE, status.MPI_TAG, WORLD, MPI_STATUS_IGNORE);
    in_order += value == expected[status.MPI_SOURCE]++;
  }
  say("%d in order", in_order);
  free(expected);
  MPI_Barrier(WORLD);
}

static void null_peer(void) {
  int value = 42;
  int flag = 0;
  MPI_Status status;
  MPI_Send(&value, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD);
  MPI_Recv(&value, 1, MPI_INT, MPI_PROC_NULL, 3, WORLD, &status);
  say_status("Recv from nobody", &status);
  MPI_Probe(MPI_PROC_NULL, 3, WORLD, &status);
  say_status("Probe of nobody", &status);
  MPI_Iprobe(MPI_PROC_NULL, 3, WORLD, &flag, &status);
  say("flag %d, value %d", flag, value);
}

/* A pair has padding, which is neither sent nor overwritten. */
static void padded_pairs(void) {
  enum { kPairs = 3000 };
  static struct {
    short value;
    int index;
  } out[kPairs], in[kPairs];
  memset(out, 0x11, sizeof out);
  memset(in, 0x22, sizeof in);
  for (int i = 0; i < kPairs; ++i) {
    out[i].value = (short)(i + rank);
    out[i].index = -i;
  }
  MPI_Status status;
  int count = 0;
  MPI_Sendrecv(out, kPairs - 1, MPI_SHORT_INT, next(), 0, in, kPairs, MPI_SHORT_INT, previous(), 0, WORLD,
               &status);
  MPI_Get_count(&status, MPI_SHORT_INT, &count);
  say("%d pairs: %08x", count, digest(in, sizeof in));
}

void point_to_point(void) {
  sizes();
  MPI_Barrier(WORLD);
  order();
  MPI_Barrier(WORLD);
  fan_in();
  null_peer();
  padded_pairs();
}

enum Way { kWaitall, kWaitany, kWaitsome, kTest, kTestall, kTestany, kTestsome, kWays };

/* Returns how many of the three requests it completed. */
static int complete_some(enum Way way, MPI_Request* requests) {
  MPI_Status statuses[3];
  int indices[3];
  int flag = 0;
  int count = 0;
  switch (way) {
    case kWaitall:
      MPI_Waitall(3, requests, statuses);
      say_status("Waitall, null", &statuses[1]);
      say_status("Waitall", &statuses[2]);
      return 2;
    case kWaitany:
      MPI_Waitany(3, requests, indices, statuses);
      return indices[0] != MPI_UNDEFINED;
    case kWaitsome:
      MPI_Waitsome(3, requests, &count, indices, statuses);
      return count;
    case kTest:
      MPI_Test(&requests[requests[0] == MPI_REQUEST_NULL ? 2 : 0], &flag, statuses);
      return flag;
    case kTestall:
      MPI_Testall(3, requests, &flag, statuses);
      return 2 * flag;
    case kTestany:
      MPI_Testany(3, requests, indices, &flag, statuses);
      return flag && indices[0] != MPI_UNDEFINED;
    default:
      MPI_Testsome(3, requests, &count, indices, statuses);
      return count;
  }
}

static void with_null_requests(void) {
  MPI_Request none[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  MPI_Status statuses[2];
  int indices[2];
  int results[5];
  MPI_Waitany(2, none, &results[0], statuses);
  say_status("Waitany of none", statuses);
  MPI_Testany(2, none, &results[1], &results[2], statuses);
  MPI_Waitsome(2, none, &results[3], indices, statuses);
  MPI_Testsome(2, none, &results[4], indices, statuses);
  say("none: %d %d %d %d %d", results[0], results[1], results[2], results[3], results[4]);
}

void completion(void) {
  for (int way = 0; way < kWays; ++way) {
    int got[2] = {-1, -1};
    MPI_Request requests[3] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    MPI_Irecv(&got[0], 1, MPI_INT, previous(), way, WORLD, &requests[0]);
    MPI_Irecv(&got[1], 1, MPI_INT, next(), 100 + way, WORLD, &requests[2]);
    MPI_Send(&rank, 1, MPI_INT, next(), way, WORLD);
    MPI_Send(&rank, 1, MPI_INT, previous(), 100 + way, WORLD);
    for (int done = 0; done < 2;) done += complete_some((enum Way)way, requests);
    say("way %d: %d %d, freed %d", way, got[0], got[1],
        requests[0] == MPI_REQUEST_NULL && requests[2] == MPI_REQUEST_NULL);
  }
  with_null_requests();

  /* A later message from the same rank shows that the freed receive has been matched. */
  static int unobserved = -1;
  MPI_Request request;
  MPI_Irecv(&unobserved, 1, MPI_INT, previous(), 50, WORLD, &request);
  MPI_Request_free(&request);
  MPI_Isend(&rank, 1, MPI_INT, next(), 50, WORLD, &request);
  MPI_Request_free(&request);
  MPI_Send(NULL, 0, MPI_INT, next(), 51, WORLD);
  MPI_Status status;
  for (int found = 0; !found;) MPI_Iprobe(MPI_ANY_SOURCE, 51, WORLD, &found, &status);
  say_status("Iprobe", &status);
  MPI_Recv(NULL, 0, MPI_INT, previous(), 51, WORLD, MPI_STATUS_IGNORE);
  say("freed receive got %d", unobserved);
}

void truncation(void) {
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  int out[4] = {1, 2, 3, 4};
  int in[4] = {0};
  for (int tag = 0; tag < 4; ++tag) MPI_Send(out, tag == 2 ? 1 : 4, MPI_INT, next(), tag, WORLD);
  say("Recv: class %d", class_of(MPI_Recv(in, 2, MPI_INT, previous(), 0, WORLD, MPI_STATUS_IGNORE)));

  MPI_Request requests[2];
  MPI_Status statuses[2];
  MPI_Irecv(in, 2, MPI_INT, previous(), 1, WORLD, &requests[0]);
  say("Wait: class %d", class_of(MPI_Wait(&requests[0], statuses)));
  MPI_Irecv(&in[2], 1, MPI_INT, previous(), 2, WORLD, &requests[0]);
  MPI_Irecv(in, 2, MPI_INT, previous(), 3, WORLD, &requests[1]);
  const int code = MPI_Waitall(2, requests, statuses);
  say("Waitall: classes %d %d %d", class_of(code), class_of(statuses[0].MPI_ERROR),
      class_of(statuses[1].MPI_ERROR));
  say("past the buffer: %d %d", in[2], in[3]);
}

static void* converse(void* argument) {
  const MPI_Comm comm = *(MPI_Comm*)argument;
  int is_main = -1;
  int value = rank;
  int total = 0;
  MPI_Is_thread_main(&is_main);
  for (int round = 0; round < 6; ++round) {
    MPI_Sendrecv_replace(&value, 1, MPI_INT, next(), round, previous(), round, comm, MPI_STATUS_IGNORE);
    value = value * 3 + round;
    if (round % 3 == 2) MPI_Allreduce(&value, &total, 1, MPI_INT, MPI_SUM, comm);
  }
  say("main %d: %d %d", is_main, value, total);
  return NULL;
}

static void* receive_from_self(void* value) {
  MPI_Recv(value, 1, MPI_INT, rank, 0, WORLD, MPI_STATUS_IGNORE);
  return NULL;
}

void threads(void) {
  MPI_Comm comms[3];
  pthread_t others[3];
  int value = -1;
  for (int i = 0; i < 3; ++i) MPI_Comm_dup(WORLD, &comms[i]);
  pthread_create(&others[0], NULL, receive_from_self, &value);
  for (int i = 1; i < 3; ++i) pthread_create(&others[i], NULL, converse, &comms[i]);
  converse(&comms[0]);
  MPI_Send(&size, 1, MPI_INT, rank, 0, WORLD);
  for (int i = 0; i < 3; ++i) pthread_join(others[i], NULL);
  for (int i = 0; i < 3; ++i) MPI_Comm_free(&comms[i]);
  say("from self: %d", value);
}
