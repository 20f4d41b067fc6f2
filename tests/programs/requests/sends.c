/* Send modes and matched probes. */
#include <stdlib.h>

#include "requests.h"

typedef int Send(const void*, int, MPI_Datatype, int, int, MPI_Comm);
typedef int StartSend(const void*, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request*);

enum { kModes = 4, kForms = 4, kCalls = kModes * kForms, kMostInts = 300000 };

static void send_in_form(int mode, int form, const int* data, int count, int tag) {
  static Send* const blocking[] = {MPI_Send, MPI_Ssend, MPI_Bsend, MPI_Rsend};
  static StartSend* const starting[] = {MPI_Isend, MPI_Issend, MPI_Ibsend, MPI_Irsend};
  static StartSend* const making[] = {MPI_Send_init, MPI_Ssend_init, MPI_Bsend_init, MPI_Rsend_init};
  static int (*const wide[])(const void*, MPI_Count, MPI_Datatype, int, int, MPI_Comm) = {
      MPI_Send_c, MPI_Ssend_c, MPI_Bsend_c, MPI_Rsend_c};
  MPI_Request request = MPI_REQUEST_NULL;
  if (form == 0) blocking[mode](data, count, MPI_INT, last, tag, MPI_COMM_WORLD);
  if (form == 1) wide[mode](data, count, MPI_INT, last, tag, MPI_COMM_WORLD);
  if (form == 2) starting[mode](data, count, MPI_INT, last, tag, MPI_COMM_WORLD, &request);
  if (form == 3) making[mode](data, count, MPI_INT, last, tag, MPI_COMM_WORLD, &request);
  if (form == 3) MPI_Start(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT((request != MPI_REQUEST_NULL) == (form == 3));
  if (form == 3) MPI_Request_free(&request);
}

/* The receiver is blocked in one wait for all of them, and they keep their order whatever their modes. */
static void send_in_every_way(int count) {
  int* data[kCalls];
  MPI_Request requests[kCalls];
  MPI_Status statuses[kCalls];
  for (int i = 0; i < kCalls; ++i) {
    data[i] = pattern(count + 1, rank == 0 ? i : -1);
    if (rank == last) MPI_Irecv(data[i], count + 1, MPI_INT, 0, MPI_ANY_TAG, MPI_COMM_WORLD, &requests[i]);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  for (int i = 0; rank == 0 && i < kCalls; ++i) send_in_form(i % kModes, i / kModes, data[i], count, i);
  if (rank == last) MPI_Waitall(kCalls, requests, statuses);
  for (int i = 0; i < kCalls; ++i) {
    if (rank == last) {
      EXPECT(statuses[i].MPI_TAG == i && count_of(&statuses[i]) == count && !was_cancelled(&statuses[i]));
      EXPECT(has_pattern(data[i], count, i) && data[i][count] == count * 7 - 1);
    }
    free(data[i]);
  }
}

void send_modes(void) {
  const int bytes = kForms * (kMostInts * (int)sizeof(int) + MPI_BSEND_OVERHEAD);
  void* buffer = malloc((size_t)bytes);
  const int counts[] = {0, 1, 4092, 4096, kMostInts};
  for (size_t i = 0; i < sizeof counts / sizeof *counts; ++i) {
    MPI_Buffer_attach(buffer, bytes);
    send_in_every_way(counts[i]);
    void* detached = NULL;
    int detached_bytes = 0;
    MPI_Buffer_detach(&detached, &detached_bytes);
    EXPECT(detached == buffer && detached_bytes == bytes);
  }
  free(buffer);

  const int next = rank == last ? 0 : rank + 1;
  const int previous = rank == 0 ? last : rank - 1;
  int value = -1;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Isendrecv(&rank, 1, MPI_INT, next, 0, &value, 1, MPI_INT, previous, 0, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT(value == previous);
  MPI_Isendrecv_replace(&value, 1, MPI_INT, previous, 0, next, 0, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT(value == rank);
}

/* A probe does not end a synchronous send; a receive does, in whichever order the receives come. */
void synchronous(void) {
  int values[] = {10, 11};
  MPI_Request requests[2];
  MPI_Status status;
  int flag = -1;
  int index = -1;
  for (int tag = 0; rank == 0 && tag < 2; ++tag)
    MPI_Issend(&values[tag], 1, MPI_INT, last, tag, MPI_COMM_WORLD, &requests[tag]);
  if (rank == last) {
    MPI_Probe(0, 1, MPI_COMM_WORLD, &status);
    EXPECT(count_of(&status) == 1);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) MPI_Testany(2, requests, &index, &flag, MPI_STATUS_IGNORE);
  EXPECT(rank != 0 || !flag);
  for (int tag = 1; tag >= 0; --tag) {
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == last) MPI_Recv(&flag, 1, MPI_INT, 0, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 0) MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
    EXPECT(rank != last || flag == 10 + tag);
    EXPECT(rank != 0 || index == tag);
  }

  /* The receiver is asleep in a barrier that its sender has yet to reach. */
  if (rank == last) MPI_Irecv(&flag, 1, MPI_INT, 0, 2, MPI_COMM_WORLD, &requests[0]);
  if (rank == 0) MPI_Ssend(&values[1], 1, MPI_INT, last, 2, MPI_COMM_WORLD);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == last) MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
  EXPECT(rank != last || flag == 11);

  MPI_Issend(&values[0], 1, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[0]);
  MPI_Request_free(&requests[0]);
  MPI_Recv(&flag, 1, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
  EXPECT(flag == 10);
  MPI_Ssend(&flag, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
}

/* The middle one of three is taken back. One that has been matched cannot be. */
void cancelled_sends(void) {
  int* data[3];
  MPI_Request requests[3];
  MPI_Status status;
  for (int i = 0; i < 3; ++i) {
    data[i] = pattern(kMostInts, i);
    if (rank == 0) MPI_Issend(data[i], kMostInts, MPI_INT, last, 0, MPI_COMM_WORLD, &requests[i]);
  }
  if (rank == 0) {
    MPI_Cancel(&requests[1]);
    MPI_Wait(&requests[1], &status);
    EXPECT(was_cancelled(&status));
  }
  MPI_Barrier(MPI_COMM_WORLD);
  for (int i = 0; rank == last && i < 3; i += 2) {
    MPI_Recv(data[1], kMostInts, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    EXPECT(has_pattern(data[1], kMostInts, i));
  }
  MPI_Barrier(MPI_COMM_WORLD);
  for (int i = 0; i < 3; ++i) {
    if (rank == 0 && i != 1) {
      MPI_Cancel(&requests[i]);
      MPI_Wait(&requests[i], &status);
      EXPECT(!was_cancelled(&status));
    }
    free(data[i]);
  }
}

void matched_probes(void) {
  MPI_Message messages[2];
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Status status;
  int flag = 0;
  int* data = pattern(kMostInts, 5);
  if (rank == 0) {
    MPI_Issend(data, kMostInts, MPI_INT, last, 3, MPI_COMM_WORLD, &request);
    MPI_Send(data, 2, MPI_INT, last, 3, MPI_COMM_WORLD);
    MPI_Send(data, 1, MPI_INT, last, 3, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  } else if (rank == last) {
    MPI_Mprobe(MPI_ANY_SOURCE, 3, MPI_COMM_WORLD, &messages[0], &status);
    EXPECT(status.MPI_SOURCE == 0 && count_of(&status) == kMostInts);
    while (!flag) MPI_Improbe(0, MPI_ANY_TAG, MPI_COMM_WORLD, &flag, &messages[1], &status);
    EXPECT(status.MPI_TAG == 3 && count_of(&status) == 2);
    MPI_Recv(data, kMostInts, MPI_INT, 0, 3, MPI_COMM_WORLD, &status);
    EXPECT(count_of(&status) == 1);
    MPI_Imrecv(data, kMostInts, MPI_INT, &messages[1], &request);
    MPI_Wait(&request, &status);
    EXPECT(messages[1] == MPI_MESSAGE_NULL && count_of(&status) == 2);
    data[kMostInts - 1] = 0;
    MPI_Mrecv(data, kMostInts, MPI_INT, &messages[0], &status);
    EXPECT(messages[0] == MPI_MESSAGE_NULL && has_pattern(data, kMostInts, 5));
  }
  MPI_Improbe(MPI_ANY_SOURCE, 3, MPI_COMM_WORLD, &flag, &messages[0], &status);
  EXPECT(!flag);
  MPI_Mprobe(MPI_PROC_NULL, 3, MPI_COMM_WORLD, &messages[0], &status);
  EXPECT(messages[0] == MPI_MESSAGE_NO_PROC && status.MPI_SOURCE == MPI_PROC_NULL);
  MPI_Mrecv(data, 1, MPI_INT, &messages[0], &status);
  EXPECT(messages[0] == MPI_MESSAGE_NULL && status.MPI_SOURCE == MPI_PROC_NULL && count_of(&status) == 0);
  free(data);
}
