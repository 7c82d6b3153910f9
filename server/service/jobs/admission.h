#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "engine/base/error.h"
#include "service/jobs/caller.h"

namespace p2o::service {

enum class Resource : uint8_t {
  kCalls,
  kQueue,
  kSpoolBytes,
  kMessageBytes,  // The memory of headers and replies.
};

// A number for each resource.
class Amounts {
 public:
  Amounts() = default;
  Amounts(int64_t calls, int64_t queue, int64_t spool_bytes, int64_t message_bytes)
      : amounts_{calls, queue, spool_bytes, message_bytes} {}

  int64_t& operator[](Resource resource) { return amounts_.at(std::to_underlying(resource)); }
  int64_t operator[](Resource resource) const { return amounts_.at(std::to_underlying(resource)); }

 private:
  std::array<int64_t, 4> amounts_{};
};

// What a call is doing, in the order in which calls give way.
enum class Activity : uint8_t {
  kSilent,   // It has had time to send a byte of a file, and has not.
  kPaused,   // Its upload or download has stopped moving.
  kOpening,  // It has only just begun.
  kActive,   // Its transfer moves, or it awaits a worker.
  kRunning,
};

// Shares all that calls hold among their callers. While there is room, anyone may take it. When there is
// none, a call that has less right to it gives way, or else the claim is refused. Thread-safe.
class Admission {
 public:
  // All that one call holds. It must not outlive the admission.
  class Ticket {
   public:
    // Runs on the claimant's thread, with no lock of the admission held. It must end the call, and not throw.
    using OnDisplaced = std::function<void(const Error&)>;

    Ticket(Admission& admission, Caller caller, OnDisplaced on_displaced);
    Ticket(const Ticket&) = delete;
    Ticket& operator=(const Ticket&) = delete;
    ~Ticket();

    // Sets what the call holds. Holding more throws if there is no room, or if the call has been displaced.
    void Hold(Resource resource, int64_t amount);
    // The same, but only from what is free.
    bool TryHold(Resource resource, int64_t amount);
    // Notes how much the call will come to hold, and throws if it could not have that now. It grants nothing.
    void Expect(Resource resource, int64_t amount);

    // With this one.
    int64_t CallsOnConnection() const;
    void set_activity(Activity activity) { activity_ = activity; }

   private:
    friend class Admission;

    Admission& admission_;
    const Caller caller_;
    const OnDisplaced on_displaced_;
    std::atomic<Activity> activity_ = Activity::kOpening;

    // These are guarded by the admission's mutex.
    std::list<Ticket*>::iterator entry_;
    int64_t number_ = 0;  // A later call has a higher one.
    Amounts held_;
    Amounts expected_;
    std::optional<Resource> displaced_for_;
  };

  struct Load {
    Amounts capacity;
    Amounts used;
    int64_t callers = 0;
    int64_t displaced = 0;  // Since the start.
  };

  explicit Admission(const Amounts& capacity) : capacity_(capacity) {}

  // It takes nothing from a call until another needs room.
  void SetCapacity(Resource resource, int64_t capacity);
  Load load() const;

 private:
  class Contest;

  // All of these need the mutex.
  // The calls that must give way for `claimant` to hold `amount`. Throws if no such calls exist.
  std::vector<Ticket*> FindRoom(const Ticket& claimant, Resource resource, int64_t amount) const;
  void Set(Ticket& ticket, Resource resource, int64_t amount);
  void Clear(Ticket& ticket);

  mutable std::mutex mutex_;
  Amounts capacity_;
  Amounts used_;
  std::list<Ticket*> tickets_;
  int64_t issued_ = 0;
  int64_t displaced_ = 0;
};

}  // namespace p2o::service
