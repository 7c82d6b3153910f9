#pragma once

#include <type_traits>
#include <utility>

#include "engine/pipeline/pipeline.h"
#include "service/rpc/job_call.h"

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
    const Request request = std::move(request_);  // A header or a chunk is not kept while the call waits.
    Step([&] {
      if (!ok) return EndUpload();
      if (is_admitted()) {
        if (!request.has_chunk()) throw MalformedRequest("a message after the first is not a chunk");
        Receive(request.chunk());
      } else {
        if (!request.has_header()) throw MalformedRequest("the first message is not a header");
        Open(request.header());
      }
      ReadNext();
    });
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
  void Open(const Header& header) {
    // Millions of empty entries fit in one message.
    constexpr size_t kMostOptionBytes = 6 << 20;
    if (header.options().SpaceUsedLong() > kMostOptionBytes)
      throw LimitExceeded(Format("the options take more than {} bytes of memory", kMostOptionBytes));
    worker::Job job = Describe(header);
    if (header.full_listing()) job.set_full_listing(true);
    ValidateOptions(header.options());
    Admit(std::move(job), header.files());
  }

  Request request_;
};

}  // namespace p2o::service
