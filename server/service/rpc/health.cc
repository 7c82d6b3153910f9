#include "service/rpc/health.h"

#include "service/rpc/health.pb.h"

namespace p2o::service {
namespace {

using grpc::health::v1::HealthCheckResponse;

ShortCalls::Answer Check(const Health& health, const std::string& encoded, bool is_watch) {
  grpc::health::v1::HealthCheckRequest request;
  if (!request.ParseFromString(encoded))
    return std::unexpected(grpc::Status(grpc::INVALID_ARGUMENT, "the request is malformed"));
  HealthCheckResponse response;
  if (request.service().empty() || request.service() == "p2o.v1.ConverterService") {
    const bool serves = request.service().empty() ? health.is_alive : health.is_ready;
    response.set_status(serves ? HealthCheckResponse::SERVING : HealthCheckResponse::NOT_SERVING);
  } else if (is_watch) {
    response.set_status(HealthCheckResponse::SERVICE_UNKNOWN);
  } else {
    return std::unexpected(grpc::Status(grpc::NOT_FOUND, "the server has no such service"));
  }
  return response.SerializeAsString();
}

}  // namespace

ShortCalls::Methods HealthMethods(const Health& health) {
  return {
      {"/grpc.health.v1.Health/Check",
       {.answer = [&](const std::string& request) { return Check(health, request, /*is_watch=*/false); }}},
      {"/grpc.health.v1.Health/Watch",
       {.kind = ShortCalls::Kind::kWatch,
        .answer = [&](const std::string& request) { return Check(health, request, /*is_watch=*/true); }}}};
}

}  // namespace p2o::service
