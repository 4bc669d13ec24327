"""Steps per CPU second of a lean one-epoch PyTorch PPO whose environment costs nothing.

Argument: parameter count.
"""

import sys
import time

import torch
from torch import nn

torch.set_num_threads(1)
F, A, T, B, U = 128, 98, 32, 256, 3
H = min(range(32, 1025, 16), key=lambda h: abs(h * (F + h + A + 1) - int(sys.argv[1])))
net = nn.Sequential(nn.Linear(F, H), nn.ReLU(), nn.Linear(H, H), nn.ReLU(), nn.Linear(H, A + 1))
opt = torch.optim.Adam(net.parameters(), 1e-4, fused=True)
obs, illegal, reward = torch.rand(T, B, U, F), torch.rand(T, B, U, A) > 0.5, torch.randn(T, B)
action, old, value = torch.zeros(T, B, U, 1, dtype=torch.long), torch.zeros(T, B, U, 1), torch.zeros(T + 1, B)
illegal[..., -1] = False


def forward(o: torch.Tensor, m: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    y = net(o)
    return y[..., :A].masked_fill(m, -1e9).log_softmax(-1), y[..., A].mean(-1)


def update() -> None:
    with torch.no_grad():
        for t in range(T):
            lp, value[t] = forward(obs[t], illegal[t])
            action[t] = (lp.exp().cumsum(-1) < torch.rand(B, U, 1)).sum(-1, keepdim=True).clamp(max=A - 1)
            old[t] = lp.gather(-1, action[t])
        adv, g = torch.zeros(T, B), torch.zeros(B)
        for t in reversed(range(T)):
            adv[t] = g = reward[t] + 0.99 * value[t + 1] - value[t] + 0.8 * g
    columns = [x.flatten(0, 1) for x in (obs, illegal, action, old, adv, adv + value[:T])]
    for ix in torch.randperm(T * B).view(8, -1):
        o, m, a, lp0, gain, target = (c[ix] for c in columns)
        lp, v = forward(o, m)
        ratio, gain = (lp.gather(-1, a) - lp0).exp(), gain[:, None, None]
        loss = -torch.min(ratio * gain, ratio.clamp(0.8, 1.2) * gain).mean() + 0.02 * (lp.exp() * lp).sum(-1).mean()
        opt.zero_grad()
        (loss + ((v - target) ** 2).mean()).backward()
        nn.utils.clip_grad_norm_(net.parameters(), 1)
        opt.step()


update()
began = time.process_time()
for _ in range(30):
    update()
print(30 * T * B / (time.process_time() - began))
