#pragma once

#include "cli/converter.h"

// The module's one entry point, under a name that dlsym can find. The caller owns the result. It throws
// Error.
extern "C" p2o::cli::Converter* P2oNewRemoteConverter(p2o::cli::ServerChoice server,
                                                      p2o::cli::ConverterControl control);
