// flood COUNT BYTES: every rank but the last sends COUNT messages to the last, which is blocked until all are
// sent and then checks their order and contents. MPI does not promise to buffer so much; BDMPI does.
#include <bdmpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { kTags = 30000 };

static unsigned char byte_at(int source, size_t message, size_t index) {
  const uint64_t mixed = ((uint64_t)source << 56U ^ (uint64_t)message << 33U ^ index) * 0x9e3779b97f4a7c15U;
  return (unsigned char)(mixed >> 56U);
}

static void send_all(int rank, int receiver, size_t count, unsigned char* buffer, size_t bytes) {
  for (size_t message = 0; message < count; ++message) {
    for (size_t i = 0; i < bytes; ++i) buffer[i] = byte_at(rank, message, i);
    BDMPI_Send(buffer, bytes, MPI_BYTE, receiver, (int)(message % kTags), MPI_COMM_WORLD);
  }
}

static void receive_all(int senders, size_t count, unsigned char* buffer, size_t bytes) {
  size_t* next = calloc((size_t)senders, sizeof *next);
  for (size_t left = count * (size_t)senders; left > 0; --left) {
    MPI_Status status;
    size_t length = 0;
    BDMPI_Recv(buffer, bytes, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
    BDMPI_Get_count(&status, MPI_BYTE, &length);
    const size_t message = next[status.MPI_SOURCE]++;
    int right = length == bytes && status.MPI_TAG == (int)(message % kTags);
    for (size_t i = 0; i < bytes; ++i) right &= buffer[i] == byte_at(status.MPI_SOURCE, message, i);
    if (!right) {
      printf("message %zu of rank %d is wrong\n", message, status.MPI_SOURCE);
      MPI_Abort(MPI_COMM_WORLD, 1);
    }
  }
  free(next);
  printf("%zu messages in order\n", count * (size_t)senders);
}

int main(int argc, char** argv) {
  int rank = 0;
  int size = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (argc != 3 || size < 2) return 2;
  const size_t count = strtoull(argv[1], NULL, 10);
  const size_t bytes = strtoull(argv[2], NULL, 10);
  unsigned char* buffer = malloc(bytes + 1);
  if (buffer == NULL) return 3;

  const int receiver = size - 1;
  if (rank != receiver) send_all(rank, receiver, count, buffer, bytes);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == receiver) receive_all(receiver, count, buffer, bytes);
  free(buffer);
  return MPI_Finalize();
}
