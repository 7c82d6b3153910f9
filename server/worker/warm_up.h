#pragma once

namespace p2o::worker {

// Builds the tables that the engine and its libraries would build on first use, so that forks inherit them.
void WarmUp();

}  // namespace p2o::worker
