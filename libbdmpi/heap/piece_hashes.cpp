#include "libbdmpi/heap/piece_hashes.hpp"

#include <sys/mman.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "common/linux.hpp"

namespace bdmpi::heap {
namespace {

XXH128_hash_t* hashes = nullptr;
uint64_t seed = 0;  // Random, so that no input can be made to collide.

XXH128_hash_t hash_of(Space& space, uint64_t index, uint64_t piece) {
  return XXH3_128bits_withSeed(space.address_of(index * kExtentPages) + piece * kPieceBytes, kPieceBytes,
                               seed);
}

}  // namespace

bool prepare_hashes(Space& space) {
  if (hashes != nullptr) return true;
  if (sys::getrandom(&seed, sizeof seed, sys::kRandomWithoutWaiting) != sizeof seed) return false;
  const uint64_t bytes =
      space.table().capacity_pages() / kExtentPages * kExtentPieces * sizeof(XXH128_hash_t);
  void* table =
      sys::raw_mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE);
  if (table == MAP_FAILED) return false;
  sys::raw_madvise(table, bytes, MADV_NOHUGEPAGE);
  hashes = static_cast<XXH128_hash_t*>(table);
  return true;
}

void remember_pieces(Space& space, uint64_t index) {
  for (uint64_t piece = 0; piece < kExtentPieces; ++piece)
    hashes[index * kExtentPieces + piece] = hash_of(space, index, piece);
}

bool has_piece_changed(Space& space, uint64_t index, uint64_t piece) {
  return XXH128_isEqual(hashes[index * kExtentPieces + piece], hash_of(space, index, piece)) == 0;
}

}  // namespace bdmpi::heap
