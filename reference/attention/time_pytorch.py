"""Times PyTorch's fused attention for `cs344 bench`, in the way in which that times a submission.

Usage: time_pytorch.py DEVICE SEED RUNS HEADS LENGTH WIDTH CAUSAL

Prints the microseconds of each run, one a line, for whichever of PyTorch's fused kernels is faster.
It draws new inputs on the card for each run, and checks one head against the formula in floats.
"""

import importlib
import statistics
import sys
import time
from types import ModuleType


def time_runs(torch: ModuleType, runs: int, shape: tuple[int, ...], causal: bool) -> list[float]:
    filler = torch.ones(torch.cuda.get_device_properties(None).L2_cache_size, device="cuda")
    times = []
    for _ in range(1 + runs):
        q = 2 * torch.randn(shape, device="cuda", dtype=torch.bfloat16)
        k = torch.randn_like(q)
        v = 2 * torch.rand_like(q) - 1
        filler.max()  # empties the L2 cache
        torch.cuda.synchronize()

        start = time.perf_counter()
        out = torch.nn.functional.scaled_dot_product_attention(q, k, v, is_causal=causal)
        torch.cuda.synchronize()
        times.append((time.perf_counter() - start) * 1e6)

        scores = q[0, -1].float() @ k[0, -1].float().T / shape[-1] ** 0.5
        if causal:
            scores += torch.full_like(scores, float("-inf")).triu(1)
        expected = scores.softmax(dim=1) @ v[0, -1].float()
        if not torch.allclose(out[0, -1].float(), expected, rtol=2**-7, atol=0.01):
            sys.exit("its output is wrong")
    return times[1:]  # the first one chooses and loads the kernel


def main() -> None:
    device, seed, runs, heads, length, width, causal = (int(word) for word in sys.argv[1:8])
    try:
        torch = importlib.import_module("torch")
        kernels = importlib.import_module("torch.nn.attention")
    except ImportError:
        sys.exit("PyTorch is not installed")
    torch.cuda.set_device(device)
    torch.manual_seed(seed)

    timings = []
    for backend in (kernels.SDPBackend.CUDNN_ATTENTION, kernels.SDPBackend.FLASH_ATTENTION):
        try:
            with kernels.sdpa_kernel(backend):
                timings.append(time_runs(torch, runs, (1, heads, length, width), bool(causal)))
        except RuntimeError:
            continue  # this build or this card lacks it
    if not timings:
        sys.exit("PyTorch has no fused kernel for this card")
    print(*min(timings, key=statistics.median), sep="\n")


if __name__ == "__main__":
    main()
