#pragma once

#include <google/protobuf/message_lite.h>

#include <span>
#include <utility>
#include <vector>

namespace p2o::worker {

// One end of the Unix socket between a server and a worker, which it owns. A message is its length as four
// bytes, to which any descriptors are attached, and then its encoding. Not thread-safe.
class Channel {
 public:
  static constexpr size_t kMaxDescriptors = 3;

  static std::pair<Channel, Channel> Pair();
  explicit Channel(int fd) : fd_(fd) {}
  Channel(Channel&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  ~Channel();

  int fd() const { return fd_; }
  // Fails every transfer from now on. Any thread may call it.
  void Interrupt() const;

  // Both return false if the other end has gone, or has sent something that is no such message.
  bool Send(const google::protobuf::MessageLite& message, std::span<const int> descriptors = {}) const;
  // The caller closes the descriptors. If it asks for none, the kernel drops any that were sent.
  bool Receive(google::protobuf::MessageLite& message, std::vector<int>* descriptors = nullptr) const;

 private:
  int fd_;
};

}  // namespace p2o::worker
