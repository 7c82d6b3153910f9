#include "engine/consumers/profiles.h"

namespace p2o {

Profile OpenCvProfile(const ConsumerOptions& /*options*/) {
  Profile profile{.name = "OpenCV"};
  AddPortableSpellings(profile);
  return profile;
}

}  // namespace p2o
