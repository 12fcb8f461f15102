"""Trains a network to paint a ball, through the renderer. Saves the result beside the goal."""

from typing import Any

import torch
from backlight import jit as dr
from backlight import render as mi
from studio import studio

mi.set_variant("llvm_ad_rgb")
torch.manual_seed(0)

scene = studio(
    {"type": "principled", "base_color": {"type": "bitmap", "data": dr.zeros(mi.TensorXf, (32, 32, 3))}}
)
params = mi.traverse(scene)


@dr.wrap(source="torch", target="drjit")
def photograph(texture: Any, spp: int, seed: int) -> Any:
    params["ball.bsdf.base_color.data"] = texture
    params.update()
    return mi.render(scene, params, spp=spp, seed=seed)


uv = torch.stack(torch.meshgrid(2 * [torch.linspace(-1, 1, 32)], indexing="xy"), dim=-1)
goal = photograph(0.5 + 0.4 * torch.sin(6 * uv[..., 1:] + torch.tensor([0.0, 2.0, 4.0])), 64, 1000)

layers = [torch.nn.Linear(2, 64), torch.nn.ReLU(), torch.nn.Linear(64, 64), torch.nn.ReLU()]
painter = torch.nn.Sequential(*layers, torch.nn.Linear(64, 3), torch.nn.Sigmoid())
adam = torch.optim.Adam(painter.parameters(), lr=0.01)
losses = []
for step in range(100):
    adam.zero_grad()
    loss = ((photograph(painter(uv), 4, step) - goal) ** 2).mean()
    loss.backward()
    adam.step()
    losses.append(loss.item())

print(f"the squared error fell from {losses[0]:.5f} to {losses[-1]:.5f}")
result = photograph(painter(uv), 64, 0).detach()
mi.util.write_bitmap("train_with_torch.png", torch.cat([result, goal], dim=1))
