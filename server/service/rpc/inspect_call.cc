#include <memory>
#include <utility>

#include "service/rpc/job_call.h"

namespace p2o::service {
namespace {

class InspectCall final : public JobCall<InspectReactor, v1::InspectRequest> {
 public:
  InspectCall(const Backend& backend, grpc::CallbackServerContext& context, v1::InspectResponse& response)
      : JobCall("Inspect", backend, context), response_(response) {}

 protected:
  void CheckHeader(const Header& header) override { ValidateOptions(header.options()); }

  void Run(const Header& header, const FileSet& files, std::stop_token stop) override {
    v1::Inspection inspection = Inspect({.files = &files, .graph_file = header.graph_file()},
                                        {header.options(), header.list_tensors()}, {.stop = std::move(stop)});
    Step([&] {
      *response_.mutable_inspection() = std::move(inspection);
      End(grpc::Status::OK);
    });
  }

 private:
  v1::InspectResponse& response_;
};

}  // namespace

InspectReactor* StartInspectCall(const Backend& backend, grpc::CallbackServerContext& context,
                                 v1::InspectResponse& response) {
  return std::make_shared<InspectCall>(backend, context, response)->Start();
}

}  // namespace p2o::service
