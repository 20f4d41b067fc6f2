/* The whole of a library that has MPICH's SONAME and depends on libbdmpi, which has the symbols. */
typedef int BdmpiStandIn;
