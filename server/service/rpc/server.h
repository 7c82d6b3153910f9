#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <string>

#include "engine/archive/unpack.h"
#include "service/jobs/upload.h"

namespace p2o::service {

struct ServerOptions {
  std::string listen = "127.0.0.1:50051";
  std::string metrics_listen = "127.0.0.1:9464";  // Empty for none.
  int workers = 1;
  int max_queue = 64;
  UploadLimits upload_limits;
  int64_t max_expanded_bytes = ArchiveLimits{}.expanded_bytes;
  std::filesystem::path spool_dir;
  std::chrono::duration<double> shutdown_timeout{25};  // Within the 30 s that Kubernetes gives a pod.
};

// The gRPC service, its workers and its metrics endpoint.
class Server {
 public:
  // Starts serving, or throws Error.
  explicit Server(const ServerOptions& options);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  // Fails health checks, takes no new calls, and cancels those that outlast the shutdown timeout.
  ~Server();

  // The addresses as bound, with a port of 0 resolved.
  std::string address() const;
  std::string metrics_address() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace p2o::service
