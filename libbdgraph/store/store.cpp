#include "libbdgraph/store/store.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <numeric>

#include "libbdgraph/io/parser.hpp"
#include "libbdgraph/store/id_page.hpp"
#include "support/error.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace bdgraph {

bool Store::is_store(const std::string& path) {
  if (!is_plain_file(path)) return false;
  std::array<char, 8> magic{};
  File::open(path, O_RDONLY).read_at(0, std::as_writable_bytes(std::span(magic)));
  return magic == kStoreMagic;
}

Store::Store(File file) : file_(std::move(file)) {
  if (file_.size() < sizeof(StoreHeader) + sizeof(StoreTrailer)) fail("is cut short");
  mapping_ = Buffer::of_file(file_.fd(), file_.size());
  version_ = load<StoreHeader>(mapping_.data()).version;
  if (version_ == 0 || version_ > kStoreVersion) {
    throw Error(file_.name() + " has format version " + std::to_string(version_) +
                ", and this bdgraph reads versions up to " + std::to_string(kStoreVersion));
  }
  open_catalogue();
  madvise(mapping_.data(), mapping_.size(), MADV_RANDOM);
  for (uint32_t block = 0; block < blocks_.size(); ++block) {
    first_blocks_.resize(units_for(uint64_t{blocks_[block].first} + blocks_[block].rows, kVerticesAHint),
                         block);
  }
}

void Store::open_catalogue() {
  const uint64_t end = mapping_.size() - sizeof(StoreTrailer);
  const auto trailer = load<StoreTrailer>(mapping_.data() + end);
  if (trailer.magic != kStoreMagic) fail("is cut short");
  const uint64_t start = trailer.catalogue_offset;
  if (start > end || end - start < sizeof(Summary) || start % alignof(Summary) != 0 ||
      checksum({mapping_.data() + start, end - start}) != trailer.catalogue_checksum) {
    fail("has a damaged catalogue");
  }
  summary_ = reinterpret_cast<const Summary*>(mapping_.data() + start);
  const uint64_t pages = units_for(summary_->vertices, kIdsInPage);
  const std::byte* at = mapping_.data() + start + sizeof(Summary);
  const std::byte* const stop = mapping_.data() + end;
  const auto take = [&]<class T>(std::span<const T>& table, uint64_t count) {
    if (count > (stop - at) / sizeof(T)) fail("has a damaged catalogue");
    table = {reinterpret_cast<const T*>(std::exchange(at, at + count * sizeof(T))), count};
  };
  take(blocks_, summary_->blocks);
  take(id_pages_, pages);
  if (version_ >= 3) {
    std::span<const Details> details;
    take(details, 1);
    details_ = details.data();
    take(in_weights_, summary_->blocks);
  } else {
    old_details_ = {.repeats = summary_->records - summary_->self_loops - summary_->edges, .simple = 1};
  }
  take(part_bounds_, (stop - at) / sizeof(uint32_t));
  const bool has_parts = version_ == 2 || details().parts != 0;
  if (has_parts ? part_bounds_.size() < 2 : !part_bounds_.empty()) fail("has a damaged catalogue");
  linked_blocks_ = std::ranges::lower_bound(blocks_, summary_->linked, {}, &Block::first) - blocks_.begin();
  if (has_parts && (part_bounds_.front() != 0 || part_bounds_.back() != linked_blocks_ ||
                    !std::ranges::is_sorted(part_bounds_))) {
    fail("has a damaged catalogue");
  }
  verified_.resize((end - start) / sizeof(Piece));
}

void Store::fail(const std::string& cause) const {
  throw Error("the store " + file_.name() + " " + cause + "; import the graph again");
}

size_t Store::place_of(const Piece& piece) const {
  return (reinterpret_cast<const char*>(&piece) - reinterpret_cast<const char*>(summary_)) / sizeof(Piece);
}

void Store::verify(const Piece& piece, Bytes bytes) const {
  if (bytes.size() != piece.bytes ||
      (piece.bytes > 0 && static_cast<uint32_t>(checksum(bytes)) != piece.checksum)) {
    fail("is damaged in the " + grouped(piece.bytes) + " bytes from offset " + grouped(piece.offset));
  }
  verified_[place_of(piece)] = true;
}

Bytes Store::read(const Piece& piece) const {
  const Bytes bytes{mapping_.data() + piece.offset, piece.bytes};
  if (!is_verified(piece)) {
    read_ahead(piece);
    verify(piece, bytes);
  }
  return bytes;
}

void Store::read_ahead(const Piece& piece) const {
  // Advice would take longer than the use of a small piece that was read before.
  if (piece.bytes <= 2 * kPage && is_verified(piece)) return;
  file_.read_ahead(piece.offset, piece.bytes);
}

std::vector<const Piece*> Store::pieces() const {
  std::vector<const Piece*> all;
  for (const Block& b : blocks_) {
    all.insert(all.end(), {&b.ordinals, &b.ends[kOut], &b.ends[kIn], &b.neighbours[kOut], &b.neighbours[kIn],
                           &b.weights});
  }
  for (const IdPage& page : id_pages_) all.insert(all.end(), {&page.ids, &page.indices});
  return all;
}

void Store::verify_all(Progress& progress) const {
  std::vector<const Piece*> all = pieces();
  all.insert(all.end(), {&summary_->origin, &summary_->first_negative});
  if (details_ != nullptr) all.insert(all.end(), {&details_->reading, &details_->doubt});
  for (const Piece& piece : in_weights_) all.push_back(&piece);
  std::ranges::sort(all, {}, &Piece::offset);
  progress.begin("checking", mapping_.size());
  std::vector<std::byte> bytes;
  for (const Piece* piece : all) {
    bytes.resize(std::min<uint64_t>(piece->bytes, kLongPiece));
    verify(*piece, piece->bytes > kLongPiece ? Bytes(mapping_.data() + piece->offset, piece->bytes)
                                             : Bytes(bytes).first(file_.read_at(piece->offset, bytes)));
    progress.advance(piece->bytes);
  }
}

uint64_t Store::fingerprint() const {
  if (fingerprint_) return *fingerprint_;
  uint64_t hash = mix(2 * summary_->vertices + summary_->directed);
  for (const Piece* piece : pieces()) hash = mix(hash + piece->checksum);
  return fingerprint_.emplace(hash);
}

std::string Store::text(const Piece& piece) const {
  if (piece.bytes == 0) return "";
  return {reinterpret_cast<const char*>(read(piece).data()), piece.bytes};
}

Rows Store::rows(const Block& block, Direction direction) const {
  direction = stored(direction);
  return {block.rows, block.edges[direction], read(block.ends[direction]), read(block.neighbours[direction])};
}

std::vector<uint32_t> Store::degrees(const Block& block, Direction direction) const {
  direction = stored(direction);
  if (block.edges[direction] == 0) return std::vector<uint32_t>(block.rows);
  std::vector<uint32_t> ends = PackedList(read(block.ends[direction]), block.rows).all();
  std::adjacent_difference(ends.begin(), ends.end(), ends.begin());
  return ends;
}

std::vector<Ordinal> Store::ordinals(const Block& block) const {
  return PackedList(read(block.ordinals), block.rows).all();
}

Ordinal Store::ordinal(Index vertex) const {
  const Block& block = blocks_[block_of(vertex)];
  return PackedList(read(block.ordinals), block.rows).step_at(vertex - block.first).second;
}

uint32_t Store::ids_in(size_t page) const {
  return std::min<uint64_t>(kIdsInPage, summary_->vertices - page * kIdsInPage);
}

Id Store::id(Ordinal ordinal) const {
  const size_t page = ordinal / kIdsInPage;
  return id_in_page(read(id_pages_[page].ids), summary_->ids, ids_in(page), ordinal % kIdsInPage);
}

std::string Store::id_text(Ordinal ordinal) const {
  const Id found = id(ordinal);
  std::string text(found.name);
  if (text.empty()) append_id(found, summary_->ids, text);
  return text;
}

std::vector<Index> Store::indices(size_t page) const {
  return PackedList(read(id_pages_[page].indices), ids_in(page)).all();
}

std::optional<Index> Store::find(std::string_view text) const {
  Id wanted{0, text};
  if (summary_->ids != IdKind::kName) {
    const std::optional number = parse_id_number(text);
    const bool is_negative =
        number && summary_->ids == IdKind::kSigned && static_cast<int64_t>(number->bits) < 0;
    if (!number || number->negative != is_negative) return std::nullopt;
    wanted = {number->bits};
  }
  const auto key = [bias = order_bias(summary_->ids)](Id id) { return std::pair(id.number ^ bias, id.name); };
  uint64_t low = 0;
  for (uint64_t high = summary_->vertices; low < high;) {
    const uint64_t middle = (low + high) / 2;
    key(id(middle)) < key(wanted) ? low = middle + 1 : high = middle;
  }
  if (low == summary_->vertices || id(low) != wanted) return std::nullopt;
  return indices(low / kIdsInPage)[low % kIdsInPage];
}

}  // namespace bdgraph
