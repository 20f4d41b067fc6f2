/* Partitioned sends and receives. */
#include <pthread.h>
#include <stdlib.h>

#include "requests.h"

#define WORLD MPI_COMM_WORLD

/* Rank 0 sends, and the last rank receives. */
static MPI_Request make(int* data, int partitions, int count, MPI_Datatype type, int tag) {
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank == 0) MPI_Psend_init(data, partitions, count, type, last, tag, WORLD, MPI_INFO_NULL, &request);
  if (rank == last) MPI_Precv_init(data, partitions, count, type, 0, tag, WORLD, MPI_INFO_NULL, &request);
  return request;
}

static int has_arrived(MPI_Request request, int partition) {
  int flag = -1;
  MPI_Parrived(request, partition, &flag);
  return flag;
}

static void fill(int* data, int count, int salt) {
  for (int i = 0; i < count; ++i) data[i] = rank == 0 ? i * 7 + salt : -1;
}

/* Six partitions meet four, in three rounds, each of which marks them ready in another way. */
static void rounds(int total) {
  int* data = pattern(total, 0);
  const int partitions = rank == 0 ? 6 : 4;
  MPI_Request request = make(data, partitions, total / partitions, MPI_INT, 3);
  for (int round = 0; round < 3; ++round) {
    int shuffled[] = {4, 1, 5, 0, 3, 2};
    MPI_Status status;
    fill(data, total, round);
    MPI_Start(&request);
    for (int i = 0; rank == 0 && round == 0 && i < 6; ++i) MPI_Pready(shuffled[i], request);
    if (rank == 0 && round == 1) MPI_Pready_range(0, 5, request);
    if (rank == 0 && round == 2) MPI_Pready_list(6, shuffled, request);
    while (rank == last && round == 0 && !has_arrived(request, 0)) continue;
    EXPECT(round != 0 || has_pattern(data, total / 4, round));
    MPI_Wait(&request, &status);
    EXPECT(has_pattern(data, total, round));
    EXPECT(rank == 0 || (status.MPI_SOURCE == 0 && status.MPI_TAG == 3 && count_of(&status) == total));
  }
  MPI_Request_free(&request);
  free(data);
}

/* Pairs with one tag match in the order in which they were made, and never match an ordinary receive. */
static void order(void) {
  int values[3] = {rank == 0 ? 10 : -1, rank == 0 ? 11 : -1, rank == 0 ? 12 : -1};
  MPI_Request requests[3];
  if (rank == last) MPI_Irecv(&values[2], 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &requests[2]);
  for (int i = 0; i < 2; ++i) requests[i] = make(&values[i], 1, 1, MPI_INT, 0);
  for (int i = 1; i >= 0; --i) {
    MPI_Start(&requests[i]);
    if (rank == 0) MPI_Pready(0, requests[i]);
  }
  if (rank == 0) MPI_Isend(&values[2], 1, MPI_INT, last, 0, WORLD, &requests[2]);
  for (int i = 0; i < 3; ++i) MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
  EXPECT(values[0] == 10 && values[1] == 11 && values[2] == 12);
  for (int i = 0; i < 2; ++i) MPI_Request_free(&requests[i]);
}

/* The receiver's elements are pairs of ints with a gap, which the sender's partitions cut in two. */
static void gaps(void) {
  enum { kPairs = 30001 };
  MPI_Datatype pair;
  MPI_Type_vector(2, 1, 2, MPI_INT, &pair);
  MPI_Type_commit(&pair);
  int* data = pattern(3 * kPairs, 0);
  fill(data, 3 * kPairs, 0);
  MPI_Request request = rank == 0 ? make(data, 2, kPairs, MPI_INT, 1) : make(data, 1, kPairs, pair, 1);
  MPI_Type_free(&pair);
  MPI_Start(&request);
  for (int i = 1; rank == 0 && i >= 0; --i) MPI_Pready(i, request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  for (long i = 0; rank == last && i < kPairs; ++i) {
    EXPECT(data[3 * i] == 14 * i && data[3 * i + 1] == -1 && data[3 * i + 2] == 14 * i + 7);
  }
  MPI_Request_free(&request);
  free(data);
}

void partitions(void) {
  if (rank != 0 && rank != last) return;
  rounds(0);
  rounds(12);
  rounds(120000);
  order();
  gaps();
}

static void signal_peer(void) {
  MPI_Sendrecv(NULL, 0, MPI_INT, last - rank, 9, NULL, 0, MPI_INT, last - rank, 9, WORLD, MPI_STATUS_IGNORE);
}

/* A partition arrives as soon as the sender's that overlap it are ready, and no sooner. */
static void early_arrival(void) {
  int data[6];
  fill(data, 6, 0);
  MPI_Request request = rank == 0 ? make(data, 3, 2, MPI_INT, 0) : make(data, 2, 3, MPI_INT, 0);
  MPI_Start(&request);
  for (int ready = 1; ready <= 3; ++ready) {
    if (rank == 0) MPI_Pready(ready - 1, request);
    signal_peer();
    EXPECT(rank == 0 || (has_arrived(request, 0) == (ready >= 2) && has_arrived(request, 1) == (ready == 3)));
    EXPECT(ready < 2 || has_pattern(data, 3, 0));
    signal_peer();
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT(rank == 0 || (has_arrived(request, 1) && has_arrived(MPI_REQUEST_NULL, 0)));
  MPI_Request_free(&request);
}

/* The first receive is freed before its send is made, and still takes that send. */
static void unused_pair(void) {
  int value = rank == 0 ? 5 : -1;
  if (rank == 0) signal_peer();
  MPI_Request request = make(&value, 1, 1, MPI_INT, 0);
  MPI_Request_free(&request);
  request = make(&value, 1, 1, MPI_INT, 0);
  if (rank == last) signal_peer();
  MPI_Start(&request);
  if (rank == 0) MPI_Pready(0, request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT(value == 5);
  MPI_Request_free(&request);
}

static void with_nobody(void) {
  int value = 1;
  MPI_Request requests[2];
  MPI_Status statuses[2];
  MPI_Psend_init(&value, 1, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, MPI_INFO_NULL, &requests[0]);
  MPI_Precv_init(&value, 1, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, MPI_INFO_NULL, &requests[1]);
  MPI_Startall(2, requests);
  MPI_Pready(0, requests[0]);
  MPI_Waitall(2, requests, statuses);
  EXPECT(value == 1 && statuses[1].MPI_SOURCE == MPI_PROC_NULL && count_of(&statuses[1]) == 0);
  for (int i = 0; i < 2; ++i) MPI_Request_free(&requests[i]);
}

static void mistakes(void) {
  int data[4];
  int flag = 0;
  fill(data, 4, 0);
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  MPI_Request request = make(data, rank == 0 ? 2 : 1, rank == 0 ? 2 : 3, MPI_INT, 0);
  EXPECT(class_of(MPI_Pready(0, request)) == MPI_ERR_REQUEST);
  MPI_Start(&request);
  EXPECT(class_of(MPI_Parrived(request, 1, &flag)) == (rank == 0 ? MPI_ERR_REQUEST : MPI_ERR_ARG));
  EXPECT(class_of(MPI_Pready(2, request)) == (rank == 0 ? MPI_ERR_ARG : MPI_ERR_REQUEST));
  if (rank == 0) {
    MPI_Pready(0, request);
    EXPECT(class_of(MPI_Pready(0, request)) == MPI_ERR_ARG);
    MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
    EXPECT(!flag);
    MPI_Pready(1, request);
  }
  EXPECT(class_of(MPI_Wait(&request, MPI_STATUS_IGNORE)) == (rank == 0 ? MPI_SUCCESS : MPI_ERR_TRUNCATE));
  EXPECT(has_pattern(data, 3, 0) && (rank == 0 || data[3] == -1));
  MPI_Request_free(&request);
  EXPECT(class_of(MPI_Precv_init(data, 1, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, MPI_INFO_NULL, &request)) ==
         MPI_ERR_RANK);
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
}

void partition_details(void) {
  if (rank != 0 && rank != last) return;
  early_arrival();
  unused_pair();
  with_nobody();
  mistakes();
}

/* The exchange with the peer gives the first thread time to block. */
static void* mark_ready(void* request) {
  signal_peer();
  if (rank == 0) MPI_Pready_range(0, 1, *(MPI_Request*)request);
  return NULL;
}

void partitions_from_a_thread(void) {
  if (rank != 0 && rank != last) return;
  int data[2];
  pthread_t worker;
  fill(data, 2, 0);
  MPI_Request request = make(data, 2, 1, MPI_INT, 0);
  MPI_Request copy = request;
  MPI_Start(&request);
  pthread_create(&worker, NULL, mark_ready, &copy);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  pthread_join(worker, NULL);
  EXPECT(has_pattern(data, 2, 0));
  MPI_Request_free(&request);
}
