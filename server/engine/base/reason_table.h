#pragma once

// What follows from a reason: its gRPC status, its exit code and its row in docs/errors.md.

#include <absl/status/status.h>

#include <cstdint>
#include <span>
#include <string_view>

#include "engine/base/reason.h"

namespace p2o {

struct ReasonRow {
  // The tables of docs/errors.md.
  enum class Group : uint8_t {
    kModel,
    kCheckpoint,
    kUnsupported,
    kOther,
    kService,
    kClient,
    kVerify,
    kWarning
  };

  Reason reason;
  std::string_view code;
  Group group;
  absl::StatusCode status;  // It has gRPC's numbers, and decides the ErrorKind.
  std::string_view as_error;
  std::string_view as_warning;
};

std::span<const ReasonRow> ReasonTable();
const ReasonRow& RowOf(Reason reason);

ErrorKind KindOf(absl::StatusCode status);
// Of p2o-client.
int ExitCodeOf(Reason reason);

}  // namespace p2o
