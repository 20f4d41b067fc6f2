/* One-sided scenarios. Each checks its own results, and holds under any MPI unless it says otherwise. */
#pragma once

#include <mpi.h>
#include <stddef.h>

extern int rank;
extern int size;

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
void check(int holds, const char* condition, const char* file, int line);

/* A window of longs on all ranks. `starts` has each rank's displacement of its first, and `step` that of one.
 */
typedef struct {
  MPI_Win win;
  long* memory;
  MPI_Aint* starts;
  MPI_Aint step;
  int flavor;
} Longs;

/* The flavour is create, allocate, shared or dynamic. The memory is not touched. */
Longs make_longs(const char* flavor, size_t count);
void free_longs(Longs* longs);
MPI_Aint place_of(const Longs* longs, int target, size_t index);

/* Each takes the words after its name. */
void random_epochs(char** words);
void contention(char** words);
void busy_targets(char** words);
void relay(char** words);
void flags(char** words);
void waiting_origins(char** words);
void many_windows(char** words);
void many_accesses(char** words);
void long_epochs(char** words);
void threads(char** words);
void fill_others(char** words);
void empty_parts(char** words);
void shared_table(char** words);
void mistakes(char** words);
void unattached(char** words);
