#include "worker/job/listing.h"

#include <gmock/gmock.h>

#include "p2o/v1/conversion.pb.h"

namespace p2o::worker {
namespace {

using testing::ElementsAre;
using testing::Pair;

TEST(Abridge, CutsOnlyWhatIsLongAndCountsIt) {
  v1::Report report;
  report.add_inputs()->set_name("x");
  report.set_trtexec_command(std::string(5000, 'c'));
  for (int i = 0; i < 1000; ++i) report.add_outputs()->set_name(std::to_string(i));
  (*report.mutable_options()->mutable_metadata())["character"] = std::string(9000, 'a');
  EXPECT_THAT(Abridge(report, report.ByteSizeLong()), testing::IsEmpty());

  const auto omitted = Abridge(report, 2000);
  EXPECT_LE(report.ByteSizeLong(), 2000U);
  EXPECT_THAT(omitted, ElementsAre(Pair("options.metadata", 1), Pair("outputs", 1000 - report.outputs_size()),
                                   Pair("trtexec_command", 1)));
  EXPECT_EQ(report.inputs_size(), 1);
  EXPECT_EQ(report.outputs(100).name(), "100");
}

}  // namespace
}  // namespace p2o::worker
