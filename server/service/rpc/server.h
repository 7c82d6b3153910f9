#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

#include "engine/archive/unpack.h"
#include "engine/base/limits.h"
#include "service/jobs/clock.h"
#include "service/jobs/upload.h"

namespace p2o::service {

// Paths, each of which may be empty.
struct AccessOptions {
  std::string tls_cert;
  std::string tls_key;
  std::string tls_client_ca;
  std::string token_file;
};

// docs/server.md describes each, as a flag. Those that start at zero follow the machine.
struct ServerOptions {
  std::string listen = "127.0.0.1:50051";
  std::string metrics_listen = "127.0.0.1:9464";  // Empty for none.
  std::string health_listen;                      // Likewise.
  AccessOptions access;

  int workers = 0;
  bool isolate_processes = true;
  std::filesystem::path spool_dir;

  int max_queue = 0;
  int max_calls = 0;
  UploadLimits upload_limits;
  Limits graph_limits;
  int64_t max_expanded_bytes = ArchiveLimits{}.expanded_bytes;
  int64_t max_output_bytes = int64_t{64} << 30;
  int64_t max_spool_bytes = int64_t{256} << 30;
  int64_t max_job_memory_bytes = 0;
  int64_t own_memory_bytes = 0;  // What its jobs leave to the server. It has no flag.
  Seconds job_timeout{600};
  Seconds stall_timeout{60};

  Seconds max_connection_age{300};  // Zero for no limit.
  Seconds shutdown_delay{0};
  Seconds shutdown_timeout{25};  // Within the 30 s that Kubernetes gives a pod.
};

// The gRPC service, its workers, and its endpoints for metrics and health.
class Server {
 public:
  // Starts serving and logs the addresses as bound, or throws Error.
  explicit Server(const ServerOptions& options);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  // Fails health checks; after the shutdown delay takes no new calls; and ends those that outlast the
  // shutdown timeout. Returns false if a job on a thread has not stopped, for which the destructor would
  // wait.
  bool Stop();
  ~Server();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace p2o::service
