from paddle import nn

from cases.exports._export import Export
from cases.exports._suites import isolate
from harness import Fixed

isolate(bare="ppgan.models ppgan.models.generators", blank="ppgan.utils.download")

from ppgan.models.generators.basicvsr import SPyNet
from ppgan.models.generators.generator_styleganv2 import StyleGANv2Generator
from ppgan.models.generators.mpr import MPRNet
from ppgan.models.generators.occlusion_aware import OcclusionAwareGenerator
from ppgan.models.generators.resnet_ugatit import ResnetUGATITGenerator
from ppgan.modules.keypoint_detector import KPDetector


class FirstOrderMotion(nn.Layer):
    def __init__(self):
        super().__init__()
        hourglass = {"block_expansion": 4, "max_features": 8, "num_blocks": 2}
        self.keypoints = KPDetector(
            num_kp=2, num_channels=3, temperature=1, estimate_jacobian=True, **hourglass
        )
        self.generator = OcclusionAwareGenerator(3, 2, 4, 8, 1, 1, True, hourglass, estimate_jacobian=True)

    def forward(self, source, driving):
        return self.generator(source, self.keypoints(driving), self.keypoints(source))["prediction"]


class StyleGan(nn.Layer):
    def __init__(self):
        super().__init__()
        self.generator = StyleGANv2Generator(8, style_dim=8, n_mlp=2)

    def forward(self, style):
        return self.generator([style], randomize_noise=False)


FRAME = Fixed[1, 3, 64, 72].between(0, 1)

CASES = [
    Export("first_order_motion", FirstOrderMotion, source=Fixed[1, 3, 32, 32], driving=Fixed[1, 3, 32, 32]),
    Export(
        "mprnet",
        lambda: MPRNet(n_feat=4, scale_unetfeats=4, scale_orsnetfeats=4, num_cab=1),
        x=Fixed[1, 3, 16, 16].between(0, 1),
    ),
    Export("spynet", SPyNet, first=FRAME, second=FRAME),
    Export("stylegan2", StyleGan, style=Fixed[1, 8]),
    Export(
        "ugatit",
        lambda: ResnetUGATITGenerator(3, 3, ngf=4, n_blocks=1, img_size=32, light=True),
        x=Fixed[1, 3, 32, 32],
    ),
]
