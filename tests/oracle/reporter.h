#pragma once

namespace p2o::oracle {

// Replaces GoogleTest's output, which is too long for thousands of cases, with the failures and one closing
// line. A crash or a hang names its case.
void InstallReporter();

}  // namespace p2o::oracle
