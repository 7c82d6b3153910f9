#include "worker/job/channel.h"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <string>

#include "engine/base/error.h"

namespace p2o::worker {
namespace {

// A worker is not trusted to say how much the server should allocate.
constexpr uint32_t kMaxMessageBytes = 16 << 20;

struct alignas(cmsghdr) Control : std::array<char, CMSG_SPACE(Channel::kMaxDescriptors * sizeof(int))> {};

// Calls `transfer` until all of `bytes` have gone through it. Only the first bytes carry `header`'s control.
template <typename Transfer>
bool TransferAll(std::span<char> bytes, msghdr& header, const Transfer& transfer) {
  msghdr plain{};
  for (msghdr* next = &header; !bytes.empty();) {
    iovec rest{.iov_base = bytes.data(), .iov_len = bytes.size()};
    next->msg_iov = &rest;
    next->msg_iovlen = 1;
    const ssize_t count = transfer(next);
    next->msg_iov = nullptr;
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    bytes = bytes.subspan(count);
    next = &plain;
  }
  return true;
}

}  // namespace

std::pair<Channel, Channel> Channel::Pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw IoError("start a worker process");
  return {Channel(ends[0]), Channel(ends[1])};
}

Channel::~Channel() {
  if (fd_ >= 0) close(fd_);
}

void Channel::Interrupt() const { shutdown(fd_, SHUT_RDWR); }

bool Channel::Send(const google::protobuf::MessageLite& message, std::span<const int> descriptors) const {
  const auto length = static_cast<uint32_t>(message.ByteSizeLong());
  std::string bytes(reinterpret_cast<const char*>(&length), sizeof length);
  if (!message.AppendToString(&bytes)) return false;

  msghdr header{};
  Control control{};
  if (!descriptors.empty()) {
    header.msg_control = control.data();
    header.msg_controllen = CMSG_SPACE(descriptors.size_bytes());
    cmsghdr* rights = CMSG_FIRSTHDR(&header);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    rights->cmsg_len = CMSG_LEN(descriptors.size_bytes());
    std::memcpy(CMSG_DATA(rights), descriptors.data(), descriptors.size_bytes());
  }
  return TransferAll(bytes, header, [this](msghdr* part) { return sendmsg(fd_, part, MSG_NOSIGNAL); });
}

bool Channel::Receive(google::protobuf::MessageLite& message, std::vector<int>* descriptors) const {
  const auto receive = [this](msghdr* part) { return recvmsg(fd_, part, MSG_CMSG_CLOEXEC); };
  msghdr header{};
  Control control{};
  if (descriptors != nullptr) {
    header.msg_control = control.data();
    header.msg_controllen = control.size();
  }
  uint32_t length = 0;
  if (!TransferAll({reinterpret_cast<char*>(&length), sizeof length}, header, receive)) return false;
  if (const cmsghdr* rights = CMSG_FIRSTHDR(&header); rights != nullptr && descriptors != nullptr) {
    descriptors->resize((rights->cmsg_len - CMSG_LEN(0)) / sizeof(int));
    std::memcpy(descriptors->data(), CMSG_DATA(rights), descriptors->size() * sizeof(int));
  }
  if (length > kMaxMessageBytes) return false;

  std::string bytes(length, '\0');
  msghdr plain{};
  return TransferAll(bytes, plain, receive) && message.ParseFromString(bytes);
}

}  // namespace p2o::worker
