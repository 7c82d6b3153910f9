#pragma once

#include <memory>

#include "service/rpc/calls.h"
#include "service/rpc/short_calls.h"

namespace grpc {
class Service;
}

namespace p2o::service {

inline constexpr const char* kConverterService = "p2o.v1.ConverterService";

// The methods that run a job.
std::unique_ptr<grpc::Service> MakeConverterService(const Backend& backend);
// GetCapabilities.
ShortCalls::Methods CapabilityMethods(const Backend& backend);

}  // namespace p2o::service
