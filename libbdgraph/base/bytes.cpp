#include "libbdgraph/base/bytes.hpp"

#include <xxhash.h>

namespace bdgraph {

uint64_t checksum(Bytes bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

}  // namespace bdgraph
