#include "libbdgraph/runtime/output.hpp"

#include <numeric>

#include "libbdgraph/base/events.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

// Most files number their vertices without gaps, and then no id need be read.
bool has_consecutive_ids(const Store& store) {
  const Summary& summary = store.summary();
  return summary.ids != IdKind::kName &&
         store.id(summary.vertices - 1).number - store.id(0).number == summary.vertices - 1;
}

}  // namespace

// Parquet's readers prefer signed numbers, and the last id is the highest.
Field id_field(std::string name, const Store& store) {
  const Summary& summary = store.summary();
  const bool is_high = summary.ids == IdKind::kUnsigned && store.id(summary.vertices - 1).number > INT64_MAX;
  return {std::move(name),
          summary.ids == IdKind::kName ? cells::Kind::kText
          : is_high                    ? cells::Kind::kUnsigned
                                       : cells::Kind::kSigned,
          true};
}

void add_ids(const Store& store, std::span<const uint64_t> ordinals, Strip& strip) {
  if (ordinals.empty()) return;
  if (has_consecutive_ids(store)) {
    const uint64_t first = store.id(0).number;
    std::ranges::transform(ordinals, strip.add_numbers(ordinals.size()).begin(),
                           [&](uint64_t ordinal) { return first + ordinal; });
    return;
  }
  std::pair<uint64_t, Id> last{UINT64_MAX, {}};
  for (const uint64_t ordinal : ordinals) {
    if (ordinal != last.first) last = {ordinal, store.id(ordinal)};
    add_id(last.second, strip);
  }
}

Output::Output(const Runtime& runtime, Destination destination)
    : runtime_(runtime), destination_(std::move(destination)) {
  if (runtime.world.rank == 0) file_.emplace(destination_, runtime.workspace.write_buffer_bytes());
}

// The ranks of part 0 format pages of ids in turn, and rank 0 writes them.
uint64_t Output::write(const Store& store, const Table& table) {
  constexpr size_t kPagesAhead = 64;
  const marks::Region region("write");
  const World& world = runtime_.world;
  std::vector<Field> fields{id_field("id", store)};
  fields.insert(fields.end(), table.fields.begin(), table.fields.end());
  begin(std::move(fields));
  std::vector<Index> vertices;
  const auto add_vertices = [&] {
    table.fill(vertices, strips().subspan(1));
    add_rows();
    vertices.clear();
  };

  for (size_t row = 0; file_ && table.rows && row < table.rows->size(); ++row) {
    add_id(store.id((*table.rows)[row].ordinal), strips_[0]);
    vertices.push_back((*table.rows)[row].vertex);
    if (vertices.size() == kIdsInPage || row + 1 == table.rows->size()) add_vertices();
  }
  const std::span pages = store.id_pages();
  std::vector<uint64_t> ordinals;
  for (size_t page = 0; world.part == 0 && !table.rows && page < pages.size(); ++page) {
    const int rank = world.members[0][page % world.locals()];
    if (rank == world.rank) {
      if (const size_t later = page + kPagesAhead * world.locals(); later < pages.size()) {
        if (!has_consecutive_ids(store)) store.read_ahead(pages[later].ids);
        store.read_ahead(pages[later].indices);
      }
      vertices = store.indices(page);
      ordinals.resize(vertices.size());
      std::iota(ordinals.begin(), ordinals.end(), page * kIdsInPage);
      if (table.has_row) {
        std::erase_if(ordinals, [&](uint64_t each) { return !table.has_row(vertices[each % kIdsInPage]); });
        for (size_t row = 0; row < ordinals.size(); ++row)
          vertices[row] = vertices[ordinals[row] % kIdsInPage];
        vertices.resize(ordinals.size());
      }
      add_ids(store, ordinals, strips_[0]);
      add_vertices();
    }
    pass_on(rank);
    if (file_) report_progress("writing", page, pages.size());
    // Or the others would run ahead of a slow disk, and their text would be buffered.
    if ((page + 1) % (kPagesAhead * world.locals()) == 0) world.sync();
  }
  return end();
}

void Output::begin(std::vector<Field> fields) {
  for (const Field& field : fields) strips_.push_back({field.kind});
  format_.emplace(destination_.suffix(), std::move(fields));
  if (file_) format_->append_header(text_);
  pass_on(0);
}

void Output::add_rows() {
  format_->append_rows(strips_, text_);
  rows_ += strips_[0].size();
  for (Strip& strip : strips_) strip.clear();
  if (file_ && text_.size() > kMiB) pass_on(0);
}

void Output::pass_on(int rank) {
  if (rank == runtime_.world.rank) {
    file_ ? file_->append(contents_of(text_)) : World::send(contents_of(text_), 0);
    text_.clear();
  } else if (file_) {
    file_->append(World::receive(rank));
  }
}

uint64_t Output::end() {
  pass_on(0);
  if (file_) file_->commit();
  std::array<uint64_t, 2> totals{rows_, format_->formulas()};
  runtime_.world.combine(totals, MPI_SUM);
  if (totals[1] != 0) {
    runtime_.note("a spreadsheet would run " + counted(totals[1], "name") +
                  " as a formula, so an apostrophe stands before each; other formats have them unchanged");
  }
  return totals[0];
}

}  // namespace bdgraph
