#pragma once

#include <sys/types.h>

#include <optional>

#include "service/runner/channel.h"

namespace p2o::service {

// A process that runs ChildMain. It has a socket to this one, and no other file and no secret of it.
class Child {
 public:
  // The kernel kills the process when the calling thread ends.
  Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() { Reap(); }

  pid_t pid() const { return pid_; }
  const Channel& channel() const { return *channel_; }

  // May be called on any thread, but only before Reap.
  void Kill() const;
  // Kills the process if it still runs, and gives its wait status.
  int Reap();

 private:
  pid_t pid_ = 0;
  std::optional<Channel> channel_;
  std::optional<int> status_;
};

}  // namespace p2o::service
