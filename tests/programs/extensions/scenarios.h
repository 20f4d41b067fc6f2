/* Scenarios for what only BDMPI has. Each checks its own results, and ends the job at the first wrong one. */
#pragma once

#include <bdmpi.h>

#define CHECK(condition) check((condition), #condition, __FILE__, __LINE__)
void check(int holds, const char* condition, const char* file, int line);

/* Whether `code` has that class, and a string that holds `words`. */
int is_error(int code, int error_class, const char* words);

extern int rank;
extern int size;

void size_t_calls(void);
void placement(void);
void split_reduce(void);
void merge(void);
void known_answers(void);
void constructors(void);
void churn_constructors(void);
void polls_among_stale_calls(void);
void request_passed_twice(void);
void memory(void);
void critical_section(const char* folder);
void same_bits(void);
void churn(void);
void running_ahead(void);
void mismatch(const char* what);
