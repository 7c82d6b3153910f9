#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include <algorithm>
#include <random>
#include <thread>

#include "cli/converter.h"
#include "cli/reply.h"
#include "cli/status.h"
#include "cli/upload.h"
#include "p2o/v1/converter_service.grpc.pb.h"

namespace p2o::cli {
namespace {

using Stub = v1::ConverterService::Stub;

constexpr int kAttempts = 5;
constexpr std::chrono::milliseconds kFirstBackOff(200);

class RemoteConverter final : public Converter {
 public:
  RemoteConverter(std::string address, ConverterControl control)
      : address_(std::move(address)), control_(std::move(control)) {}

  v1::Report Convert(const ModelSource& source, const v1::ConvertOptions& options,
                     const OpenArtifact& open) override {
    const Upload upload(source, SelectForConvert(source));
    v1::Report report;
    const grpc::Status status = WithRetries([&](Stub& stub, grpc::ClientContext& context) {
      const auto stream = stub.Convert(&context);
      Send<v1::ConvertRequest>(*stream, upload.ConvertHeader(options), upload);
      Reply reply(open, control_);
      for (v1::ConvertResponse response; stream->Read(&response);) reply.Take(response);
      grpc::Status end = stream->Finish();
      if (end.ok()) report = reply.Finish();
      return end;
    });
    if (!status.ok()) throw WithAllProblems(ToError(status, address_), source, options);
    return report;
  }

  v1::Inspection Inspect(const ModelSource& source, const InspectOptions& options) override {
    const Upload upload(source, SelectForInspect(source));
    v1::InspectResponse response;
    const grpc::Status status = WithRetries([&](Stub& stub, grpc::ClientContext& context) {
      const auto stream = stub.Inspect(&context, &response);
      Send<v1::InspectRequest>(*stream, upload.InspectHeader(options), upload);
      return stream->Finish();
    });
    if (!status.ok()) throw ToError(status, address_);
    return response.inspection();
  }

 private:
  // A write fails once the server has ended the call, and the status then says why.
  template <typename Request, typename Stream, typename Header>
  void Send(Stream& stream, Header header, const Upload& upload) const {
    Request request;
    *request.mutable_header() = std::move(header);
    if (stream.Write(request)) {
      upload.Send(*request.mutable_chunk(), [&] { return stream.Write(request); }, control_);
    }
    stream.WritesDone();
  }

  std::unique_ptr<Stub> Connect() const {
    grpc::ChannelArguments arguments;
    // Each attempt gets a connection of its own, free of the last one's back-off.
    arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
    arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, 5'000);  // The time allowed for connecting.
    // A web proxy that is set for downloads would break a call to this machine or its cluster.
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    // A fixed window bounds what the download has in memory, however slow the disk.
    arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
    arguments.SetInt(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, 4 << 20);
    arguments.SetInt(GRPC_ARG_HTTP2_MAX_FRAME_SIZE, 1 << 20);
    arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 30'000);
    arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
    arguments.SetMaxReceiveMessageSize(64 << 20);  // An inspection holds every problem.
    return v1::ConverterService::NewStub(
        grpc::CreateCustomChannel(address_, grpc::InsecureChannelCredentials(), arguments));
  }

  // gRPC's own retries stop at 256 KiB of request, so they do not cover an upload.
  grpc::Status WithRetries(const std::function<grpc::Status(Stub&, grpc::ClientContext&)>& call) const {
    std::random_device random;
    for (int attempt = 1;; ++attempt) {
      const std::unique_ptr<Stub> stub = Connect();
      grpc::ClientContext context;
      if (control_.deadline) context.set_deadline(*control_.deadline);
      grpc::Status status = call(*stub, context);
      if (status.error_code() != grpc::UNAVAILABLE || attempt == kAttempts) return status;

      const auto back_off = kFirstBackOff * (1 << (attempt - 1));
      const auto delay = RetryDelay(status) + back_off * std::uniform_real_distribution(0.5, 1.5)(random);
      if (control_.deadline && std::chrono::system_clock::now() + delay >= *control_.deadline) return status;
      std::this_thread::sleep_for(delay);
    }
  }

  // Fetches the problems for which a refusal had no room.
  RemoteError WithAllProblems(RemoteError error, const ModelSource& source,
                              const v1::ConvertOptions& options) {
    if (error.omitted() == 0 || error.kind() != ErrorKind::kUnsupported) return error;
    try {
      const v1::Inspection inspection = Inspect(source, {options});
      if (inspection.problems_size() != std::ssize(error.problems()) + error.omitted()) return error;
      std::vector<Problem> problems;
      std::ranges::transform(inspection.problems(), std::back_inserter(problems), FromMessage);
      return {error.kind(), std::move(problems), 0};
    } catch (const Error&) {
      return error;  // The refusal stands, though its list is short.
    }
  }

  std::string address_;
  ConverterControl control_;
};

}  // namespace

std::unique_ptr<Converter> MakeRemoteConverter(std::string address, ConverterControl control) {
  return std::make_unique<RemoteConverter>(std::move(address), std::move(control));
}

}  // namespace p2o::cli
