// Conversions between C's handles and Fortran's or plain integers. The header that BDMPI is built on has
// macros for them, or lacks them; programs that were built on a later MPICH call functions.
#define BDMPI_CONVERSION(name)                                                      \
  __attribute__((visibility("default"))) int P##name(int handle) { return handle; } \
  __attribute__((visibility("default"), weak, alias("P" #name))) int name(int handle);

#define BDMPI_CONVERSIONS(kind)        \
  BDMPI_CONVERSION(MPI_##kind##_c2f)   \
  BDMPI_CONVERSION(MPI_##kind##_f2c)   \
  BDMPI_CONVERSION(MPI_##kind##_toint) \
  BDMPI_CONVERSION(MPI_##kind##_fromint)

extern "C" {
BDMPI_CONVERSIONS(Comm)
BDMPI_CONVERSIONS(Errhandler)
BDMPI_CONVERSIONS(Group)
BDMPI_CONVERSIONS(Info)
BDMPI_CONVERSIONS(Message)
BDMPI_CONVERSIONS(Op)
BDMPI_CONVERSIONS(Request)
BDMPI_CONVERSIONS(Session)
BDMPI_CONVERSIONS(Type)
BDMPI_CONVERSIONS(Win)
}
