#pragma once

#include <grpcpp/generic/callback_generic_service.h>

#include <string>
#include <vector>

namespace p2o::service {

// gRPC's reflection service, which needs no token. The library's own holds a thread for each call, and parses
// whatever it is sent: a dozen requests of 4 MiB take it more than a gigabyte.
class Reflection final : public grpc::CallbackGenericService {
 public:
  // It lists these, the health service and itself.
  explicit Reflection(std::vector<std::string> services);

  grpc::ServerGenericBidiReactor* CreateReactor(grpc::GenericCallbackServerContext* context) override;

 private:
  std::vector<std::string> services_;
};

}  // namespace p2o::service
