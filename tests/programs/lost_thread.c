/* usage: lost_thread HOW. A thread fails to spawn and ends, and the main thread then goes on as HOW says. */
#include <mpi.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Several times as long as the library takes to find that no thread can go on. */
enum { kSeconds = 2 };

static sem_t workers_started;

static void* spawn(void* unused) {
  MPI_Comm workers;
  char error[MPI_MAX_ERROR_STRING];
  int length = 0;
  MPI_Error_string(MPI_Comm_spawn("true", MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_SELF, &workers,
                                  MPI_ERRCODES_IGNORE),
                   error, &length);
  puts(error);
  return unused;
}

static void* stand_in_for_workers(void* unused) {
  sleep(kSeconds);
  sem_post(&workers_started);
  return unused;
}

int main(int argc, char** argv) {
  int provided = 0;
  pthread_t thread;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  sem_init(&workers_started, 0, 0);
  pthread_create(&thread, NULL, spawn, NULL);
  pthread_join(thread, NULL);

  const char* how = argv[1];
  if (strcmp(how, "waits") == 0) sem_wait(&workers_started);
  if (strcmp(how, "deadlocks") == 0) MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (strcmp(how, "falls_back") == 0) {
    sem_timedwait(&workers_started, &(struct timespec){.tv_sec = time(NULL) + kSeconds + 1});
    pthread_create(&thread, NULL, stand_in_for_workers, NULL);
    sem_wait(&workers_started);
    pthread_join(thread, NULL);
  }
  MPI_Finalize();
  pthread_exit(NULL);
}
