#pragma once

#include <grpcpp/generic/callback_generic_service.h>

#include <cstdint>
#include <expected>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <string>

#include "service/jobs/clock.h"
#include "service/jobs/watchdog.h"

namespace p2o::service {

// Serves the methods that need no job: health checks, reflection and capabilities. Admission does not see
// them and most need no token, yet gRPC buffers megabytes for each stream. So only a few may linger, which is
// why the library's own services are not used. Thread-safe.
class ShortCalls final : public grpc::CallbackGenericService {
 public:
  enum class Kind : uint8_t {
    kUnary,
    kConversation,  // Any number of requests, with an answer to each.
    kWatch,         // One request, whose answer is sent again whenever it changes.
  };
  // From one encoded message to another.
  using Answer = std::expected<std::string, grpc::Status>;
  struct Method {
    Kind kind = Kind::kUnary;
    std::function<Answer(const std::string&)> answer;
    std::function<grpc::Status(grpc::CallbackServerContext&)>
        admit;  // Before any request is read. May be empty.
  };
  using Methods = std::map<std::string, Method>;  // By their paths.

  ShortCalls(Methods methods, Seconds stall_timeout);

  grpc::ServerGenericBidiReactor* CreateReactor(grpc::GenericCallbackServerContext* context) override;

 private:
  class Call;

  void Sweep();

  const Methods methods_;
  const Seconds stall_timeout_;
  std::mutex mutex_;  // Guards the calls too.
  std::list<Call*> calls_;
  Watchdog sweeper_;  // Last, so that it ends before the rest is destroyed.
};

}  // namespace p2o::service
