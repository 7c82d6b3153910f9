#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string_view>

#include "service/jobs/transfer_clock.h"
#include "service/jobs/workspace.h"
#include "service/rpc/calls.h"

namespace p2o::service {

// The life of a call that uploads files and then runs one job on them: it is admitted, fills a spool, waits
// for a worker, and ends exactly once. JobReactor joins it to gRPC.
//
// gRPC's reactions, the worker, the watchdog and calls that displace this one run concurrently, and a
// cancelled call is done before its worker notices. So they share ownership of the call, and nothing reads or
// writes once `status_` is set.
class JobCall : public std::enable_shared_from_this<JobCall> {
 public:
  JobCall(std::string_view rpc, const Backend& backend, grpc::CallbackServerContext& context);
  JobCall(const JobCall&) = delete;
  JobCall& operator=(const JobCall&) = delete;
  virtual ~JobCall() = default;

 protected:
  using FileInfos = google::protobuf::RepeatedPtrField<v1::FileInfo>;

  // All of these are called with the call's lock.
  virtual void ReadNext() = 0;
  virtual void SendStatus(const grpc::Status& status) = 0;
  virtual void OnJobEvent(const worker::JobEvent& /*event*/) {}
  // The call has been waiting or working for a while, and has written nothing.
  virtual void OnSilence() {}
  // The job has succeeded. This must lead to End.
  virtual void OnResult(const worker::JobEvent::Success& success, std::unique_ptr<Workspace> workspace) = 0;
  virtual void OnEnd() {}

  int64_t most_header_fields() const;

  // These take the lock.
  void Begin();
  // Runs `action` unless the call has ended. An exception ends the call.
  void Step(const std::function<void()>& action);
  void WriteEnded();
  void Done();

  // The rest is for use within a Step.
  // `job` has all that the header holds but its files.
  void Admit(worker::Job job, const FileInfos& files);
  void Receive(const v1::Chunk& chunk);
  void EndUpload();
  // gRPC forbids a status during a write, so End leaves it to WriteEnded.
  void WriteStarted(int64_t bytes);
  void End(grpc::Status status);
  // The status carries a message, and so waits for the caller to read.
  void EndWithMessage();
  void EndAsCancelled();

  // Memory that the call keeps to its end.
  void ChargeMemory(int64_t bytes);
  // Memory for a chunk, in place of the last one's. It displaces no call.
  bool TryChargeChunk(int64_t bytes);

  RequestRecord& record() { return record_; }
  bool writing() const { return writing_; }
  Seconds stall_timeout() const { return backend_.options.stall_timeout; }

 private:
  enum class Phase : uint8_t { kUpload, kQueue, kJob, kReply, kDone };

  void Enter(Phase phase);
  void Work(std::unique_ptr<Workspace> workspace);
  void Fail(const Error& error, int64_t problem_count = 0);
  // Fails the call if it has not ended, and then waits only briefly for a caller that does not read.
  void CutShort(const Error& error);
  void Conclude();
  // Returns false once the call is done.
  bool Watch();
  void WatchTransfer(Clock::time_point now);

  const Backend backend_;                 // A copy, as a cancelled job may outlast the service.
  grpc::CallbackServerContext& context_;  // Valid until the phase is kDone.
  std::shared_ptr<JobCall> self_;         // gRPC's share, until Done.
  std::stop_source stop_;
  worker::Job job_;                          // Only the worker touches it once the call is queued.
  std::optional<Admission::Ticket> ticket_;  // Once the caller is known.

  std::mutex mutex_;  // Guards what follows, and what subclasses touch in a Step.
  Caller caller_;
  Phase phase_ = Phase::kUpload;
  Clock::time_point since_ = Clock::now();  // When the phase began.
  Clock::time_point last_write_;
  std::optional<Clock::time_point> cancel_at_;
  TransferClock transfer_;
  RequestRecord record_;
  int64_t memory_bytes_ = 0;
  std::unique_ptr<WorkerPool::Place> place_;
  std::unique_ptr<Workspace> workspace_;  // During the upload.
  bool writing_ = false;
  int64_t write_bytes_ = 0;
  bool status_has_message_ = false;
  std::optional<grpc::Status> status_;
};

}  // namespace p2o::service
