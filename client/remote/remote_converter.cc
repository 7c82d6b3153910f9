#include "remote/remote_converter.h"

#include <grpcpp/channel.h>

#include <algorithm>
#include <thread>

#include "p2o/v1/converter_service.grpc.pb.h"
#include "remote/back_off.h"
#include "remote/connector.h"
#include "remote/reply.h"
#include "remote/status.h"
#include "remote/upload.h"

namespace p2o::cli {
namespace {

using Stub = v1::ConverterService::Stub;

class RemoteConverter final : public Converter {
 public:
  RemoteConverter(ServerChoice server, ConverterControl control)
      : connector_(std::move(server)), control_(std::move(control)) {}

  v1::Report Convert(const ModelSource& source, const v1::ConvertOptions& options,
                     const OpenArtifact& open) override {
    const Upload upload(source, SelectForConvert(source, options));
    v1::Report report;
    const Ending ending = Exchange(&Stub::Convert, upload.ConvertHeader(options), upload, open, report);
    if (!ending.status.ok()) throw WithAllProblems(ToError(ending, connector_), source, options);
    return report;
  }

  v1::CheckpointReport ConvertCheckpoint(const CheckpointSource& source, const v1::CheckpointOptions& options,
                                         const OpenArtifact& open) override {
    const Upload upload(source);
    v1::CheckpointReport report;
    const Ending ending =
        Exchange(&Stub::ConvertCheckpoint, upload.CheckpointHeader(options), upload, open, report);
    if (!ending.status.ok()) throw ToError(ending, connector_);
    return report;
  }

  v1::Inspection Inspect(const ModelSource& source, const InspectOptions& options) override {
    const Upload upload(source, SelectForInspect(source));
    v1::InspectResponse response;
    const Ending ending = WithRetries([&](Stub& stub, grpc::ClientContext& context) {
      const auto stream = stub.Inspect(&context, &response);
      const bool sent = Send<v1::InspectRequest>(*stream, upload.InspectHeader(options), upload);
      return Ending{.status = stream->Finish(), .job_was_open = sent};
    });
    if (!ending.status.ok()) throw ToError(ending, connector_);
    return response.inspection();
  }

 private:
  // A call that returns files and a report.
  template <typename Request, typename Response, typename Header, typename Report>
  Ending Exchange(
      std::unique_ptr<grpc::ClientReaderWriter<Request, Response>> (Stub::*start)(grpc::ClientContext*),
      const Header& header, const Upload& upload, const OpenArtifact& open, Report& report) const {
    return WithRetries([&](Stub& stub, grpc::ClientContext& context) {
      const auto stream = (stub.*start)(&context);
      const bool sent = Send<Request>(*stream, header, upload);
      Reply reply(open, control_);
      const google::protobuf::RepeatedPtrField<v1::Artifact>* listed = nullptr;
      for (Response response; stream->Read(&response);) {
        if (response.has_progress()) control_.on_progress(response.progress());
        if (response.has_artifact()) reply.Start(response.artifact());
        if (response.has_chunk()) reply.Store(response.chunk());
        if (response.has_report()) listed = &(report = response.report()).artifacts();
      }
      grpc::Status end = stream->Finish();
      if (end.ok()) reply.Finish(listed);
      // A server announces its job at once, and from then on no proxy can answer in its place.
      const bool job_was_open = sent && !reply.has_begun() && ProxyStatus(end) == 0;
      return Ending{.status = std::move(end), .job_was_open = job_was_open};
    });
  }

  // A write fails once the server has ended the call, and the status then says why.
  template <typename Request, typename Stream, typename Header>
  bool Send(Stream& stream, Header header, const Upload& upload) const {
    Request request;
    *request.mutable_header() = std::move(header);
    const bool sent = stream.Write(request) &&
                      upload.Send(*request.mutable_chunk(), [&] { return stream.Write(request); }, control_);
    stream.WritesDone();
    return sent;
  }

  // gRPC's own retries stop at 256 KiB of request, so they do not cover an upload.
  Ending WithRetries(const std::function<Ending(Stub&, grpc::ClientContext&)>& call) const {
    using Clock = std::chrono::system_clock;
    const Clock::time_point start = Clock::now();
    BackOff back_off(control_.deadline.transform([&](Clock::time_point end) { return end - start; }));
    while (true) {
      const std::shared_ptr<grpc::Channel> channel = connector_.Connect();
      Stub stub(channel);
      grpc::ClientContext context;
      connector_.Identify(context);
      if (control_.deadline) context.set_deadline(*control_.deadline);
      Ending ending = call(stub, context);
      // A channel that has lost its connection is idle instead.
      ending.connected = channel->GetState(false) != GRPC_CHANNEL_TRANSIENT_FAILURE;

      const auto elapsed = Clock::now() - start;
      std::optional<BackOff::Duration> delay;
      switch (RetryOf(ending)) {
        case Retry::kNever:
          break;
        case Retry::kAfterRefusal:
          delay = back_off.AfterRefusal(elapsed, RetryDelay(ending.status));
          break;
        case Retry::kAfterFailure:
          delay = back_off.AfterFailure(elapsed, RetryDelay(ending.status));
          break;
        case Retry::kAfterLoss:
          delay = back_off.AfterLoss(elapsed);
          break;
      }
      if (!delay) return ending;
      std::this_thread::sleep_for(*delay);
    }
  }

  // Fetches the problems for which a refusal had no room.
  RemoteError WithAllProblems(RemoteError error, const ModelSource& source,
                              const v1::ConvertOptions& options) {
    if (error.omitted() == 0 || error.kind() != ErrorKind::kUnsupported) return error;
    try {
      const v1::Inspection inspection = Inspect(source, {options});
      if (inspection.problems_size() != std::ssize(error.received()) + error.omitted()) return error;
      return {error.reason(), {inspection.problems().begin(), inspection.problems().end()}, 0};
    } catch (const Error&) {
      return error;  // The refusal stands, though its list is short.
    }
  }

  Connector connector_;
  ConverterControl control_;
};

}  // namespace
}  // namespace p2o::cli

p2o::cli::Converter* P2oNewRemoteConverter(p2o::cli::ServerChoice server,
                                           p2o::cli::ConverterControl control) {
  return std::make_unique<p2o::cli::RemoteConverter>(std::move(server), std::move(control)).release();
}
