"""A backbone of four convolutions, for the detectors and segmenters whose point is their head."""

from paddle import nn


class Backbone(nn.Layer):
    """Gives the last `levels` of the feature maps at strides 4, 8, 16 and 32."""

    def __init__(self, levels=4, channels=16):
        super().__init__()
        self.stages = nn.LayerList(
            [nn.Conv2D(3, channels, 4, 4), *(nn.Conv2D(channels, channels, 3, 2, 1) for _ in range(3))]
        )
        self.feat_channels = [channels] * levels
        self.strides = [4, 8, 16, 32][-levels:]

    def forward(self, x):
        x = x["image"] if isinstance(x, dict) else x
        features = []
        for stage in self.stages:
            x = nn.functional.leaky_relu(stage(x), 0.5)
            features.append(x)
        return features[-len(self.strides) :]
