#include "service/rpc/short_calls.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <utility>
#include <vector>

namespace p2o::service {
namespace {

constexpr std::chrono::milliseconds kSweepPeriod{100};
constexpr size_t kMostLingering = 16;
constexpr size_t kMostRequestBytes = 4096;  // Each holds only a name.

}  // namespace

// It deletes itself.
class ShortCalls::Call final : public grpc::ServerGenericBidiReactor {
 public:
  Call(ShortCalls& owner, const Method& method, grpc::CallbackServerContext& context,
       const grpc::Status& admitted)
      : owner_(owner), method_(method), context_(context), peer_(context.peer()) {
    const std::scoped_lock lock(owner_.mutex_);
    entry_ = owner_.calls_.insert(owner_.calls_.end(), this);
    admitted.ok() ? StartRead(&incoming_) : End(admitted);
  }

  void OnReadDone(bool ok) override {
    const std::scoped_lock lock(owner_.mutex_);
    if (status_) return;
    if (ok) {
      Take();
    } else if (method_.kind == Kind::kConversation) {
      End(grpc::Status::OK);
    } else if (request_) {
      has_read_all_ = true;
    } else {
      End({grpc::INVALID_ARGUMENT, "the call has no request"});
    }
  }

  void OnWriteDone(bool ok) override {
    const std::scoped_lock lock(owner_.mutex_);
    writing_ = false;
    since_ = Clock::now();
    if (status_) {
      Finish(*status_);
    } else if (!ok) {
      End(grpc::Status::CANCELLED);
    } else if (method_.kind == Kind::kConversation) {
      StartRead(&incoming_);
    }
  }

  void OnCancel() override {
    const std::scoped_lock lock(owner_.mutex_);
    End(grpc::Status::CANCELLED);
  }

  void OnDone() override {
    {
      const std::scoped_lock lock(owner_.mutex_);
      owner_.calls_.erase(entry_);
    }
    delete this;
  }

  // The rest need the owner's mutex.
  const std::string& peer() const { return peer_; }
  Clock::time_point since() const { return since_; }
  // A watch that has had its whole request holds no buffer, and may stay.
  bool Lingers(Clock::time_point now) const {
    return !has_read_all_ && !is_cut_ && now - began_ >= kSweepPeriod;
  }

  void Cut() {
    is_cut_ = true;
    context_.TryCancel();
  }

  void Refresh() {
    if (method_.kind == Kind::kWatch && request_ && !writing_ && !status_) Reply();
  }

 private:
  void Take() {
    grpc::Slice bytes;
    if (incoming_.Length() > kMostRequestBytes) {
      End({grpc::RESOURCE_EXHAUSTED, "the request is too long"});
    } else if ((request_ && method_.kind == Kind::kWatch) || !incoming_.DumpToSingleSlice(&bytes).ok()) {
      End({grpc::INVALID_ARGUMENT, "the call has more than one request"});
    } else {
      request_.emplace(bytes.begin(), bytes.end());
      if (method_.kind == Kind::kWatch) StartRead(&incoming_);
      Reply();
    }
  }

  void Reply() {
    const Answer answer = method_.answer(*request_);
    if (!answer) {
      End(answer.error());
      return;
    }
    if (method_.kind == Kind::kWatch && std::exchange(last_answer_, *answer) == *answer) return;
    const grpc::Slice bytes(*answer);
    outgoing_ = grpc::ByteBuffer(&bytes, 1);
    if (method_.kind == Kind::kUnary) {
      StartWriteAndFinish(&outgoing_, {}, status_.emplace());
    } else {
      writing_ = true;
      StartWrite(&outgoing_);
    }
  }

  void End(const grpc::Status& status) {
    if (status_) return;
    status_ = status;
    if (!writing_) Finish(status);
  }

  ShortCalls& owner_;
  const Method& method_;
  grpc::CallbackServerContext& context_;
  const std::string peer_;
  const Clock::time_point began_ = Clock::now();
  Clock::time_point since_ = began_;  // The last answer.
  std::list<Call*>::iterator entry_;
  grpc::ByteBuffer incoming_;
  grpc::ByteBuffer outgoing_;
  std::optional<std::string> request_;
  std::optional<std::string> last_answer_;
  std::optional<grpc::Status> status_;
  bool writing_ = false;
  bool has_read_all_ = false;
  bool is_cut_ = false;
};

ShortCalls::ShortCalls(Methods methods, Seconds stall_timeout)
    : methods_(std::move(methods)), stall_timeout_(stall_timeout), sweeper_(kSweepPeriod) {
  sweeper_.Repeat([this] {
    Sweep();
    return true;
  });
}

grpc::ServerGenericBidiReactor* ShortCalls::CreateReactor(grpc::GenericCallbackServerContext* context) {
  const auto found = methods_.find(context->method());
  if (found == methods_.end()) return CallbackGenericService::CreateReactor(context);
  const Method& method = found->second;
  return new Call(*this, method, *context, method.admit ? method.admit(*context) : grpc::Status::OK);
}

// Of those that linger, each connection's newest stays before any connection's second.
void ShortCalls::Sweep() {
  const std::scoped_lock lock(mutex_);
  const Clock::time_point now = Clock::now();
  std::map<std::string_view, int> of_peer;
  std::vector<std::pair<int, Call*>> lingering;
  for (Call* call : calls_ | std::views::reverse) {
    call->Refresh();
    if (!call->Lingers(now)) continue;
    if (now - call->since() >= stall_timeout_) {
      call->Cut();
    } else {
      lingering.emplace_back(of_peer[call->peer()]++, call);
    }
  }
  std::ranges::stable_sort(lingering, {}, &std::pair<int, Call*>::first);
  for (const auto& [rank, call] : lingering | std::views::drop(kMostLingering)) call->Cut();
}

}  // namespace p2o::service
