#pragma once

#include <memory>
#include <string>

#include "cli/server_choice.h"

namespace grpc {
class Channel;
class ChannelCredentials;
class ClientContext;
}  // namespace grpc

namespace p2o::cli {

// Makes the connections of one run of the client, and identifies its calls.
class Connector {
 public:
  // Reads the token and the certificates, or throws. It also throws if others could read the token.
  explicit Connector(ServerChoice server);

  const ServerChoice& server() const { return server_; }
  // All attempts share it, so that the servers' logs show them together.
  const std::string& request_id() const { return request_id_; }

  // A new connection, to a random one of the name's addresses that answers.
  std::shared_ptr<grpc::Channel> Connect() const;
  void Identify(grpc::ClientContext& context) const;

 private:
  ServerChoice server_;
  std::string request_id_;
  std::string token_;
  std::shared_ptr<grpc::ChannelCredentials> credentials_;
};

}  // namespace p2o::cli
