// Tunes UCX, which MPICH sends through, for masters that talk over TCP, and keeps MPICH's start small.
#pragma once

#include <string_view>
#include <vector>

namespace bdmpi {

// `transports` is the value of UCX_TLS, or empty.
bool talks_over_tcp(std::string_view transports, bool spans_hosts, bool has_rdma);

// Sets, for as long as it lives, the variables that the user has not.
class UcxSettings {
 public:
  explicit UcxSettings(bool spans_hosts);
  UcxSettings(const UcxSettings&) = delete;
  UcxSettings& operator=(const UcxSettings&) = delete;
  ~UcxSettings();

 private:
  std::vector<const char*> added_;
};

}  // namespace bdmpi
