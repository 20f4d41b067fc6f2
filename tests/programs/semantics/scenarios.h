/* Scenarios in plain MPI whose output does not depend on timing, so that MPICH's is the right one. */
#pragma once

#include <mpi.h>
#include <stddef.h>

extern int rank;
extern int size;

/* Prints a line, after the rank. */
void say(const char* format, ...) __attribute__((format(printf, 1, 2)));

unsigned digest(const void* data, size_t bytes);
int class_of(int code);

/* Ints that differ with the rank, the salt and their place. The caller frees them. */
int* numbers(size_t count, int salt);

void point_to_point(void);
void completion(void);
void truncation(void);
void threads(void);
void collectives(void);
void communicators(void);
void groups(void);
void topologies(void);
void reductions(void);
void datatypes(void);
void user_ops(void);
void attributes(void);
void files(void);
void objects(void);
void invalid_arguments(void);
void error_handlers(void);
void leniency(void);
