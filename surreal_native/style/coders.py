"""What runs a codec: a native core, or PyTorch. `wct.TorchCoder` describes the methods that they share."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from surreal_native.backend.choice import Backend, core
from surreal_native.errors import UnavailableError
from surreal_native.style.codecs import PAPER, Codec, Encoder

if TYPE_CHECKING:
    from surreal_native._core_baseline import LiveCodec
    from surreal_native.style.wct import TorchCoder

type Coder = LiveCodec | TorchCoder


def open_coder(codec: Codec, backend: Backend, encoder: Encoder) -> Coder:
    """On a back end that the codec has chosen."""
    if backend != "python":
        return core(backend).LiveCodec(codec.weights, codec.ridge)
    if find_spec("torch") is None:
        what = "the paper codec" if codec is PAPER else "the python back end"
        raise UnavailableError(f"{what} stylizes with PyTorch, which is not installed: pip install torch")
    from surreal_native.style.live_python import LiveCoder
    from surreal_native.style.paper import PaperCoder

    return PaperCoder(encoder) if codec is PAPER else LiveCoder()
