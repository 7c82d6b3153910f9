import copy

import paddle

from cases._nms import nms3
from cases.exports._backbone import Backbone
from cases.exports._export import Export
from cases.exports._old_indexing import index_to_vectors
from cases.exports._suites import isolate
from harness import IS_PIR, Fixed, Values

isolate(bare="ppdet", blank="ppdet.data ppdet.modeling.initializer ppdet.modeling.mot ppdet.utils.download")

index_to_vectors()

from ppdet.core import workspace
from ppdet.modeling import ops
from ppdet.modeling.shape_spec import ShapeSpec


@paddle.jit.not_to_static
def pir_nms(boxes, scores, return_index, return_rois_num, background_label=-1, **attributes):
    """The suite's own builds an operator of the old format."""
    table, _, counts = nms3(boxes, scores, background_label=background_label, **attributes)
    return table, counts, None


if IS_PIR:
    ops.multiclass_nms = pir_nms


@workspace.register
class SmallBackbone(Backbone):
    def __init__(self, levels=4, channels=16):
        super().__init__(levels, channels)
        self.out_shape = [ShapeSpec(channels=channels, stride=stride) for stride in self.strides]


def detector(architecture, parts, levels=4, **config):
    """The keywords are the sections of a configuration file. The suite keeps them in one global."""
    before = {name: copy.copy(section) for name, section in workspace.global_config.items()}
    config[architecture] = {"backbone": "SmallBackbone", **parts}
    workspace.merge_config({"num_classes": 3, "SmallBackbone": {"levels": levels}, **config})
    try:
        return workspace.create(architecture)
    finally:
        workspace.global_config.clear()
        workspace.global_config.update(before)


def nms(threshold):
    return {"name": "MultiClassNMS", "nms_top_k": 30, "keep_top_k": 8, "score_threshold": threshold}


def rcnn(architecture, parts, **config):
    return detector(
        architecture,
        {"neck": "FPN", "rpn_head": "RPNHead", "bbox_post_process": "BBoxPostProcess", **parts},
        FPN={"out_channel": 8},
        RPNHead={
            "anchor_generator": {
                "anchor_sizes": [[16], [32], [64], [128], [256]],
                "aspect_ratios": [1.0],
                "strides": [4, 8, 16, 32, 64],
            },
            "test_proposal": {"pre_nms_top_n": 20, "post_nms_top_n": 10, "topk_after_collect": True},
        },
        **config,
    )


def roi_align():
    return {"resolution": 4, "canonical_size": 64, "aligned": True}


def mask_rcnn():
    return rcnn(
        "MaskRCNN",
        {"bbox_head": "BBoxHead", "mask_head": "MaskHead", "mask_post_process": "MaskPostProcess"},
        BBoxHead={"head": "TwoFCHead", "bbox_assigner": None, "roi_extractor": roi_align()},
        TwoFCHead={"out_channel": 16, "resolution": 4},
        BBoxPostProcess={"decode": "RCNNBox", "nms": nms(0.05)},
        MaskHead={"head": "MaskFeat", "roi_extractor": roi_align()},
        MaskFeat={"num_convs": 1, "out_channel": 8},
    )


def cascade_rcnn():
    return rcnn(
        "CascadeRCNN",
        {"bbox_head": "CascadeHead"},
        CascadeHead={"head": "CascadeTwoFCHead", "bbox_assigner": None, "roi_extractor": roi_align()},
        CascadeTwoFCHead={"out_channel": 16, "resolution": 4},
        BBoxPostProcess={"decode": "RCNNBox", "nms": nms(0.05)},
    )


def fcos():
    return detector(
        "FCOS",
        {"neck": "FPN", "fcos_head": "FCOSHead"},
        levels=2,
        FPN={"out_channel": 256, "extra_stage": 0},
        FCOSHead={"fcos_feat": "FCOSFeat", "fpn_stride": [16, 32], "nms": nms(0.05)},
        FCOSFeat={"num_convs": 0},
    )


def retinanet():
    return detector(
        "RetinaNet",
        {"neck": "FPN", "head": "RetinaHead"},
        levels=2,
        FPN={"out_channel": 8, "extra_stage": 0},
        RetinaHead={"bbox_assigner": None, "nms_pre": 40, "nms": nms(0.05)},
        RetinaFeat={"feat_in": 8, "feat_out": 8, "num_convs": 1, "norm_type": None},
        RetinaAnchorGenerator={"scales_per_octave": 1, "strides": [16.0, 32.0]},
    )


def yolof():
    return detector(
        "YOLOF",
        {"neck": "DilatedEncoder", "head": "YOLOFHead"},
        levels=1,
        DilatedEncoder={"in_channels": [16], "out_channels": [8], "block_mid_channels": 4},
        YOLOFHead={"bbox_assigner": None, "nms_pre": 10, "nms": nms(0.05)},
        YOLOFFeat={"feat_in": 8, "feat_out": 8, "num_cls_convs": 1, "num_reg_convs": 1},
        AnchorGenerator={"anchor_sizes": [[32, 64]], "aspect_ratios": [1.0], "strides": [32]},
    )


def ttfnet():
    return detector(
        "TTFNet",
        {"neck": "TTFFPN", "ttf_head": "TTFHead", "post_process": "BBoxPostProcess"},
        TTFFPN={"planes": [8, 8, 8], "shortcut_num": [1, 1, 1]},
        TTFHead={"hm_head_planes": 8, "wh_head_planes": 8},
        BBoxPostProcess={"decode": {"name": "TTFBox", "max_per_img": 8}},
    )


def transformer(**sizes):
    layers = {"num_encoder_layers": 1, "num_decoder_layers": 2, "dim_feedforward": 32}
    return {"hidden_dim": 32, "nhead": 2, "num_queries": 6, **layers, **sizes}


def deformable_detr():
    return detector(
        "DETR",
        {"transformer": "DeformableTransformer", "detr_head": "DeformableDETRHead"},
        levels=2,
        DeformableTransformer=transformer(num_feature_levels=2),
        DeformableDETRHead={"loss": None},
        DETRBBoxPostProcess={"num_top_queries": 5, "use_focal_loss": True},
    )


def dino():
    return detector(
        "DETR",
        {"transformer": "DINOTransformer", "detr_head": "DINOHead"},
        levels=2,
        DINOTransformer=transformer(num_levels=2),
        DINOHead={"loss": None},
        DETRBBoxPostProcess={"num_top_queries": 5, "use_focal_loss": True},
    )


def higher_hrnet():
    model = detector(
        "HigherHRNet",
        {"hrhrnet_head": "HrHRNetHead", "flip_perm": [0, 2, 1], "max_num_people": 4},
        HrHRNetHead={"num_joints": 3, "width": 16, "loss": None},
    )
    model.deploy = True
    return model


IMAGE = Fixed[1, 3, 64, 96].then(1, 3, 128, 64).free(0)
IM_SHAPE = Values([[64.0, 96.0]]).then([[128.0, 64.0]]).free(0)
# It brings boxes down to a few units. An edge near 0 is a difference of large numbers, with their rounding.
SCALE = Values([[16.0, 20.0]]).free(0)

CASES = [
    Export(
        "cascade_rcnn", cascade_rcnn, only=2, as_dict=True, image=IMAGE, im_shape=IM_SHAPE, scale_factor=SCALE
    ),
    Export(
        "deformable_detr",
        deformable_detr,
        only=2,
        as_dict=True,
        image=IMAGE,
        im_shape=IM_SHAPE,
        scale_factor=SCALE,
    ),
    Export("dino", dino, only=2, as_dict=True, image=IMAGE, im_shape=IM_SHAPE, scale_factor=SCALE),
    Export("fcos", fcos, as_dict=True, image=IMAGE, scale_factor=SCALE),
    Export("higher_hrnet", higher_hrnet, as_dict=True, only=2, image=Fixed[1, 3, 64, 64]),
    Export("mask_rcnn", mask_rcnn, only=2, as_dict=True, image=IMAGE, im_shape=IM_SHAPE, scale_factor=SCALE),
    Export("retinanet", retinanet, as_dict=True, image=IMAGE, im_shape=IM_SHAPE, scale_factor=SCALE),
    Export("ttfnet", ttfnet, as_dict=True, image=IMAGE, im_shape=IM_SHAPE, scale_factor=SCALE),
    Export("yolof", yolof, as_dict=True, image=IMAGE, im_shape=IM_SHAPE, scale_factor=SCALE),
]
