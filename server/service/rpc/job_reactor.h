#pragma once

#include <type_traits>
#include <utility>

#include "engine/pipeline/pipeline.h"
#include "service/rpc/job_call.h"
#include "service/rpc/messages.h"

namespace p2o::service {

// A JobCall whose requests are a header and then chunks.
template <typename Reactor, typename Request>
class JobReactor : public Reactor, public JobCall {
 public:
  using Header = std::remove_cvref_t<decltype(std::declval<Request>().header())>;
  using JobCall::JobCall;

  Reactor* Start() {
    Begin();
    return this;
  }

  void OnReadDone(bool ok) final {
    if (!ok) {
      Step([&] { EndUpload(); });
      return;
    }
    const auto take = [&](const Request& request) {
      Step([&] {
        std::exchange(has_header_, true) ? TakeChunk(request) : TakeHeader(request);
        ReadNext();
      });
    };
    // Outside the call's lock: decoding may wait for another call, which may be about to displace this one.
    try {
      Decode<Request>(request_, has_header_ ? kMostChunkFields : most_header_fields(), take);
    } catch (const std::exception&) {
      Step([] { throw; });
    }
  }

  void OnCancel() final {
    Step([&] { EndAsCancelled(); });
  }

  void OnDone() final { Done(); }

 protected:
  // The job's kind, and all that the header holds but its files.
  virtual worker::Job Describe(const Header& header) = 0;

  void ReadNext() final { this->StartRead(&request_); }
  void SendStatus(const grpc::Status& status) final { this->Finish(status); }

 private:
  void TakeChunk(const Request& request) {
    if (!request.has_chunk()) throw MalformedRequest("a message after the first is not a chunk");
    Receive(request.chunk());
  }

  void TakeHeader(const Request& request) {
    if (!request.has_header()) throw MalformedRequest("the first message is not a header");
    const Header& header = request.header();
    worker::Job job = Describe(header);
    if (header.full_listing()) job.set_full_listing(true);
    ValidateOptions(header.options());
    Admit(std::move(job), header.files());
  }

  static constexpr int64_t kMostChunkFields = 100;

  grpc::ByteBuffer request_;
  bool has_header_ = false;
};

}  // namespace p2o::service
