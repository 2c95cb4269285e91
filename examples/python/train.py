"""An ordinary PyTorch job, whose images are slow to prepare. It knows nothing of Lapwing:

lapwing run --torch -- python train.py
"""

from typing import Any

import torch
from torch import nn
from torch.nn import functional


class Images:
    def __len__(self) -> int:
        return 1600

    def __getitem__(self, index: int) -> Any:
        photo = torch.rand(1, 3, 256, 256)
        return functional.interpolate(photo, 32, mode="area")[0], index % 10


class Net(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.conv = nn.Conv2d(3, 16, 3, stride=2)
        self.head = nn.Linear(16 * 15 * 15, 10)

    def forward(self, images: Any) -> Any:
        return self.head(self.conv(images).relu().flatten(1))


model = Net()
optimizer = torch.optim.AdamW(model.parameters())
for images, labels in torch.utils.data.DataLoader(Images(), batch_size=16):
    optimizer.zero_grad()
    functional.cross_entropy(model(images), labels).backward()
    optimizer.step()
