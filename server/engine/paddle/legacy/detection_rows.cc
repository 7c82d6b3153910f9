#include <array>

#include "engine/paddle/legacy/rows.h"

namespace p2o::paddle {
namespace {

// Without an Index result, the table is [[-1]] when nothing is found.
void NmsWithOptionalIndex(Operation& operation) {
  if (operation.outputs.at(1).variables.empty()) operation.Set("marks_no_hits", int64_t{1});
}

void LocalityAwareNms(Operation& operation) {
  NmsWithOptionalIndex(operation);
  operation.Set("merges_neighbours", int64_t{1});
}

// Its ImInfo also holds the image's scale, and min_size applies to the image before scaling.
void FirstProposals(Operation& operation) {
  operation.Set("pixel_offset", int64_t{1});
  operation.Set("sizes_are_scaled", int64_t{1});
}

void WithoutSpareProposal(Operation& operation, Release writer) {
  if (IsPaddle1(writer)) operation.Set("may_find_none", int64_t{1});
}

// Paddle 1 divides both of the image's lengths by the height of the map.
void YoloBox(Operation& operation, Release writer) {
  if (IsPaddle1(writer)) operation.Set("height_is_width", int64_t{1});
}

constexpr std::string_view kNmsResults = "Out Index NmsRoisNum";
constexpr std::string_view kProposals =
    "ImInfo:im_shape pre_nms_topN:pre_nms_top_n post_nms_topN:post_nms_top_n";
constexpr std::string_view kProposalResults = "RpnRois RpnRoiProbs RpnRoisNum";
constexpr std::string_view kRegions = "ROIs:boxes RoisNum:boxes_num";

constexpr auto kRows = std::to_array<LegacyRow>({
    {"anchor_generator", "", "", "Anchors Variances"},
    {"box_clip"},
    {"box_coder"},
    {"collect_fpn_proposals", "", "MultiLevelRoIsNum:multi_level_rois_num post_nms_topN:post_nms_topn",
     "FpnRois RoisNum"},
    {"deformable_conv", "", "Input:x"},
    {"deformable_conv_v1", "deformable_conv", "Input:x"},
    {"density_prior_box", "legacy.density_prior_box", "", "Boxes Variances"},
    {"distribute_fpn_proposals", "", "", "MultiFpnRois MultiLevelRoIsNum RestoreIndex"},
    {"generate_proposals", "", kProposals, kProposalResults, FirstProposals, WithoutSpareProposal},
    {"generate_proposals_v2", "generate_proposals", kProposals, kProposalResults},
    {"iou_similarity", "legacy.iou_similarity"},
    {"locality_aware_nms", "multiclass_nms3", "", kNmsResults, LocalityAwareNms},
    {"lod_reset"},
    {"matrix_nms", "", "", "Out Index RoisNum"},
    {"multiclass_nms", "multiclass_nms3", "", kNmsResults, NmsWithOptionalIndex},
    {"multiclass_nms2", "multiclass_nms3", "", kNmsResults, NmsWithOptionalIndex},
    {"multiclass_nms3", "", "", kNmsResults},
    {"nms", "", "Boxes:x iou_threshold:threshold"},
    {"prior_box", "", "", "Boxes Variances"},
    {"psroi_pool", "", kRegions},
    {"roi_align", "", kRegions},
    {"roi_pool", "", kRegions},
    {"sequence_expand"},
    {"yolo_box", "", "", "Boxes Scores", nullptr, YoloBox},
});

}  // namespace

LegacyRows DetectionRows() { return kRows; }

}  // namespace p2o::paddle
