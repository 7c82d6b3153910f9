#include <array>

#include "engine/paddle/legacy/rows.h"

namespace p2o::paddle {
namespace {

void PositiveWeight(Operation& operation, Release writer) {
  if (writer < kPaddle30Beta) operation.Set("weighs_only_the_logarithm", int64_t{1});
}

// The weights are listed as a result too, for a parameter server, and stay as they are.
void KeepWeights(Operation& operation) {
  std::erase_if(operation.outputs, [](const Port& port) { return port.name == "W_Out"; });
}

// Unless it updates them, it lists the centres as a result only for form.
void KeepCentres(Operation& operation) {
  if (operation.Take("need_update") != AttributeValue(int64_t{0})) return;
  std::erase_if(operation.outputs, [](const Port& port) { return port.name == "CentersOut"; });
}

constexpr auto kRows = std::to_array<LegacyRow>({
    {"accuracy", "", "Out:x", "Accuracy Correct Total"},
    {"bce_loss", "", "X:input"},
    {"bpr_loss", "legacy.bpr_loss"},
    {"center_loss", "legacy.center_loss", "", "Loss SampleCenterDiff", KeepCentres},
    {"cross_entropy", "legacy.cross_entropy"},
    {"cross_entropy2", "legacy.cross_entropy", "", "Y MatchX"},
    {"hierarchical_sigmoid", "hsigmoid_loss", "PathTable:path PathCode:code", "Out PreOut", KeepWeights},
    {"hinge_loss"},
    {"huber_loss", "", "X:input Y:label"},
    {"kldiv_loss", "", "Target:label"},
    {"log_loss", "", "Predicted:input Labels:label"},
    {"margin_cross_entropy", "", "", "Softmax Loss"},
    {"margin_rank_loss", "legacy.margin_rank_loss"},
    {"modified_huber_loss", "legacy.modified_huber_loss"},
    {"nll_loss", "", "X:input"},
    {"rank_loss", "legacy.rank_loss"},
    {"sigmoid_cross_entropy_with_logits", "", "", "", nullptr, PositiveWeight},
    {"sigmoid_focal_loss", "legacy.sigmoid_focal_loss"},
    {"smooth_l1_loss", "legacy.smooth_l1_loss"},
    {"teacher_student_sigmoid_loss", "legacy.teacher_student_sigmoid_loss"},
    {"warpctc", "", "LabelLength:labels_length", "Loss"},
    {"warprnnt", "", "", "loss"},
    {"yolov3_loss", "yolo_loss", "GTBox:gt_box GTLabel:gt_label GTScore:gt_score",
     "Loss ObjectnessMask GTMatchMask"},
});

}  // namespace

LegacyRows LossRows() { return kRows; }

}  // namespace p2o::paddle
