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
#include "service/jobs/workspace.h"
#include "service/rpc/calls.h"
#include "service/rpc/status.h"

namespace p2o::service {

// A call that uploads files and then runs one job on them: it is admitted on its header, fills a spool,
// waits for a worker, and ends exactly once.
//
// gRPC's reactions, the worker and the watchdog run concurrently, and a cancelled call is done before its
// worker notices. So they share ownership of the call, and nothing reads or writes once `status_` is set.
template <typename Reactor, typename Request>
class JobCall : public Reactor, public std::enable_shared_from_this<JobCall<Reactor, Request>> {
 public:
  using Header = std::remove_cvref_t<decltype(std::declval<Request>().header())>;

  JobCall(std::string_view rpc, const Backend& backend, grpc::CallbackServerContext& context)
      : backend_(backend), context_(context), record_(BeginRequest(rpc, context)) {}

  Reactor* Start() {
    self_ = this->shared_from_this();
    Step([&] {
      Enter(Phase::kUpload);
      backend_.Authenticate(context_);
      this->StartRead(&request_);
    });
    backend_.watchdog.Repeat([weak = this->weak_from_this()] {
      const auto call = weak.lock();
      return call && call->EnforceTimeouts();
    });
    return this;
  }

  void OnReadDone(bool ok) final {
    Step([&] {
      if (!ok) return context_.IsCancelled() ? EndAsCancelled() : Enqueue();
      if (workspace_) {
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
    {
      const std::scoped_lock lock(mutex_);
      phase_ = Phase::kDone;
    }
    backend_.Account(record_);
    self_.reset();
  }

 protected:
  // All of these are called within a Step.
  // Sets the job's kind, and all that the header holds but its files.
  virtual void Describe(const Header& header, Job& job) = 0;
  virtual void OnJobEvent(const JobEvent& /*event*/) {}
  // The job has succeeded. This must lead to End.
  virtual void OnResult(JobEvent result, std::unique_ptr<Workspace> workspace) = 0;
  virtual void OnEnd() {}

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
    Enter(Phase::kReply);
    stop_.request_stop();
    place_.reset();
    workspace_.reset();
    OnEnd();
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
    if (phase_ == Phase::kReply) Enter(Phase::kReply);
    if (status_) this->Finish(*status_);
  }

 private:
  enum class Phase : uint8_t { kUpload, kQueue, kJob, kReply, kDone };

  // An upload has stalled until this much more arrives. Otherwise a trickle could hold a place for ever.
  static constexpr int64_t kProgressBytes = 64 << 10;
  static constexpr size_t kMostOptionBytes = 6 << 20;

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

  // Starts the phase's clock, or starts it again.
  void Enter(Phase phase) {
    phase_ = phase;
    since_ = std::chrono::steady_clock::now();
  }

  // Returns false once the call is done.
  bool EnforceTimeouts() {
    const std::scoped_lock lock(mutex_);
    const Phase phase = phase_;
    if (phase == Phase::kDone) return false;
    const double limit =
        (phase == Phase::kJob ? backend_.options.job_timeout : backend_.options.stall_timeout).count();
    if (phase == Phase::kQueue || SecondsSince(since_) < limit) return true;
    if (phase == Phase::kJob) {
      Fail(TimeLimit(limit));
    } else if (!status_) {
      Fail({ErrorKind::kIo, std::string(kTransferStalled),
            Format("the {} stalled for {} seconds", phase == Phase::kUpload ? "upload" : "download", limit),
            "Check the connection and try again, or raise the server's --stall-timeout."});
    }
    // No status reaches a caller that does not read, and only this ends the write that waits for it.
    if (phase == Phase::kReply) context_.TryCancel();
    return true;
  }

  void Admit() {
    if (!request_.has_header()) throw MalformedRequest("the first message is not a header");
    const Header& header = request_.header();
    // Millions of empty entries fit in one message, and would be held for as long as the call waits.
    if (header.options().SpaceUsedLong() > kMostOptionBytes)
      throw LimitExceeded(Format("the options take more than {} bytes of memory", kMostOptionBytes));
    Describe(header, job_);
    *job_.mutable_limits() = backend_.limits;
    ValidateOptions(header.options());

    const ServerOptions& options = backend_.options;
    std::vector<DeclaredFile> files;
    for (const v1::FileInfo& file : header.files())
      files.push_back({.name = file.name(), .size = file.size()});
    CheckDeclaredFiles(files, options.upload_limits);
    CheckDeclaredGraph(files, job_.graph_file(), options.graph_limits.graph_bytes);
    place_ = backend_.pool.TryReserve();
    if (!place_) {
      throw Error(ErrorKind::kIo, "SERVER_BUSY", "the server's queue is full",
                  "Try again shortly, or give the server more --workers or a longer --max-queue.");
    }
    workspace_ =
        std::make_unique<Workspace>(files, job_.kind() != Job::INSPECT, options.spool_dir, backend_.budget);
    // A call that is cancelled gets no trailers. Before admission, headers would stop gRPC's own retries.
    context_.AddInitialMetadata(kRequestIdKey, record_.id);
    Request().Swap(&request_);
  }

  void Receive() {
    if (!request_.has_chunk()) throw MalformedRequest("a message after the first is not a chunk");
    const v1::Chunk& chunk = request_.chunk();
    const int64_t before =
        std::exchange(record_.received_bytes, record_.received_bytes + chunk.data().size());
    workspace_->upload().Append(chunk.file_name(), chunk.offset(), chunk.data(),
                                chunk.has_crc32c() ? std::optional(chunk.crc32c()) : std::nullopt);
    if (before / kProgressBytes != record_.received_bytes / kProgressBytes) Enter(Phase::kUpload);
  }

  void Enqueue() {
    if (!workspace_) throw MalformedRequest("the call has no header");
    const Upload& upload = workspace_->upload();
    upload.RequireComplete();
    request_.Clear();
    record_.upload_bytes = workspace_->upload_bytes();
    for (const std::string& name : upload.Names()) {
      const SharedBytes bytes = upload.Find(name);
      Job::File& file = *job_.add_files();
      file.set_name(name);
      file.set_offset(bytes->position()->offset);
      file.set_size(bytes->size());
    }
    Enter(Phase::kQueue);
    JobEvent queued;
    queued.mutable_progress()->set_stage(v1::STAGE_QUEUE);
    OnJobEvent(queued);
    // The task owns the workspace, so that its spools go when the job fails or leaves the queue.
    place_->Submit(
        [self = self_, workspace = std::move(workspace_)] mutable { self->Work(std::move(workspace)); });
  }

  void Work(std::unique_ptr<Workspace> workspace) {
    Step([&] {
      record_.queue_seconds = SecondsSince(since_);
      Enter(Phase::kJob);
    });
    const auto on_event = [&](const JobEvent& event) {
      if (event.has_borrowed()) {
        const JobEvent::Borrowed& range = event.borrowed();
        workspace->Borrow({range.result_offset(), range.input_offset(), range.size()});
        return;
      }
      workspace->Count(event.artifact().size());
      Step([&] { OnJobEvent(event); });
    };
    JobEvent result;
    const std::optional<Error> error = Attempt([&] {
      result = backend_.runner.Run(job_, workspace->OpenForJob(), on_event, stop_.get_token());
      workspace->KeepOnlyResult();
    });
    if (error) workspace.reset();  // Before the caller hears, so that its retry finds the room.
    Step([&] {
      if (error) return Fail(*error);
      Enter(Phase::kReply);
      OnResult(std::move(result), std::move(workspace));
    });
  }

  const Backend backend_;                 // A copy, as a cancelled job may outlast the service.
  grpc::CallbackServerContext& context_;  // Valid until the phase is kDone.
  std::shared_ptr<JobCall> self_;         // gRPC's share, until OnDone.
  std::stop_source stop_;
  Job job_;  // Constant once the call is queued.

  std::mutex mutex_;  // Guards what follows, and what subclasses touch in a Step.
  Phase phase_ = Phase::kUpload;
  std::chrono::steady_clock::time_point since_;
  RequestRecord record_;
  Request request_;
  std::unique_ptr<WorkerPool::Place> place_;
  std::unique_ptr<Workspace> workspace_;  // During the upload.
  bool writing_ = false;
  std::optional<grpc::Status> status_;
};

}  // namespace p2o::service
