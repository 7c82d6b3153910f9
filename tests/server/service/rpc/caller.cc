#include "tests/server/service/rpc/caller.h"

#include <absl/status/status.h>
#include <google/protobuf/empty.pb.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>

#include <future>
#include <stdexcept>

#include "google/rpc/status.pb.h"
#include "p2o/v1/converter_service.grpc.pb.h"

namespace p2o::test {
namespace {

using Opaque = google::protobuf::Empty;  // It keeps every field, as an unknown one.

void Record(const grpc::Status& status, const grpc::ClientContext& context, Outcome& outcome) {
  for (const auto& [key, value] : context.GetServerTrailingMetadata()) {
    if (key == "x-request-id") outcome.request_id.assign(value.data(), value.size());
  }
  outcome.code = absl::StatusCodeToString(static_cast<absl::StatusCode>(status.error_code()));
  outcome.message = status.error_message();
  google::rpc::Status details;
  if (!details.ParseFromString(status.error_details())) throw std::runtime_error("malformed details");
  for (const google::protobuf::Any& any : details.details()) {
    if (any.UnpackTo(&outcome.error_info) || any.UnpackTo(&outcome.retry_info)) continue;
    if (!any.UnpackTo(&outcome.problems.emplace_back())) throw std::runtime_error("a detail of unknown type");
  }
}

}  // namespace

Requests ConvertRequests(const Files& files, const v1::ConvertOptions& options, size_t chunk_bytes) {
  Requests requests(1);
  *requests[0].mutable_header()->mutable_options() = options;
  for (const auto& [name, bytes] : files) {
    v1::FileInfo& file = *requests[0].mutable_header()->add_files();
    file.set_name(name);
    file.set_size(std::ssize(bytes));
    for (size_t offset = 0; offset < bytes.size(); offset += chunk_bytes) {
      v1::Chunk& chunk = *requests.emplace_back().mutable_chunk();
      chunk.set_file_name(name);
      chunk.set_offset(offset);
      chunk.set_data(bytes.substr(offset, chunk_bytes));
    }
  }
  return requests;
}

struct Caller::Connection {
  std::shared_ptr<grpc::Channel> channel;
  std::map<std::string, std::string> metadata;
  std::unique_ptr<v1::ConverterService::Stub> stub = v1::ConverterService::NewStub(channel);

  grpc::ClientContext* WithMetadata(grpc::ClientContext& context) const {
    for (const auto& [key, value] : metadata) context.AddMetadata(key, value);
    return &context;
  }
};

struct Caller::Call::State {
  grpc::ClientContext context;
  std::unique_ptr<grpc::ClientReaderWriter<v1::ConvertRequest, v1::ConvertResponse>> stream;
};

Caller::Call::Call(const Caller& caller, std::chrono::milliseconds timeout)
    : state_(std::make_unique<State>()) {
  state_->context.set_deadline(std::chrono::system_clock::now() + timeout);
  state_->stream = caller.connection_->stub->Convert(caller.connection_->WithMetadata(state_->context));
}

Caller::Call::~Call() = default;

void Caller::Call::Send(const Requests& requests) {
  for (const v1::ConvertRequest& request : requests) {
    if (!state_->stream->Write(request)) return;
  }
}

void Caller::Call::CloseUpload() { state_->stream->WritesDone(); }

void Caller::Call::Cancel() { state_->context.TryCancel(); }

v1::ConvertResponse Caller::Call::Read() {
  v1::ConvertResponse response;
  if (!state_->stream->Read(&response))
    throw std::runtime_error("the reply has ended: " + Finish().verdict());
  return response;
}

Outcome Caller::Call::Finish() {
  Outcome outcome;
  for (v1::ConvertResponse response; state_->stream->Read(&response);) {
    absl::AppendCordToString(response.chunk().data(), &outcome.model);
    outcome.responses.push_back(response);
  }
  Record(state_->stream->Finish(), state_->context, outcome);
  return outcome;
}

struct Caller::Stream::State {
  std::string method;
  grpc::ClientContext context;
  std::unique_ptr<grpc::ClientReaderWriter<Opaque, Opaque>> stream;
};

Caller::Stream::Stream(const Caller& caller, const std::string& method)
    : state_(std::make_unique<State>(method)) {
  state_->context.set_deadline(std::chrono::system_clock::now() + std::chrono::minutes(2));
  state_->stream.reset(grpc::internal::ClientReaderWriterFactory<Opaque, Opaque>::Create(
      caller.connection_->channel.get(), {state_->method.c_str(), grpc::internal::RpcMethod::BIDI_STREAMING},
      &state_->context));
}

Caller::Stream::~Stream() = default;

void Caller::Stream::Write(const std::string& request, bool is_last) {
  Opaque sent;
  if (!sent.ParseFromString(request)) throw std::runtime_error("malformed request");
  state_->stream->Write(sent);
  if (is_last) state_->stream->WritesDone();
}

std::optional<std::string> Caller::Stream::Read() {
  Opaque received;
  return state_->stream->Read(&received) ? std::optional(received.SerializeAsString()) : std::nullopt;
}

Caller::Caller(const std::string& address, const CallerOptions& options) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // A fixed window, so that a call which does not read really holds the server's reply back.
  arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  // Trailers that default clients reject only now and then are always rejected here.
  arguments.SetInt(GRPC_ARG_ABSOLUTE_MAX_METADATA_SIZE, 8192);
  const auto credentials = options.tls_ca.empty()
                               ? grpc::InsecureChannelCredentials()
                               : grpc::SslCredentials({.pem_root_certs = options.tls_ca,
                                                       .pem_private_key = options.tls_key,
                                                       .pem_cert_chain = options.tls_cert});
  connection_ = std::make_unique<Connection>(grpc::CreateCustomChannel(address, credentials, arguments),
                                             options.metadata);
}

Caller::~Caller() = default;

Outcome Caller::Convert(const Requests& requests) const {
  Call call(*this);
  call.Send(requests);
  call.CloseUpload();
  return call.Finish();
}

Outcome Caller::Inspect(const Files& files, bool full_listing) const {
  grpc::ClientContext context;
  v1::InspectResponse response;
  const auto stream = connection_->stub->Inspect(connection_->WithMetadata(context), &response);
  for (const v1::ConvertRequest& part : ConvertRequests(files)) {
    v1::InspectRequest request;
    if (part.has_header()) {
      *request.mutable_header()->mutable_files() = part.header().files();
      request.mutable_header()->set_full_listing(full_listing);
    }
    if (part.has_chunk()) *request.mutable_chunk() = part.chunk();
    if (!stream->Write(request)) break;
  }
  stream->WritesDone();
  Outcome outcome;
  Record(stream->Finish(), context, outcome);
  outcome.inspection = response.inspection();
  outcome.omitted.insert_range(response.omitted());
  return outcome;
}

v1::GetCapabilitiesResponse Caller::GetCapabilities() const {
  grpc::ClientContext context;
  v1::GetCapabilitiesResponse response;
  const grpc::Status status =
      connection_->stub->GetCapabilities(connection_->WithMetadata(context), {}, &response);
  if (!status.ok()) throw std::runtime_error(status.error_message());
  return response;
}

std::string Caller::Exchange(const std::string& method, const std::string& request) const {
  Opaque sent;
  Opaque received;
  if (!sent.ParseFromString(request)) throw std::runtime_error("malformed request");
  grpc::ClientContext context;
  std::promise<grpc::Status> done;
  grpc::TemplatedGenericStub<Opaque, Opaque> stub(connection_->channel);
  stub.UnaryCall(&context, method, {}, &sent, &received,
                 [&](const grpc::Status& status) { done.set_value(status); });
  if (const grpc::Status status = done.get_future().get(); !status.ok()) {
    throw std::runtime_error(status.error_message());
  }
  return received.SerializeAsString();
}

}  // namespace p2o::test
