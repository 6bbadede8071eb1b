"""Where the paper codec's encoder comes from: a folder that the user names, or Hugging Face."""

import hashlib
import os
from pathlib import Path

import safetensors
from torch import Tensor

from surreal_native.errors import InputError, UnavailableError
from surreal_native.style.codecs import Encoder

REPOSITORY, FILE = "timm/vgg16.tv_in1k", "model.safetensors"
CONVOLUTIONS = (0, 2, 5, 7, 10, 12, 14, 17, 19, 21, 24)
NAMES = [f"features.{layer}.{part}" for layer in CONVOLUTIONS for part in ("weight", "bias")]
SHA256 = "39def095bf7cb1fdccf34671b14c34c9d00859044681c8e3c8d208588ff5a6fa"  # of those tensors


def find(encoder: Encoder) -> Path:
    named = encoder or os.environ.get("SURREAL_ENCODER")
    if named:
        path = Path(named).expanduser()
        path = path / FILE if path.is_dir() else path
        if not path.is_file():
            raise InputError(f"there is no encoder at {path}: it is {FILE} from huggingface.co/{REPOSITORY}")
        return path

    import huggingface_hub

    if isinstance(cached := huggingface_hub.try_to_load_from_cache(REPOSITORY, FILE), str):
        return Path(cached)
    try:
        return Path(huggingface_hub.hf_hub_download(REPOSITORY, FILE))
    except Exception as error:  # its HTTP library's errors differ from version to version
        raise UnavailableError(
            f"the paper codec's encoder could not be downloaded ({type(error).__name__}): get {FILE} from "
            f"huggingface.co/{REPOSITORY}, and name its folder with --encoder or SURREAL_ENCODER"
        ) from error


def read(path: Path) -> dict[str, Tensor]:
    """The decoders fit these weights and no others."""
    try:
        with safetensors.safe_open(path, "pt") as file:
            tensors = {name: file.get_tensor(name).float() for name in NAMES}
    except safetensors.SafetensorError as error:
        raise InputError(f"{path} is not {REPOSITORY}, or is cut off ({error})") from None
    digest = hashlib.sha256()
    for tensor in tensors.values():
        digest.update(tensor.numpy().data)
    if digest.hexdigest() != SHA256:
        raise InputError(f"{path} holds other weights than {REPOSITORY}, which the decoders were trained for")
    return tensors
