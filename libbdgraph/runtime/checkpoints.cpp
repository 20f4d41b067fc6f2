#include "libbdgraph/runtime/checkpoints.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <filesystem>

#include "libbdgraph/base/appender.hpp"
#include "support/error.hpp"
#include "support/new_file.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

constexpr std::array<char, 8> kMagic{'\x89', 'B', 'D', 'G', 'C', 'K', 'P', 'T'};
constexpr uint64_t kVersion = 2;
constexpr uint64_t kJobKey = UINT64_MAX - 1;
constexpr uint64_t kMilestoneKey = UINT64_MAX;

struct Header {
  std::array<char, 8> magic = kMagic;
  uint64_t version = kVersion;
};

std::string path_in(const std::string& folder) { return folder + "/bdgraph.checkpoint"; }

}  // namespace

void check_resumable(const CheckpointOptions& options) {
  const std::string path = path_in(options.folder);
  if (!options.folder.empty() && !options.resume && std::filesystem::exists(path))
    throw Error(path + " exists; pass --resume to go on from it, or remove it");
}

bool resumes_version_one(const CheckpointOptions& options) {
  if (!options.resume || options.folder.empty() || !is_plain_file(path_in(options.folder))) return false;
  Header header{{}, 0};
  File::open(path_in(options.folder), O_RDONLY).read_at(0, std::as_writable_bytes(std::span(&header, 1)));
  return header.magic == kMagic && header.version == 1;
}

Checkpoint::Checkpoint(const std::string& path) : file_(File::open(path, O_RDONLY)) {
  Header header{{}, 0};
  Entry table{};
  file_.read_at(0, std::as_writable_bytes(std::span(&header, 1)));
  if (header.magic != kMagic || file_.size() < sizeof header + sizeof table) fail();
  if (version_ = header.version; version_ == 0 || version_ > kVersion) {
    throw Error(path + " has format version " + std::to_string(header.version) +
                ", and this bdgraph reads versions up to " + std::to_string(kVersion));
  }
  file_.read_at(file_.size() - sizeof table, std::as_writable_bytes(std::span(&table, 1)));
  const std::vector<std::byte> bytes = read(table);
  for (size_t at = 0; at + sizeof(Entry) <= bytes.size(); at += sizeof(Entry))
    entries_.push_back(load<Entry>(&bytes[at]));
  milestone_ = load<Milestone>(record(kMilestoneKey).data());
}

std::optional<Checkpoint> Checkpoint::find(const CheckpointOptions& options, const std::string& job) {
  const std::string path = path_in(options.folder);
  if (options.folder.empty() || !std::filesystem::exists(path)) return std::nullopt;
  check_resumable(options);
  Checkpoint checkpoint(path);
  const std::vector<std::byte> bytes = checkpoint.record(kJobKey);
  if (const std::string theirs(reinterpret_cast<const char*>(bytes.data()), bytes.size()); theirs != job) {
    throw Error(path + " is from another job:\n  there: " + theirs + "\n  here:  " + job);
  }
  return checkpoint;
}

std::vector<std::byte> Checkpoint::read(const Entry& entry) const {
  if (entry.bytes > file_.size() || entry.offset > file_.size()) fail();
  std::vector<std::byte> bytes(entry.bytes);
  if (file_.read_at(entry.offset, bytes) < bytes.size() || checksum(bytes) != entry.checksum) fail();
  return bytes;
}

std::vector<std::byte> Checkpoint::record(uint64_t key) const {
  const auto entry = std::ranges::lower_bound(entries_, key, {}, &Entry::key);
  if (entry == entries_.end() || entry->key != key) fail();
  return read(*entry);
}

void Checkpoint::fail() const { throw Error(file_.name() + " is damaged; remove it to start again"); }

Checkpoints::Checkpoints(const World& world, CheckpointOptions options, std::string job)
    : world_(world), options_(std::move(options)), job_(std::move(job)) {
  if (options_.folder.empty()) return;
  if (world.rank == 0) {
    std::error_code error;
    std::filesystem::create_directories(options_.folder, error);
    if (error) throw Error("cannot make the folder " + options_.folder + ": " + error.message());
    lock_ = File::open(options_.folder, O_RDONLY | O_DIRECTORY);
    // The ranks of a job that was killed may take a moment to go.
    for (int tries = 0; flock(lock_.fd(), LOCK_EX | LOCK_NB) != 0; ++tries) {
      if (errno != EWOULDBLOCK && errno != EINTR) {
        throw Error("cannot lock " + options_.folder + " against other jobs: " + std::strerror(errno) +
                    "; pass --checkpoint a folder on a file system that has locks");
      }
      if (tries == 50) throw Error("another job keeps its checkpoints in " + options_.folder);
      usleep(100'000);
    }
    const NewFile trial(path_in(options_.folder), IfPresent::kReplace);
    resumed_ = Checkpoint::find(options_, job_);
  }
  if (world.combined(resumed_ ? 1 : 0, MPI_MAX) == 0 || world.rank == 0) return;
  if (resumed_ = Checkpoint::find(options_, job_); !resumed_) {
    throw Error("rank " + std::to_string(world.rank) + " cannot see " + options_.folder +
                "; all hosts must share it");
  }
}

bool Checkpoints::is_due() const {
  if (options_.folder.empty()) return false;
  const std::chrono::duration<double> waited = std::chrono::steady_clock::now() - saved_;
  return world_.combined(waited.count() >= options_.seconds ? 1 : 0, MPI_MAX) != 0;
}

void Checkpoints::save(Milestone milestone, const std::vector<Record>& records) {
  const marks::Region region("checkpoint");
  if (world_.rank != 0) {
    // It waits to be asked, so that the records of all ranks are never buffered at once.
    World::receive(0);
    std::vector<uint64_t> keys;
    keys.reserve(records.size());
    for (const Record& record : records) keys.push_back(record.key);
    World::send(contents_of(keys), 0);
    for (const Record& record : records) World::send(record.bytes, 0);
  } else {
    NewFile file(path_in(options_.folder), IfPresent::kReplace);
    Appender out(file.file(), kMiB);
    std::vector<Checkpoint::Entry> entries;
    const auto add = [&](uint64_t key, Bytes bytes) {
      return entries.emplace_back(Checkpoint::Entry{key, out.append(bytes), bytes.size(), checksum(bytes)});
    };
    out.append(bytes_of(Header{.version = resumed_ ? resumed_->version_ : kVersion}));
    add(kJobKey, contents_of(job_));
    add(kMilestoneKey, bytes_of(milestone));
    for (const Record& record : records) add(record.key, record.bytes);
    for (int rank = 1; rank < world_.size; ++rank) {
      World::send({}, rank);
      const std::vector<std::byte> keys = World::receive(rank);
      for (size_t at = 0; at < keys.size(); at += sizeof(uint64_t))
        add(load<uint64_t>(&keys[at]), World::receive(rank));
    }
    std::ranges::sort(entries, {}, &Checkpoint::Entry::key);
    out.append(bytes_of(add(0, contents_of(entries))));
    out.finish();
    file.commit();
  }
  MPI_Barrier(MPI_COMM_WORLD);
  saved_ = std::chrono::steady_clock::now();
}

void Checkpoints::remove() const {
  const std::string path = path_in(options_.folder);
  if (lock_ && unlink(path.c_str()) != 0 && errno != ENOENT)
    fail_with_errno("the output is complete, but cannot remove " + path);
}

}  // namespace bdgraph
