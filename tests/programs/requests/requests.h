/* Scenarios for send modes, requests and threads. Each checks its own results, between the first rank and the
 * last unless it says otherwise. */
#pragma once

#include <mpi.h>

#define EXPECT(condition) expect(condition, #condition, __FILE__, __LINE__)
void expect(int holds, const char* condition, const char* file, int line);

extern int rank;
extern int last;

/* Ints that differ with the salt and their place. The caller frees them. */
int* pattern(int count, int salt);
int has_pattern(const int* data, int count, int salt);

int class_of(int code);
int count_of(const MPI_Status* status);
int was_cancelled(const MPI_Status* status);

void send_modes(void);
void synchronous(void);
void persistent(void);
void get_status(void);
void cancelled_receives(void);
void cancelled_sends(void);
void matched_probes(void);
void generalized(void);
void partitions(void);
void partition_details(void);
void partitions_from_a_thread(void);
void misuse(void);
void threads(void);
