#pragma once

#include <chrono>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "engine/pipeline/pipeline.h"
#include "service/jobs/upload.h"
#include "service/rpc/calls.h"
#include "service/rpc/status.h"

namespace p2o::service {

// A call that uploads files and then runs one job on them: it is admitted on its header, fills a spool,
// waits for a worker, and ends exactly once.
//
// gRPC's reactions and the worker run concurrently, and a cancelled call is done before its worker notices.
// So both share ownership of the call, and nothing touches the stream once `status_` is set.
template <typename Reactor, typename Request>
class JobCall : public Reactor, public std::enable_shared_from_this<JobCall<Reactor, Request>> {
 public:
  using Header = std::remove_cvref_t<decltype(std::declval<Request>().header())>;

  JobCall(std::string_view rpc, const Backend& backend, grpc::CallbackServerContext& context)
      : backend_(backend), context_(context), record_{.rpc = rpc, .peer = context.peer()} {}

  Reactor* Start() {
    self_ = this->shared_from_this();
    this->StartRead(&request_);
    return this;
  }

  void OnReadDone(bool ok) final {
    Step([&] {
      if (!ok) return context_.IsCancelled() ? EndAsCancelled() : Enqueue();
      if (upload_) {
        Receive();
      } else {
        Admit();
      }
      this->StartRead(&request_);
    });
  }

  void OnCancel() final {
    Step([&] { EndAsCancelled(); });
  }

  void OnDone() final {
    backend_.Account(record_);
    self_.reset();
  }

 protected:
  // These two are called within a Step.
  virtual void CheckHeader(const Header& /*header*/) {}
  virtual void OnQueued() {}
  // Called on a worker, outside any Step. It throws, or takes a Step that leads to End.
  virtual void Run(const Header& header, const FileSet& files, std::stop_token stop) = 0;

  const ServerOptions& options() const { return backend_.options; }

  // Runs `action` under the call's lock, unless the call has ended. An exception ends the call.
  template <typename Action>
  void Step(Action action) {
    const std::scoped_lock lock(mutex_);
    if (status_) return;
    if (const std::optional<Error> error = Attempt(action)) Fail(*error);
  }

  // The rest, up to WriteEnded, are for use within a Step.
  void End(grpc::Status status) {
    record_.code = status.error_code();
    status_ = std::move(status);
    stop_.request_stop();
    place_.reset();
    upload_.reset();
    if (!writing_) this->Finish(*status_);
  }

  void EndAsCancelled() {
    // A client's own timer cancels the call just before the deadline as the server reckons it.
    const bool late = std::chrono::system_clock::now() + std::chrono::milliseconds(50) >= context_.deadline();
    End({late ? grpc::DEADLINE_EXCEEDED : grpc::CANCELLED, ""});
  }

  RequestRecord& record() { return record_; }
  bool writing() const { return writing_; }
  // gRPC forbids Finish during a write, so End leaves it to WriteEnded.
  void WriteStarted() { writing_ = true; }

  void WriteEnded() {
    const std::scoped_lock lock(mutex_);
    writing_ = false;
    if (status_) this->Finish(*status_);
  }

 private:
  template <typename Action>
  static std::optional<Error> Attempt(Action action) {
    try {
      action();
      return std::nullopt;
    } catch (const Error& error) {
      return error;
    } catch (const std::exception& error) {
      return InternalError(Printable(error.what()));
    }
  }

  void Fail(const Error& error) {
    record_.reason = error.problems().front().reason;
    End(ToStatus(error));
  }

  void Admit() {
    if (!request_.has_header()) throw MalformedRequest("the first message is not a header");
    header_ = std::move(*request_.mutable_header());
    CheckHeader(header_);
    std::vector<DeclaredFile> files;
    for (const v1::FileInfo& file : header_.files())
      files.push_back({.name = file.name(), .size = file.size()});
    CheckDeclaredFiles(files, backend_.options.upload_limits);
    place_ = backend_.pool.TryReserve();
    if (!place_) {
      throw Error(ErrorKind::kIo, "SERVER_BUSY", "the server's queue is full",
                  "Try again shortly, or give the server more --workers or a longer --max-queue.");
    }
    upload_ = std::make_unique<Upload>(files, backend_.options.spool_dir);
  }

  void Receive() {
    if (!request_.has_chunk()) throw MalformedRequest("a message after the first is not a chunk");
    const v1::Chunk& chunk = request_.chunk();
    record_.received_bytes += std::ssize(chunk.data());
    upload_->Append(chunk.file_name(), chunk.offset(), chunk.data(),
                    chunk.has_crc32c() ? std::optional(chunk.crc32c()) : std::nullopt);
  }

  void Enqueue() {
    if (!upload_) throw MalformedRequest("the call has no header");
    upload_->RequireComplete();
    request_.Clear();
    OnQueued();
    // The task owns the upload, so that the input spool goes when the job ends or leaves the queue.
    place_->Submit([self = self_, upload = std::move(upload_), since = std::chrono::steady_clock::now()] {
      self->Work(*upload, SecondsSince(since));
    });
  }

  void Work(const Upload& upload, double queue_seconds) {
    Step([&] {
      v1::StageTime& time = record_.stage_times.emplace_back();
      time.set_stage(v1::STAGE_QUEUE);
      time.set_seconds(queue_seconds);
    });
    const std::optional<Error> error = Attempt([&] { Run(header_, upload, stop_.get_token()); });
    if (error) Step([&] { Fail(*error); });
  }

  const Backend& backend_;
  grpc::CallbackServerContext& context_;
  std::shared_ptr<JobCall> self_;  // gRPC's share, until OnDone.
  std::stop_source stop_;
  Header header_;  // Constant once the call is admitted.

  std::mutex mutex_;  // Guards what follows, and what subclasses touch in a Step.
  RequestRecord record_;
  Request request_;
  std::unique_ptr<WorkerPool::Place> place_;
  std::unique_ptr<Upload> upload_;
  bool writing_ = false;
  std::optional<grpc::Status> status_;
};

}  // namespace p2o::service
