/* Sums the ranks in a session. usage: sessions ORDER, whose letters say what to do in turn: i for MPI_Init, f
 * for MPI_Finalize, s to start a session, u to use the latest one, and e to end it. Rank 0 prints each sum.
 */
#include <mpi.h>
#include <stdio.h>

static void use(MPI_Session session) {
  char name[MPI_MAX_PSET_NAME_LEN];
  char size[16];
  int length = sizeof name;
  int found = 0;
  int rank = 0;
  int sum = 0;
  MPI_Info info = MPI_INFO_NULL;
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, &length, name);
  MPI_Session_get_pset_info(session, name, &info);
  MPI_Info_get(info, "mpi_size", sizeof size - 1, size, &found);
  MPI_Info_free(&info);
  const int refused = MPI_Group_from_session_pset(session, "no://such", &group) != MPI_SUCCESS;
  MPI_Group_from_session_pset(session, name, &group);
  MPI_Comm_create_from_group(group, "sum", MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm);
  MPI_Group_free(&group);
  MPI_Comm_rank(comm, &rank);
  MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, comm);
  const int returns = MPI_Send(&sum, 1, MPI_INT, 1000, 0, comm) != MPI_SUCCESS;
  MPI_Comm_free(&comm);
  if (rank == 0) printf("%s of %s: %d, errors %d %d\n", name, found ? size : "?", sum, refused, returns);
}

int main(int argc, char** argv) {
  MPI_Session sessions[8];
  int open = 0;
  for (const char* step = argv[1]; *step != '\0'; ++step) {
    if (*step == 'i') MPI_Init(&argc, &argv);
    if (*step == 'f') MPI_Finalize();
    if (*step == 's') MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &sessions[open++]);
    if (*step == 'u' && open > 0) use(sessions[open - 1]);
    if (*step == 'e' && open > 0) MPI_Session_finalize(&sessions[--open]);
  }
  return 0;
}
