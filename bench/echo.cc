// Takes a file to a gRPC server and back in plain `bytes` fields: no checksum, and no disk on the server.
//
//   bench-echo                       serves on a free loopback port, which it prints
//   bench-echo ADDRESS FILE COPY

#include <grpcpp/grpcpp.h>
#include <malloc.h>

#include <fstream>
#include <iostream>
#include <thread>

#include "echo.grpc.pb.h"

namespace p2o::bench {
namespace {

constexpr size_t kPieceBytes = 1 << 20;

class Echoer final : public EchoService::Service {
 public:
  grpc::Status Echo(grpc::ServerContext* /*context*/,
                    grpc::ServerReaderWriter<Piece, Piece>* stream) override {
    for (Piece piece; stream->Read(&piece);) stream->Write(piece);
    return grpc::Status::OK;
  }
};

int Serve() {
  Echoer echoer;
  int port = 0;
  const auto server = grpc::ServerBuilder()
                          .AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port)
                          .RegisterService(&echoer)
                          .BuildAndStart();
  if (!server) return 1;
  std::cout << "127.0.0.1:" << port << '\n' << std::flush;
  server->Wait();
  return 0;
}

int Call(const char* address, std::ifstream file, std::ofstream copy) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  EchoService::Stub stub(grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments));
  grpc::ClientContext context;
  const auto stream = stub.Echo(&context);
  std::jthread sender([&] {
    Piece piece;
    for (std::string& data = *piece.mutable_data(); file;) {
      data.resize(kPieceBytes);
      data.resize(file.read(data.data(), std::ssize(data)).gcount());
      if (!stream->Write(piece)) break;
    }
    stream->WritesDone();
  });
  for (Piece piece; stream->Read(&piece);) copy << piece.data();
  sender.join();
  return stream->Finish().ok() && file.eof() && copy.flush() ? 0 : 1;
}

}  // namespace
}  // namespace p2o::bench

int main(int argc, char** argv) {
  // As in p2o's programs, or the echo would spend its time on page faults.
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 8 << 20);
  return argc == 4 ? p2o::bench::Call(argv[1], std::ifstream(argv[2]), std::ofstream(argv[3]))
                   : p2o::bench::Serve();
}
