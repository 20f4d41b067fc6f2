// Every part of the project uses the names of support/ as its own.
#pragma once

namespace support {}

namespace bdmpi {
using namespace support;
}
namespace bdgraph {
using namespace support;
}
namespace bdprof {
using namespace support;
}
