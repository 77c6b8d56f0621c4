import timm
import torch
from torch import Tensor, nn

from core.models.crnn import Prediction
from core.teachers.weights import RESNET, resnet_file


class TaggingResNet(nn.Module):
    """An ImageNet ResNet18 that reads the first plane of levels as a grey picture."""

    def __init__(self, classes: int, fresh_stem: bool) -> None:
        """Without `fresh_stem`, the first convolution is the sum of ImageNet's three colours."""
        super().__init__()
        self.resnet = timm.create_model(
            RESNET,
            pretrained=True,
            pretrained_cfg_overlay={"file": str(resnet_file())},
            in_chans=1,
            num_classes=classes,
        )
        if fresh_stem:
            self.resnet.get_submodule("conv1").reset_parameters()  # type: ignore[operator]

    def forward(self, levels: Tensor) -> Prediction:
        logits = self.resnet(levels[:, :1].contiguous(memory_format=torch.channels_last)).float()
        tags = logits.sigmoid()
        return Prediction(tags[:, None], tags, logits[:, None])  # the clip is its one frame
