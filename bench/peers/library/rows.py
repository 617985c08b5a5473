"""PyTorch's side of the row benchmarks. It answers each line of its input with one line.

prepare WORK ROWS WIDTH PEER   makes the data and the function; answers with the output's last row
linear_gelu M K N              the same for a linear layer with GELU, in bf16
time CALLS                     answers with the microseconds of one call
"""

import sys
import time
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

EPSILON = 1e-5
Work = Callable[[Tensor, Tensor, Tensor], Tensor]
WORKS: dict[str, Work] = {
    "centre": lambda x, _weight, _bias: x - x.mean(-1, keepdim=True),
    "softmax": lambda x, _weight, _bias: x.softmax(-1),
    "layer_norm": lambda x, weight, bias: functional.layer_norm(
        x, weight.shape, weight, bias, EPSILON
    ),
    "rms_norm": lambda x, weight, _bias: functional.rms_norm(
        x, weight.shape, weight, EPSILON
    ),
    "transpose": lambda x, _weight, _bias: x.t().contiguous(),
}


def fractions(count: int, seed: int) -> Tensor:
    """The same numbers as `fractions` in the Rust source."""
    word = torch.arange(seed, seed + count, device="cuda")
    for _ in range(3):
        word = (word ^ word >> 15) * 0x2C1B3C6D & 0xFFFFFFFF
    return (word >> 8).float() / 2**24


def prepare(name: str, rows: int, width: int, peer: str) -> Callable[[], Tensor]:
    x = fractions(rows * width, 0).view(rows, width)
    weight, bias = fractions(width, 1), fractions(width, 2)
    torch.compiler.reset()
    work = WORKS[name]
    if peer == "torch.compile":
        work = torch.compile(work, dynamic=False)
    return lambda: work(x, weight, bias)


def linear_gelu(m: int, k: int, n: int) -> Callable[[], Tensor]:
    numbers = (fractions(m * k + n * k + n, 0) - 0.5).bfloat16()
    x, weight, bias = numbers.split([m * k, n * k, n])
    x, weight = x.view(m, k), weight.view(n, k)
    return lambda: functional.gelu(
        functional.linear(x, weight, bias), approximate="tanh"
    )


def microseconds(call: Callable[[], Tensor], calls: int) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(calls):
        call()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) * 1e6 / calls


def main() -> None:
    for line in sys.stdin:
        match line.split():
            case ["prepare", name, rows, width, peer]:
                call = prepare(name, int(rows), int(width), peer)
                print(*call()[-1].tolist(), flush=True)
            case ["linear_gelu", m, k, n]:
                call = linear_gelu(int(m), int(k), int(n))
                print(*call()[-1].tolist(), flush=True)
            case ["time", calls]:
                print(microseconds(call, int(calls)), flush=True)


if __name__ == "__main__":
    main()
