#pragma once

#include <sys/types.h>

#include <atomic>
#include <optional>
#include <stop_token>
#include <vector>

#include "worker/job/channel.h"
#include "worker/job/job.pb.h"

namespace p2o::service {

// The file p2o-worker beside this program. It is held open, so that an upgrade in place changes no running
// server.
class WorkerProgram {
 public:
  WorkerProgram();
  WorkerProgram(const WorkerProgram&) = delete;
  WorkerProgram& operator=(const WorkerProgram&) = delete;
  ~WorkerProgram();

  int fd() const { return fd_; }

 private:
  int fd_;
};

// A running p2o-worker and its one fork. They have a socket to this process, and no other file and no secret
// of it. Not thread-safe, but for pids().
class WorkerProcess {
 public:
  // The kernel kills both when the calling thread ends.
  WorkerProcess(const WorkerProgram& program, const worker::JobLimits& limits);
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess() { Reap(); }

  bool is_gone() const { return status_.has_value(); }
  std::vector<pid_t> pids() const;

  // A socket to a fork that has had no job. There is none if the process is gone, as it is once `stop` ends
  // the wait. Follow it with one of the two functions below.
  std::optional<worker::Channel> TakeFork(const std::stop_token& stop);
  // Has the fork killed, without waiting.
  void DiscardFork();
  // Also waits for that, and gives the fork's wait status.
  int EndFork();

 private:
  WorkerProcess(std::pair<worker::Channel, worker::Channel> ends, const WorkerProgram& program);
  bool ReceiveFork();
  void Reap();

  const worker::Channel control_;
  const pid_t pid_;  // Also that of a process group, which holds the fork.
  std::optional<int> status_;
  worker::Forked forked_;
  std::optional<worker::Channel> fork_;  // Received, and not yet taken.
  std::atomic<pid_t> taken_pid_ = 0;
};

}  // namespace p2o::service
