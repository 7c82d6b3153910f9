from cases.exports._backbone import Backbone
from cases.exports._export import Export
from cases.exports._old_indexing import index_to_vectors
from cases.exports._suites import isolate
from harness import Fixed

isolate(bare="paddleseg")

index_to_vectors()

from paddleseg import models
from paddleseg.models.backbones.mix_transformer import MixVisionTransformer

IMAGES = Fixed[1, 3, 64, 96].then(2, 3, 128, 64)


def pointrend():
    return models.PointRend(
        3,
        Backbone(),
        [0, 1, 2, 3],
        fpn_inplanes=[16] * 4,
        fpn_outplanes=8,
        point_in_channels=[8],
        point_out_channels=8,
        point_subdivision_num_points=16,
        PFN_in_channels=[8] * 4,
        PFN_channels=8,
    )


def knet():
    sizes = {"num_classes": 3, "in_channels": 8, "out_channels": 8}
    updator = {"in_channels": 8, "feat_channels": 8, "out_channels": 8}
    update = {"num_heads": 2, "feedforward_channels": 8, "conv_kernel_size": 1, "kernel_updator_cfg": updator}
    generate = {"head_layer": "FCNKernelHead", "in_channels": 16, "channels": 8, "num_classes": 3}
    return models.KNet(3, Backbone(), [0], sizes | update, generate, num_stages=1)


def segformer():
    backbone = MixVisionTransformer(embed_dims=[8, 8, 16, 16], num_heads=[1, 1, 2, 2], depths=[1, 1, 1, 1])
    return models.SegFormer(3, backbone, 8)


CASES = [
    Export(
        "ann", lambda: models.ANN(3, Backbone(), (0, 1), 8, 8, (1, 3), enable_auxiliary_loss=False), x=IMAGES
    ),
    Export(
        "dmnet", lambda: models.DMNet(3, Backbone(), 8, [1, 3]), x=Fixed[1, 3, 128, 160].then(1, 3, 96, 96)
    ),
    Export(
        "emanet",
        lambda: models.EMANet(3, Backbone(), (0, 1), 16, 8, 4, enable_auxiliary_loss=False),
        x=IMAGES,
    ),
    Export("encnet", lambda: models.ENCNet(3, Backbone(), num_codes=4, mid_channels=8), x=IMAGES),
    Export("enet", lambda: models.ENet(3), x=Fixed[1, 3, 32, 48].then(2, 3, 32, 48)),
    Export(
        "isanet",
        lambda: models.ISANet(3, Backbone(), (0, 1), 8, (3, 5), enable_auxiliary_loss=False),
        only=2,
        x=IMAGES,
    ),
    Export("knet", knet, x=IMAGES),
    Export("ocrnet", lambda: models.OCRNet(3, Backbone(), (0,), 16, 8), x=IMAGES),
    Export("pointrend", pointrend, only=2, x=IMAGES),
    Export("segformer", segformer, x=IMAGES),
]
