/* The whole of a library that has MPICH's SONAME and depends on libbdmpi, which has the symbols. */
extern const int kBdmpiStandIn;
const int kBdmpiStandIn = 1;
