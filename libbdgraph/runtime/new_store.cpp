#include "libbdgraph/runtime/new_store.hpp"

#include <fcntl.h>

#include "libbdgraph/base/appender.hpp"
#include "libbdgraph/base/team.hpp"

namespace bdgraph {
namespace {

class Leaders : public Team {
 public:
  explicit Leaders(const World& world) : Team(world.part, world.parts()), world_(world) {}

  void send(Bytes bytes, int to) const override { World::send(bytes, rank_of(to)); }
  Message receive(int from) const override { return World::receive(rank_of(from)); }
  Message shift(Bytes bytes, int step) const override {
    const int to = (member + step) % size;
    const int from = (member + size - step) % size;
    const MPI_Count sent = std::ssize(bytes);
    MPI_Count coming = 0;
    MPI_Sendrecv(&sent, 1, MPI_COUNT, to, kPlainTag, &coming, 1, MPI_COUNT, from, kPlainTag, world_.leaders,
                 MPI_STATUS_IGNORE);
    Message message(coming);
    MPI_Sendrecv_c(bytes.data(), sent, MPI_BYTE, to, kPlainTag, message.data(), coming, MPI_BYTE, from,
                   kPlainTag, world_.leaders, MPI_STATUS_IGNORE);
    return message;
  }

 private:
  int rank_of(int part) const { return world_.members[part][0]; }

  const World& world_;
};

// `path` leads to the first part's file on its own host only.
File copy_for_part(const Runtime& runtime, const std::string& path, uint64_t fingerprint,
                   bool is_on_that_host, File file) {
  const Leaders team(runtime.world);
  if (team.member != 0) {
    const bool is_there = is_on_that_host && Store::is_store(path) &&
                          Store(File::open(path, O_RDONLY)).fingerprint() == fingerprint;
    file = is_there ? File::open(path, O_RDONLY) : File();
  }
  const std::vector<uint8_t> has_it = team.share_value<uint8_t>(file ? 1 : 0);
  for (int to = 1; team.member == 0 && to < team.size; ++to) {
    if (has_it[to] == 0) team.send_file(file, 0, to);
  }
  if (file) return file;
  file = File::nameless(runtime.workspace.folder);
  Appender out(file, runtime.workspace.write_buffer_bytes());
  team.receive_stream(0, [&](Bytes bytes) { out.append(bytes); });
  out.finish();
  return file;
}

}  // namespace

void on_all_nodes(const Runtime& runtime, const std::function<void(const Workspace&)>& build) {
  if (!runtime.world.is_leader()) return;
  const Leaders team(runtime.world);
  Workspace workspace = runtime.workspace;
  if (team.size > 1) {
    workspace.team = &team;
    // The nodes must cut the same buckets.
    workspace.threads = std::ranges::min(team.share_value(workspace.threads));
  }
  build(workspace);
}

std::shared_ptr<const Store> make_store(const Runtime& runtime,
                                        const std::function<void(const File&, const Workspace&)>& build) {
  const World& world = runtime.world;
  const bool is_on_first_host = world.hosts()[world.part] == 0;
  File file;
  on_all_nodes(runtime, [&](const Workspace& workspace) {
    build(file = File::nameless(workspace.folder), workspace);
    uint64_t fingerprint =
        world.rank == 0 ? Store(File::open(file.process_path(), O_RDONLY)).fingerprint() : 0;
    MPI_Bcast(&fingerprint, 1, MPI_UINT64_T, 0, world.leaders);
    const std::string path = broadcast(file.process_path(), world.leaders);
    file = copy_for_part(runtime, path, fingerprint, is_on_first_host, std::move(file));
  });
  return open_in_part(world, std::move(file));
}

}  // namespace bdgraph
