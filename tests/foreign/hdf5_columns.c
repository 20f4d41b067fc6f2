/* Parallel HDF5: each rank writes a band of columns of two data sets, one of them chunked and compressed, and
 * then reads a band of rows. usage: hdf5_columns FILE. Prints "ok". */
#include <hdf5.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { kRows = 1024, kBand = 3072 };

static long failures;

static hid_t checked(hid_t result) {
  failures += result < 0;
  return result;
}

static void transfer(hid_t set, int writing, const hsize_t start[2], const hsize_t shape[2], long* data) {
  const hid_t in_file = checked(H5Dget_space(set));
  const hid_t in_memory = checked(H5Screate_simple(2, shape, NULL));
  const hid_t how = checked(H5Pcreate(H5P_DATASET_XFER));
  checked(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, shape, NULL));
  checked(H5Pset_dxpl_mpio(how, H5FD_MPIO_COLLECTIVE));
  checked(writing ? H5Dwrite(set, H5T_NATIVE_LONG, in_memory, in_file, how, data)
                  : H5Dread(set, H5T_NATIVE_LONG, in_memory, in_file, how, data));
  H5Pclose(how);
  H5Sclose(in_memory);
  H5Sclose(in_file);
}

/* Writes or checks the first `rows` rows. */
static void use_set(hid_t file, const char* name, hsize_t rows, int compressed, int writing, long* data) {
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const hsize_t whole[2] = {rows, (hsize_t)kBand * size};
  const hsize_t shape[2] = {writing ? rows : rows / size, writing ? kBand : whole[1]};
  const hsize_t start[2] = {writing ? 0 : rank * shape[0], writing ? rank * shape[1] : 0};
  const hsize_t chunk[2] = {8, 2000};
  const hid_t space = checked(H5Screate_simple(2, whole, NULL));
  const hid_t layout = checked(H5Pcreate(H5P_DATASET_CREATE));
  if (compressed) checked(H5Pset_chunk(layout, 2, chunk) | H5Pset_deflate(layout, 1));
  const hid_t set =
      checked(writing ? H5Dcreate2(file, name, H5T_NATIVE_LONG, space, H5P_DEFAULT, layout, H5P_DEFAULT)
                      : H5Dopen2(file, name, H5P_DEFAULT));
  if (!writing) transfer(set, 0, start, shape, data);
  for (hsize_t i = 0; i < shape[0] * shape[1]; ++i) {
    const long value = (long)((start[0] + i / shape[1]) * whole[1] + start[1] + i % shape[1]);
    if (writing) data[i] = value;
    failures += data[i] != value;
  }
  if (writing) transfer(set, 1, start, shape, data);
  checked(H5Dclose(set));
  H5Pclose(layout);
  H5Sclose(space);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  long* data = calloc((size_t)kRows * kBand, sizeof(long));
  const hid_t access = checked(H5Pcreate(H5P_FILE_ACCESS));
  checked(H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL));
  for (int writing = 1; writing >= 0; --writing) {
    const hid_t file = checked(writing ? H5Fcreate(argv[1], H5F_ACC_TRUNC, H5P_DEFAULT, access)
                                       : H5Fopen(argv[1], H5F_ACC_RDONLY, access));
    use_set(file, "plain", kRows, 0, writing, data);
    use_set(file, "compressed", 16, 1, writing, data);
    checked(H5Fclose(file));
  }
  H5Pclose(access);
  free(data);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Finalize();
  if (rank == 0 && failures == 0) puts("ok");
  return failures != 0;
}
