#pragma once

#include "service/jobs/workspace.h"
#include "worker/job/job.pb.h"

namespace p2o::service {

// Puts a job's report into `response`, as the field of this number. It stays encoded: parsing would multiply
// the memory that an unread reply holds, and the server would read what a worker made of a stranger's file.
template <typename Response>
void SetReport(int field_number, const worker::JobEvent::Success& success, const Workspace& workspace,
               Response& response) {
  *response.mutable_omitted() = success.omitted();
  response.mutable_unknown_fields()->AddLengthDelimited(
      field_number, workspace.report().ReadString(0, success.report_bytes()));
}

}  // namespace p2o::service
