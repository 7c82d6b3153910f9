from cases.exports._export import Export
from cases.exports._suites import isolate
from harness import Fixed

isolate(
    bare="paddleclas paddleclas.ppcls.arch paddleclas.ppcls.arch.backbone", blank="paddleclas.ppcls.utils"
)

from paddleclas.ppcls.arch.backbone.model_zoo import (
    cswin_transformer,
    levit,
    mobilevit_v2,
    pvt_v2,
    tnt,
    twins,
)


def images(side):
    return Fixed[1, 3, side, side].then(2, 3, side, side)


def mobilevit():
    config = mobilevit_v2.get_configuration(0.125)
    for layer in config.values():
        if isinstance(layer, dict):
            layer.update({key: 1 for key in ("num_blocks", "attn_blocks") if key in layer})
    return mobilevit_v2.MobileViTV2(config, class_num=10)


CASES = [
    Export(
        "cswin",
        lambda: cswin_transformer.CSwinTransformer(
            64, embed_dim=8, depths=[1, 1, 1, 1], splits=[1, 2, 2, 2], num_heads=[2, 2, 2, 2], class_num=10
        ),
        x=images(64),
    ),
    Export(
        "levit", lambda: levit.model_factory("16_16_16", 8, "1_1_1", "2_2_2", 0, 10, False), x=images(224)
    ),
    Export("mobilevit_v2", mobilevit, x=Fixed[2, 3, 64, 64]),
    Export(
        "pvt_v2",
        lambda: pvt_v2.PyramidVisionTransformerV2(
            64, class_num=10, embed_dims=[8] * 4, depths=[1] * 4, linear=True
        ),
        x=images(64),
    ),
    Export(
        "tnt",
        lambda: tnt.TNT(32, embed_dim=64, in_dim=4, depth=1, num_heads=2, in_num_head=2, class_num=10),
        x=Fixed[2, 3, 32, 32],
    ),
    Export(
        "twins",
        lambda: twins.ALTGVT(
            32,
            class_num=10,
            embed_dims=[8, 16],
            num_heads=[2, 2],
            depths=[2, 1],
            sr_ratios=[2, 1],
            wss=[4, 2],
        ),
        x=images(32),
    ),
]
