/* The whole of a library that has MPICH's SONAME and depends on libbdmpi, which has the symbols. */
extern const int bdmpi_stand_in;
const int bdmpi_stand_in = 1;
