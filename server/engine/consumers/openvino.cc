#include "engine/consumers/profiles.h"

namespace p2o {

Profile OpenVinoProfile(const ConsumerOptions& /*options*/) {
  Profile profile{.name = "OpenVINO"};
  AddPortableSpellings(profile);
  return profile;
}

}  // namespace p2o
