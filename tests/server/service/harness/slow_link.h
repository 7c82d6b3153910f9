#pragma once

#include <string>
#include <thread>

namespace p2o::test {

// Relays one connection to a server on loopback, at about this many bytes a second each way.
class SlowLink {
 public:
  SlowLink(const std::string& server_address, int bytes_per_second);
  SlowLink(const SlowLink&) = delete;
  SlowLink& operator=(const SlowLink&) = delete;
  ~SlowLink();

  const std::string& address() const { return address_; }

 private:
  int listener_;
  std::string address_;
  std::jthread relay_;
};

}  // namespace p2o::test
