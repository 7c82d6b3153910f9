#include <memory>
#include <utility>

#include "service/rpc/job_reactor.h"
#include "service/rpc/report.h"

namespace p2o::service {
namespace {

class InspectCall final : public JobReactor<InspectReactor, v1::InspectRequest> {
 public:
  InspectCall(const Backend& backend, grpc::CallbackServerContext& context, grpc::ByteBuffer& response)
      : JobReactor("Inspect", backend, context), response_(response) {}

 protected:
  worker::Job Describe(const Header& header) override {
    worker::Job job;
    job.set_kind(worker::Job::INSPECT);
    *job.mutable_options() = header.options();
    job.set_graph_file(header.checkpoint().empty() ? header.graph_file() : header.checkpoint());
    job.set_list_tensors(header.list_tensors());
    job.set_full_listing(header.list_tensors());
    return job;
  }

  void OnResult(const worker::JobEvent::Success& success, std::unique_ptr<Workspace> workspace) override {
    v1::InspectResponse response;
    SetReport(v1::InspectResponse::kInspectionFieldNumber, success, *workspace, response);
    response_ = Encode(response);
    workspace.reset();
    EndWithMessage();
  }

 private:
  grpc::ByteBuffer& response_;
};

}  // namespace

InspectReactor* StartInspectCall(const Backend& backend, grpc::CallbackServerContext& context,
                                 grpc::ByteBuffer& response) {
  return std::make_shared<InspectCall>(backend, context, response)->Start();
}

}  // namespace p2o::service
