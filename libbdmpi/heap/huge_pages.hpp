// Whether a file system can cache a file in huge pages. Never allocates.
#pragma once

namespace bdmpi::heap {

// Tries it on a new file in the folder. False too if there is no room for the attempt.
bool gives_huge_pages(const char* folder);

}  // namespace bdmpi::heap
