#pragma once

#include <exception>
#include <new>

#include "engine/base/error.h"

namespace p2o {

// Runs `job`, and turns whatever else it throws into an Error.
template <typename Job>
auto OnlyErrors(const Job& job) {
  try {
    return job();
  } catch (const Error&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw LimitExceeded("the model needs more memory than there is");
  } catch (const std::exception& error) {
    throw InternalError(Printable(error.what()));
  }
}

}  // namespace p2o
