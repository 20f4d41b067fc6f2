// Typed buffers with seeded contents, and the digest of what a step saw.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "tests/programs/random/draw.hpp"

struct Type {
  const char* name;
  MPI_Datatype handle;
  int extent;
  int largest_message;  // In bytes.
  void (*store)(std::byte* element, uint64_t random);
  uint64_t (*load)(const std::byte* element);  // The value alone: MPI need not carry padding.
  std::vector<MPI_Op> ops;                     // Those whose result is exact in any order.

  // A count of which `blocks` times as many fit in the largest message.
  int draw_count(Draw& draw, int blocks = 1) const { return draw.bytes(largest_message / blocks) / extent; }
};

const Type& draw_type(Draw& draw);

// Ends the job unless `condition` holds.
void require(bool condition, const std::string& what);

class Digest {
 public:
  void add(uint64_t word) { value_ = SplitMix::mix(value_ + 0x9e3779b97f4a7c15) ^ word; }
  uint64_t value() const { return SplitMix::mix(value_); }

 private:
  uint64_t value_ = 0;
};

// Starts full of seeded values, with a few more past the end, so its digest also shows writes that should not
// have been made.
class Buffer {
 public:
  Buffer(const Type& type, int count, uint64_t seed);

  void* data() { return bytes_.data(); }
  int count() const { return count_; }
  uint64_t digest() const;

  // Drops all but the first elements, where MPI leaves the others undefined.
  void keep(int count) { bytes_.resize(static_cast<size_t>(count_ = count) * type_->extent); }

 private:
  const Type* type_;
  int count_;
  std::vector<std::byte> bytes_;
};
