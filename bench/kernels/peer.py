"""Times jobs in PyTorch: a JSON request a line in, CPU seconds for one run out."""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import torch
from torch import nn

BOARDS = 32
OUTPUTS = 6

Run = Callable[[], object]


def product(job: dict[str, Any]) -> list[Run]:
    """The product with the weights stored either way round."""
    rows, inputs, outputs = job["Rows"], job["In"], job["Out"]
    x, y = torch.randn(rows, inputs), torch.randn(rows, outputs)
    w, turned = torch.randn(inputs, outputs), torch.randn(outputs, inputs)
    operands = {
        "forward": [(x, w, y), (x, turned.T, y)],
        "inputs": [(y, w.T, x), (y, turned, x)],
        "weights": [(x.T, y, w), (y.T, x, turned)],
    }

    def bind(a: torch.Tensor, b: torch.Tensor, c: torch.Tensor) -> Run:
        return lambda: torch.mm(a, b, out=c)

    return [bind(*three) for three in operands[job["Pass"]]]


def convolutions(job: dict[str, Any], layout: torch.memory_format) -> Run:
    net, channels = nn.Sequential(), job["Channels"]
    for _ in range(job["Depth"]):
        net.append(nn.Conv2d(channels, job["Width"], 3, padding=1))
        net.append(nn.ReLU(inplace=True))
        channels = job["Width"]
    net.append(nn.Conv2d(channels, OUTPUTS, 1))
    for weight in net.parameters():
        if weight.dim() == 4:
            weight.data = weight.data.contiguous(memory_format=layout)
    x = torch.randn(BOARDS, job["Channels"], job["Side"], job["Side"])
    x = x.contiguous(memory_format=layout)
    gradient = torch.randn_like(net(x))

    def run() -> None:
        net.zero_grad()
        net(x).backward(gradient)

    return run


def measure(run: Run, seconds: float) -> float:
    run()
    began, runs, used = time.process_time(), 0, 0.0
    while runs == 0 or used < seconds:
        for _ in range(runs // 4 + 1):
            run()
            runs += 1
        used = time.process_time() - began
    return used / runs


def main() -> None:
    torch.set_num_threads(1)
    for line in sys.stdin:
        request = json.loads(line)
        job = request["job"]
        if "Pass" in job:
            ways = product(job)
        else:
            layouts = torch.contiguous_format, torch.channels_last
            ways = [convolutions(job, layout) for layout in layouts]
        print(min(measure(run, request["seconds"]) for run in ways), flush=True)


if __name__ == "__main__":
    main()
