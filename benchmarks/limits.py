"""What this machine can do at best, measured. Times are in milliseconds."""

from collections.abc import Callable
from functools import cache, partial

from peers import precisions
from timing import race


@cache
def time_of_an_operation() -> float:
    """In a large matrix product."""
    import torch

    squares = {name: torch.rand(1536, 1536).to(getattr(torch, name)) for name in precisions()}
    return min(race({name: partial(torch.mm, x, x) for name, x in squares.items()}, 2).values()) / (2 * 1536**3)


@cache
def time_of_a_byte() -> float:
    """Read or written, on all cores, beyond the caches."""
    import torch

    source, target = torch.ones(2, 2**26)
    return race({"copy": partial(target.copy_, source)}, 2)["copy"] / (2 * source.nbytes)


def time_of_the_products(reference: Callable[[], object]) -> float:
    """The convolutions and matrix products that this call makes in PyTorch, at the machine's best rate."""
    import torch
    from torch.utils.flop_counter import FlopCounterMode

    def winograd(_: object, weight: torch.Size, *more: object, out_shape: torch.Size) -> int:
        return 2 * out_shape.numel() * weight[1] * 64 // 36  # 8×8 products give 6×6 values

    with FlopCounterMode(
        display=False, custom_mapping={torch.ops.aten._nnpack_spatial_convolution: winograd}
    ) as counter:
        reference()
    return float(counter.get_total_flops() * time_of_an_operation())
