"""The public `Style`: fitted to images, saved and loaded. Those steps are imported when used, for a quick start."""

from collections.abc import Iterable, Mapping, Sequence, Sized
from os import PathLike
from typing import Literal, Self

from numpy.typing import ArrayLike

from surreal_native.backend.choice import Backend
from surreal_native.style.codecs import Encoder, Rank, codec_named
from surreal_native.style.statistics import Progress, StyleStatistics


class Style(StyleStatistics):
    """The appearance of each class in a set of real images, as feature statistics. It holds no image.

    For each class, image and level of the codec, a style keeps the mean (C,) and the covariance (C, C) of the
    features. The N covariances of a class are kept exactly, or as a CP decomposition of rank R, in which image n has
    about Y diag(Z[n]) Xᵀ. Make one with `Style.fit` or `Style.load`, and apply it with a `Stylizer`.

    Attributes:
        codec: the network whose features were measured, "live" or "paper".
        rank: R, as a number or "adaptive"; None if the covariances are exact.
        classes: the names of the classes.
        images: the names of the N images.
        groups: for each group, such as a surgery, the names of its images.
        credit: whose images these are, and under which licence.
        pixels: for each class, and "*" for the whole image, its number of pixels in each image, (N,).
        statistics: for each class and "*", the means and covariances at each level.
        errors: for each class and "*", the relative error of the CP decomposition, if there is one.
        clinic: the microscope, the camera and the fixed maps of a style that was matched; None if it was only fitted.
        digest: 16 hexadecimal digits that tell this style from one that was fitted otherwise.

    Example:
        >>> import surreal_native as sn
        >>> style = sn.Style.load("cataract")
        >>> sorted(style.classes)
        ['instrument', 'iris', 'pupil', 'sclera', 'skin', 'speculum']
        >>> len(style.images)
        15
    """

    @classmethod
    def fit(
        cls,
        frames: Iterable[ArrayLike],
        label_maps: Iterable[ArrayLike] | None = None,
        classes: Mapping[int, str] | None = None,
        codec: str = "live",
        rank: Rank | Literal["auto"] = "auto",
        *,
        names: Sequence[str] | None = None,
        groups: Sequence[str] | None = None,
        credit: str = "",
        backend: Backend = "auto",
        encoder: Encoder = None,
        progress: Progress | None = None,
    ) -> Self:
        """Measures a style in labelled images.

        A class with fewer than 2,000 pixels in all is left out with a warning, as it would give a flat result.

        Args:
            frames: uint8 (H, W, 3) RGB images. They are read one at a time, and may differ in size.
            label_maps: integer (H, W), one for each frame. Without them the style is one of the whole image.
            classes: the class of each value in the label maps; other values are ignored.
            codec: the network whose features are measured: "live" or "paper".
            rank: of the CP decomposition of each class's covariances. "adaptive" is the level's number of channels;
                None keeps them exact. "auto" is adaptive for the live codec, and exact for the paper's.
            names: one for each frame; "0", "1", ... otherwise.
            groups: for each frame, the surgery that it comes from.
            credit: whose images these are, and under which licence.
            backend: where the features are computed; see `Backend`.
            encoder: the folder that holds the paper codec's VGG-16; it is downloaded otherwise.
            progress: wraps the long loops, as `tqdm.tqdm` does.

        Returns:
            The style.

        Example:
            >>> import numpy as np
            >>> import surreal_native as sn
            >>> rng = np.random.default_rng(0)
            >>> frames = rng.integers(0, 256, (2, 60, 80, 3), np.uint8)
            >>> label_maps = rng.integers(1, 3, (2, 60, 80))
            >>> sn.Style.fit(frames, label_maps, {1: "skin", 2: "iris"}, rank=None)
            Style(codec='live', rank=None, classes=('skin', 'iris'))
        """
        from surreal_native.style import fitting

        chosen = codec_named(codec)
        rank = fitting.as_rank(chosen.rank if rank == "auto" else rank)
        classes = fitting.as_style_classes(classes, labelled=label_maps is not None)
        sized = frames if isinstance(frames, Sized) else names
        count = None if sized is None else len(sized)
        fitting.check_count(count or 0, chosen)

        pairs = fitting.numbered_pairs(frames, label_maps, chosen)
        shown = progress(pairs, "measuring", count) if progress else pairs
        measurements = fitting.measure_images(shown, classes, chosen, backend, encoder)
        images, grouped = fitting.name_images(len(measurements), names, groups)
        kept, pixels, statistics = fitting.gather(measurements, classes)
        exact = cls(chosen.name, None, kept, images, grouped, str(credit), pixels, statistics)
        return exact if rank is None else fitting.factored(exact, rank, progress)

    @classmethod
    def load(cls, style: str | PathLike[str]) -> Self:
        """Reads a style.

        Args:
            style: the name of a bundled style, such as "cataract", or the path of a `.style` file.

        Returns:
            The style.

        Raises:
            InputError: if the file is missing, corrupt, or was fitted with other weights than this version has.

        Example:
            >>> import surreal_native as sn
            >>> sn.Style.load("cataract").codec
            'live'
        """
        from surreal_native.style.storage import load

        return cls(**vars(load(style)))

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the style as one safetensors file, which appears whole or not at all.

        Args:
            path: the file to write or replace; by custom, its name ends in `.style`.

        Example:
            >>> import surreal_native as sn
            >>> style = sn.Style.load("cataract")
            >>> style.save("copy.style")
            >>> sn.Style.load("copy.style").digest == style.digest
            True
        """
        from surreal_native.style.storage import save

        save(self, path)


def as_style(style: Style | str | PathLike[str]) -> Style:
    return style if isinstance(style, Style) else Style.load(style)
