#include "libbdgraph/store/selection.hpp"

#include "libbdgraph/store/block_writer.hpp"
#include "libbdgraph/store/each_edge.hpp"
#include "libbdgraph/store/edge_reader.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

void copy_vertices(const Store& store, Catalogue& catalogue, StoreWriter& writer) {
  for (const Block& block : store.blocks()) catalogue.blocks.push_back({block.first, block.rows});
  catalogue.in_weights.resize(store.blocks().size());
  catalogue.id_pages.resize(store.id_pages().size());
  catalogue.part_bounds.assign(store.part_bounds().begin(), store.part_bounds().end());
  catalogue.details.parts = store.parts();
  StoreWriter::Batch batch(writer);
  for (size_t block = 0; block < store.blocks().size(); ++block)
    batch.add(store.read(store.blocks()[block].ordinals), catalogue.blocks[block].ordinals);
  for (size_t page = 0; page < store.id_pages().size(); ++page) {
    batch.add(store.read(store.id_pages()[page].ids), catalogue.id_pages[page].ids);
    batch.add(store.read(store.id_pages()[page].indices), catalogue.id_pages[page].indices);
  }
  batch.flush();
}

std::vector<BlockCounts> copy_edges(const Store& store, const Selection& selection, Direction direction,
                                    BlockWriter writer) {
  constexpr int kBlocksAhead = 4;
  const std::vector<Visit> visits = visits_of_all(store.linked_blocks());
  EdgeReader reader(store, direction, 0, kBlocksAhead);
  reader.start(visits, true);
  std::vector<BlockCounts> counts;
  for (const Visit& visit : visits) {
    writer.begin(visit.block);
    for_each_edge(reader.next(), store.blocks()[visit.block].first, [&](Index from, Index to, double weight) {
      if (selection.takes(weight)) writer.add(from, to, weight);
    });
    counts.push_back(writer.end());
  }
  writer.flush();
  return counts;
}

}  // namespace

std::string Selection::describe_dropped(uint64_t edges) const {
  std::string text = "; dropped " + counted(edges, "edge") + " with a weight";
  if (least > -HUGE_VAL) append_number(least, text += " below ");
  if (most < HUGE_VAL) append_number(most, text += least > -HUGE_VAL ? " or above " : " above ");
  return text;
}

void check_selection(const Store& store, const Selection& selection) {
  if (!selection.limits_weights()) return;
  if (const std::string doubt = store.text(store.details().doubt); !doubt.empty())
    throw UsageError(store.file().name() + " has no weights to select by; import it again with --weighted");
  if (!store.has_weights_for(kIn)) {
    throw UsageError(store.file().name() +
                     " is from an older bdgraph, which cannot be filtered by weight; import the graph again");
  }
}

void write_selection(const Store& store, const Selection& selection, const File& file,
                     const Workspace& workspace) {
  check_selection(store, selection);
  Catalogue catalogue;
  catalogue.describe_as(store);
  catalogue.details.simple = selection.simple || store.details().simple != 0 ? 1 : 0;
  StoreWriter writer(file, workspace.write_buffer_bytes());
  copy_vertices(store, catalogue, writer);
  const auto copy = [&](Direction direction) {
    return copy_edges(store, selection, direction, {catalogue, direction, writer, workspace});
  };
  if (store.summary().directed != 0) copy(kIn);
  count_edges(catalogue, copy(kOut), 0);
  if (selection.limits_weights())
    catalogue.reading += selection.describe_dropped(store.summary().edges - catalogue.summary.records);
  if (selection.least >= 0) catalogue.first_negative.clear();
  writer.finish(catalogue);
}

}  // namespace bdgraph
