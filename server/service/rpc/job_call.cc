#include "service/rpc/job_call.h"

#include <algorithm>
#include <exception>
#include <utility>
#include <vector>

#include "engine/base/reason_table.h"
#include "engine/pipeline/pipeline.h"
#include "service/rpc/status.h"

namespace p2o::service {
namespace {

using worker::JobEvent;

constexpr Seconds kHeartbeat{10};  // Well within the 60 s for which proxies let a stream be silent.
constexpr Seconds kPause{1.5};     // A transfer that has not moved for this long gives way to others.
constexpr std::chrono::milliseconds kTimeToHear{500};

std::optional<Error> Attempt(const std::function<void()>& action) {
  try {
    action();
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  } catch (const std::exception& error) {
    return InternalError(Printable(error.what()));
  }
}

// The worker may have been subverted, so nothing in `failure` is taken on trust.
Error ToError(const JobEvent::Failure& failure) {
  if (failure.problems().empty()) return InternalError("a worker failed without a cause");
  std::vector<Problem> problems;
  for (const v1::Problem& problem : failure.problems()) problems.push_back(FromMessage(problem));
  Error error(std::move(problems));
  // A warning has no status but OK.
  return RowOf(error.reason()).status == absl::StatusCode::kOk ? InternalError(error.what()) : error;
}

Error TimeLimit(Seconds limit) {
  return {Reason::kTimeLimit,
          Format("the job ran for longer than the {} seconds that the server allows", limit.count()),
          "Convert without a server, or raise the server's --job-timeout."};
}

}  // namespace

JobCall::JobCall(std::string_view rpc, const Backend& backend, grpc::CallbackServerContext& context)
    : backend_(backend),
      context_(context),
      transfer_(std::min(Seconds(0.25), backend.options.stall_timeout / 8), since_),
      record_(BeginRequest(rpc, context)) {}

void JobCall::Begin() {
  self_ = shared_from_this();
  Step([&] {
    caller_ = backend_.access.Identify(context_);
    record_.caller = caller_.name;
    ticket_.emplace(backend_.admission, caller_, [weak = weak_from_this()](const Error& error) {
      if (const auto call = weak.lock()) {
        const std::scoped_lock lock(call->mutex_);
        call->CutShort(error);
      }
    });
    // The place comes before the header, as reading one takes memory.
    ticket_->Hold(Resource::kQueue, 1);
    ticket_->Hold(Resource::kCalls, 1);
    ReadNext();
  });
  backend_.watchdog.Repeat([weak = weak_from_this()] {
    const auto call = weak.lock();
    return call && call->Watch();
  });
}

void JobCall::Step(const std::function<void()>& action) {
  const std::scoped_lock lock(mutex_);
  if (status_) return;
  if (const std::optional<Error> error = Attempt(action)) Fail(*error);
}

int64_t JobCall::most_header_fields() const {
  constexpr int64_t kOfOptions = 100'000;
  constexpr int64_t kOfFile = 3;
  return kOfOptions + kOfFile * backend_.options.upload_limits.files;
}

void JobCall::Admit(worker::Job job, const FileInfos& files) {
  const ServerOptions& options = backend_.options;
  std::vector<DeclaredFile> declared;
  for (const v1::FileInfo& file : files) declared.push_back({.name = file.name(), .size = file.size()});
  CheckDeclaredFiles(declared, options.upload_limits);
  CheckDeclaredGraph(declared, job.graph_file(), options.graph_limits.graph_bytes);
  // The upload and the job each come to list the files.
  ChargeMemory(static_cast<int64_t>(job.SpaceUsedLong() + 2 * files.SpaceUsedExcludingSelfLong()));
  job_ = std::move(job);
  workspace_ = std::make_unique<Workspace>(declared, options.spool_dir, *ticket_);
  // A call that is cancelled gets no trailers. Before admission, headers would stop gRPC's own retries.
  context_.AddInitialMetadata(kRequestIdKey, record_.id);
}

void JobCall::Receive(const v1::Chunk& chunk) {
  const int64_t size = std::ssize(chunk.data());
  record_.received_bytes += size;
  if (transfer_.Count(size, Clock::now())) ticket_->set_activity(Activity::kActive);
  workspace_->upload().Append(chunk.file_name(), chunk.offset(), chunk.data(),
                              chunk.has_crc32c() ? std::optional(chunk.crc32c()) : std::nullopt);
}

void JobCall::EndUpload() {
  if (context_.IsCancelled()) {
    EndAsCancelled();
    return;
  }
  if (!workspace_) throw MalformedRequest("the call has no header");
  const Upload& upload = workspace_->upload();
  upload.RequireComplete();
  record_.upload_bytes = record_.received_bytes;
  for (const std::string& name : upload.Names()) {
    const SharedBytes bytes = upload.Find(name);
    worker::Job::File& file = *job_.add_files();
    file.set_name(name);
    file.set_offset(bytes->position()->offset);
    file.set_size(bytes->size());
  }
  Enter(Phase::kQueue);
  JobEvent queued;
  queued.mutable_progress()->set_stage(v1::STAGE_QUEUE);
  OnJobEvent(queued);
  // The task owns the workspace, so that its spools go when the job fails or leaves the queue.
  place_ = backend_.pool.Submit(caller_, [self = self_, workspace = std::move(workspace_)] mutable {
    self->Work(std::move(workspace));
  });
}

void JobCall::Work(std::unique_ptr<Workspace> workspace) {
  Step([&] {
    job_.set_queue_seconds(record_.queue_seconds.emplace(SecondsSince(since_)));
    ticket_->Hold(Resource::kQueue, 0);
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
  JobEvent last;
  const std::optional<Error> error = Attempt([&] {
    last = backend_.runner.Run(job_, workspace->OpenForJob(), on_event, stop_.get_token());
    if (last.has_failure()) throw ToError(last.failure());
    workspace->KeepOnlyResult(last.success().report_bytes());
  });
  if (error) workspace.reset();  // Before the caller hears, so that its retry finds the room.
  Step([&] {
    if (error) {
      Fail(*error, last.failure().problem_count());
      return;
    }
    Enter(Phase::kReply);
    ChargeMemory(last.success().report_bytes() + static_cast<int64_t>(last.SpaceUsedLong()));
    OnResult(last.success(), std::move(workspace));
  });
}

void JobCall::ChargeMemory(int64_t bytes) { ticket_->Hold(Resource::kMessageBytes, memory_bytes_ += bytes); }

bool JobCall::TryChargeChunk(int64_t bytes) {
  return ticket_->TryHold(Resource::kMessageBytes, memory_bytes_ + bytes);
}

void JobCall::WriteStarted(int64_t bytes) {
  writing_ = true;
  write_bytes_ = bytes;
  last_write_ = Clock::now();
  if (bytes > TransferClock::kMostMessageBytes) transfer_.Restart(last_write_, bytes);
}

void JobCall::WriteEnded() {
  const std::scoped_lock lock(mutex_);
  writing_ = false;
  if (phase_ == Phase::kReply && transfer_.Count(write_bytes_, Clock::now()))
    ticket_->set_activity(Activity::kActive);
  if (status_) Conclude();
}

void JobCall::End(grpc::Status status) {
  record_.code = status.error_code();
  status_ = std::move(status);
  phase_ = Phase::kReply;
  transfer_.Restart(Clock::now(), memory_bytes_);
  stop_.request_stop();
  place_.reset();
  workspace_.reset();
  OnEnd();
  if (ticket_) ticket_->TryHold(Resource::kQueue, 0);
  if (!writing_) Conclude();
}

void JobCall::EndWithMessage() {
  status_has_message_ = true;
  End(grpc::Status::OK);
}

void JobCall::EndAsCancelled() {
  // A client's own timer cancels the call just before the deadline as the server reckons it.
  const bool late = std::chrono::system_clock::now() + std::chrono::milliseconds(50) >= context_.deadline();
  End({late ? grpc::DEADLINE_EXCEEDED : grpc::CANCELLED, ""});
}

void JobCall::Fail(const Error& error, int64_t problem_count) {
  record_.reason = CodeOf(error.reason());
  End(ToStatus(error, problem_count));
}

void JobCall::CutShort(const Error& error) {
  if (!status_) Fail(error);
  if (!cancel_at_) cancel_at_ = Clock::now() + kTimeToHear;
}

void JobCall::Conclude() {
  // Before the caller hears, so that its next call finds the room.
  if (ticket_ && !status_has_message_) ticket_->TryHold(Resource::kCalls, 0);
  SendStatus(*status_);
}

void JobCall::Done() {
  {
    const std::scoped_lock lock(mutex_);
    phase_ = Phase::kDone;
  }
  backend_.Account(record_);
  self_.reset();
}

void JobCall::Enter(Phase phase) {
  phase_ = phase;
  since_ = Clock::now();
  transfer_.Restart(since_);
  ticket_->set_activity(phase == Phase::kJob ? Activity::kRunning : Activity::kActive);
}

bool JobCall::Watch() {
  const std::scoped_lock lock(mutex_);
  if (phase_ == Phase::kDone) return false;
  const Clock::time_point now = Clock::now();
  if (cancel_at_) {
    // No status reaches a caller that does not read, and only this ends the write that waits for it.
    if (now >= *cancel_at_) context_.TryCancel();
  } else if (now >= backend_.closing_time.load()) {
    CutShort({Reason::kServerStopping, "the server stopped before the call had ended",
              "Try again, or raise the server's --shutdown-timeout."});
  } else if (phase_ == Phase::kUpload || phase_ == Phase::kReply) {
    WatchTransfer(now);
  } else if (phase_ == Phase::kJob && now - since_ >= backend_.options.job_timeout) {
    Fail(TimeLimit(backend_.options.job_timeout));
  } else if (!writing_ && now - last_write_ >= std::min(kHeartbeat, stall_timeout() / 2)) {
    OnSilence();
  }
  return true;
}

void JobCall::WatchTransfer(Clock::time_point now) {
  const bool uploads = phase_ == Phase::kUpload;
  const Seconds silence = transfer_.Silence(now, [&] {
    const ConnectionMeter::Traffic traffic = backend_.meter.Of(record_.peer);
    return TransferClock::Connection{.bytes = uploads ? traffic.received : traffic.sent,
                                     .calls = ticket_ ? ticket_->CallsOnConnection() : 1};
  });
  if (ticket_) {
    const bool has_sent = !uploads || record_.received_bytes > 0;
    if (silence >= kPause) {
      ticket_->set_activity(has_sent ? Activity::kPaused : Activity::kSilent);
    } else {
      ticket_->set_activity(has_sent ? Activity::kActive : Activity::kOpening);
    }
  }
  if (silence < stall_timeout()) return;
  CutShort({Reason::kTransferStalled,
            Format("the {} gained less than {} KiB in {} seconds", uploads ? "upload" : "download",
                   TransferClock::kStepBytes >> 10, stall_timeout().count()),
            "Check the connection and try again, or raise the server's --stall-timeout."});
}

}  // namespace p2o::service
