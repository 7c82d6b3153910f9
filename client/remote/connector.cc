#include "remote/connector.h"

#include <absl/log/globals.h>
#include <grpcpp/client_context.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include <random>
#include <utility>
#include <vector>

#include "remote/local_address.h"
#include "service/access/credential_files.h"

namespace p2o::cli {
namespace {

std::string FirstToken(const std::string& path) {
  const std::vector<std::string> tokens = service::ReadTokens(path);
  if (tokens.empty()) {
    throw service::BadCredentials("--token-file", path, "holds no token",
                                  "Write the token on its first line.");
  }
  return tokens.front();
}

std::shared_ptr<grpc::ChannelCredentials> Credentials(const ServerChoice& server) {
  if (!server.uses_tls()) return grpc::InsecureChannelCredentials();
  grpc::SslCredentialsOptions options;  // With no authority of its own, it trusts the system's.
  if (!server.tls_ca.empty()) options.pem_root_certs = service::ReadCertificates("--tls-ca", server.tls_ca);
  if (!server.tls_cert.empty()) {
    service::Identity identity = service::ReadIdentity(server.tls_cert, server.tls_key);
    options.pem_cert_chain = std::move(identity.certificates);
    options.pem_private_key = std::move(identity.key);
  }
  return grpc::SslCredentials(options);
}

}  // namespace

Connector::Connector(ServerChoice server) : server_(std::move(server)) {
  if (!server_.token_file.empty() && !server_.uses_tls() && !server_.insecure &&
      !IsLocalAddress(server_.address)) {
    throw Error(
        Reason::kUsage, Format("the token would travel unencrypted to {}", Printable(server_.address)),
        "Give --tls or --tls-ca. If a service mesh or a tunnel encrypts the traffic, give --insecure.");
  }
  // gRPC would print each failed handshake, whose cause the final error gives.
  absl::SetMinLogLevel(absl::LogSeverityAtLeast::kFatal);
  std::random_device random;
  request_id_ = Format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
  if (!server_.token_file.empty()) token_ = FirstToken(server_.token_file);
  credentials_ = Credentials(server_);
}

std::shared_ptr<grpc::Channel> Connector::Connect() const {
  grpc::ChannelArguments arguments;
  // A client makes one call, so round robin would only open connections that it never uses.
  arguments.SetServiceConfigJSON(R"({"loadBalancingConfig":[{"pick_first":{"shuffleAddressList":true}}]})");
  // Each attempt gets a connection of its own, free of the last one's back-off.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, 5'000);  // The time allowed for connecting.
  // A web proxy that is set for downloads would break a call to this machine or its cluster, and read
  // a token that was meant for loopback. gRPC has a second kind, for chosen addresses.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetString(GRPC_ARG_ADDRESS_HTTP_PROXY_ENABLED_ADDRESSES, "");
  // A fixed window bounds what the download has in memory, however slow the disk.
  arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  arguments.SetInt(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, 4 << 20);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_FRAME_SIZE, 1 << 20);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 30'000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  arguments.SetMaxReceiveMessageSize(-1);  // A full listing is as long as the model makes it.
  return grpc::CreateCustomChannel(server_.address, credentials_, arguments);
}

void Connector::Identify(grpc::ClientContext& context) const {
  context.AddMetadata("x-request-id", request_id_);
  // Not call credentials, which refuse the plain connection to a service mesh's local proxy.
  if (!token_.empty()) context.AddMetadata("authorization", "Bearer " + token_);
}

}  // namespace p2o::cli
