#include "worker/warm_up.h"

#include "engine/archive/utf8_locale.h"
#include "engine/graph/schema_registry.h"
#include "engine/pipeline/pipeline.h"

namespace p2o::worker {

void WarmUp() {
  const Utf8Locale locale;  // The names in a zip need it, and a fork cannot open its files.
  BuildAllSchemas();
  GetCapabilities();
}

}  // namespace p2o::worker
