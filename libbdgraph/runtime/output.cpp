#include "libbdgraph/runtime/output.hpp"

#include "libbdgraph/base/events.hpp"
#include "libbdgraph/base/text.hpp"

namespace bdgraph {
namespace {

// Parquet's readers prefer signed numbers, and the last id is the highest.
Cell blank_id(const Store& store) {
  const Summary& summary = store.summary();
  if (summary.ids == IdKind::kName) return std::string_view();
  return summary.ids == IdKind::kUnsigned && store.id(summary.vertices - 1).number > INT64_MAX
             ? Cell(uint64_t{0})
             : Cell(int64_t{0});
}

}  // namespace

Output::Output(const Runtime& runtime, Destination destination)
    : runtime_(runtime), destination_(std::move(destination)) {
  if (runtime.world.rank == 0) file_.emplace(destination_, runtime.workspace.write_buffer_bytes());
}

// The ranks of part 0 format pages of ids in turn, and rank 0 writes them.
uint64_t Output::write(const Store& store, const Table& table) {
  constexpr size_t kPagesAhead = 64;
  const marks::Region region("write");
  const World& world = runtime_.world;
  std::vector<Field> fields{{"id", Label{}}};
  fields.insert(fields.end(), table.fields.begin(), table.fields.end());
  std::vector<Cell> cells(fields.size());
  begin(store, std::move(fields));
  const auto add_vertex = [&](Index vertex, Ordinal ordinal) {
    cells[0] = Label{ordinal};
    if (table.fill(vertex, std::span(cells).subspan(1))) add_row(cells);
  };

  if (file_ && table.rows) {
    for (const auto [vertex, ordinal] : *table.rows) add_vertex(vertex, ordinal);
  }
  const std::span pages = store.id_pages();
  for (size_t page = 0; world.part == 0 && !table.rows && page < pages.size(); ++page) {
    const int rank = world.members[0][page % world.locals()];
    if (rank == world.rank) {
      if (const size_t later = page + kPagesAhead * world.locals(); later < pages.size()) {
        store.read_ahead(pages[later].ids);
        store.read_ahead(pages[later].indices);
      }
      Ordinal ordinal = page * kIdsInPage;
      for (const Index vertex : store.indices(page)) add_vertex(vertex, ordinal++);
    }
    pass_on(rank);
    if (file_) report_progress("writing", page, pages.size());
    // Or the others would run ahead of a slow disk, and their text would be buffered.
    if ((page + 1) % (kPagesAhead * world.locals()) == 0) world.sync();
  }
  return end();
}

void Output::begin(const Store& store, std::vector<Field> fields) {
  store_ = &store;
  last_ids_.resize(fields.size());
  format_.emplace(destination_.suffix(), std::move(fields), blank_id(store));
  if (file_) format_->append_header(text_);
  pass_on(0);
}

void Output::add_row(std::span<Cell> cells) {
  for (size_t i = 0; i < cells.size(); ++i) {
    const auto* label = std::get_if<Label>(&cells[i]);
    if (label == nullptr) continue;
    if (last_ids_[i].first != *label) {
      last_ids_[i] = last_ids_[0].first == *label
                         ? last_ids_[0]
                         : std::pair(std::optional(*label), cell_of(store_->id(static_cast<Ordinal>(*label)),
                                                                    store_->summary().ids));
    }
    cells[i] = last_ids_[i].second;
  }
  format_->append_row(cells, text_);
  ++rows_;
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
