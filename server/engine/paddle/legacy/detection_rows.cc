#include "engine/paddle/legacy/rows.h"

namespace p2o::paddle {

LegacyRows DetectionRows() { return {}; }

}  // namespace p2o::paddle
