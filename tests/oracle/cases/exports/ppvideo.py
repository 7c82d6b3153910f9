from paddle import nn

from cases.exports._export import Export
from cases.exports._suites import isolate
from harness import Fixed

isolate(
    bare="ppvideo ppvideo.paddlevideo.modeling ppvideo.paddlevideo.modeling.backbones",
    blank="ppvideo.paddlevideo.modeling.weight_init ppvideo.paddlevideo.utils",
)

from ppvideo.paddlevideo.modeling.backbones import (
    bmn,
    ctrgcn,
    ms_tcn,
    swin_transformer,
    toshift_vit,
    transnetv2,
)


def ctr_gcn():
    """Only the three blocks that change the shape."""
    model = ctrgcn.CTRGCN(base_channel=8)
    for block in (2, 3, 4, 6, 7, 9, 10):
        setattr(model, f"l{block}", nn.Identity())
    return model


CASES = [
    Export("bmn", lambda: bmn.BMN(6, 6, 0.5, 2, 2, feat_dim=8), x=Fixed[1, 8, 6].then(2, 8, 6)),
    Export("ctr_gcn", ctr_gcn, x=Fixed[1, 3, 8, 25, 2]),
    Export("ms_tcn", lambda: ms_tcn.MSTCN(2, 3, 8, 6, 4), x=Fixed[1, 6, 20].then(2, 6, 9)),
    Export(
        "token_shift",
        lambda: toshift_vit.TokenShiftVisionTransformer(
            None, 32, embed_dim=16, depth=1, num_heads=2, num_seg=4
        ),
        x=Fixed[1, 3, 4, 32, 32],
    ),
    Export(
        "transnet_v2",
        lambda: transnetv2.TransNetV2(F=2, S=1, D=8),
        only=2,
        x=Fixed[1, 6, 27, 48, 3].between(0, 255),
    ),
    Export(
        "video_swin",
        lambda: swin_transformer.SwinTransformer3D(
            patch_size=(2, 4, 4), embed_dim=8, depths=[2, 1], num_heads=[2, 2], window_size=(2, 3, 3)
        ),
        x=Fixed[1, 3, 8, 32, 32],
    ),
]
