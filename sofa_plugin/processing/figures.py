"""Figures 2 to 6 of Luengo et al. 2018, from the cataract scene and a user's annotated frames."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

import surreal_native as sn
from sofa_plugin.config.arguments import command
from sofa_plugin.io.annotations.tables import Tables
from sofa_plugin.io.colours import colour_labels
from sofa_plugin.io.images import write_image
from sofa_plugin.io.listing import AnyPath, as_paths
from sofa_plugin.processing.examples import Example
from sofa_plugin.processing.grid import SIDE, Content, blends, scene_content
from sofa_plugin.processing.results import Results
from sofa_plugin.processing.sheets import Panel, sheet, thumbnail
from sofa_plugin.processing.styles import chosen_examples, fit, names_and_groups
from sofa_plugin.simulator.simulation import Simulation
from surreal_native.backend.classes import WHOLE
from surreal_native.style.blend import joined
from surreal_native.style.codecs import CODECS
from surreal_native.style.fitting import factored, subset

FIGURES = [f"figure{number}.png" for number in range(2, 7)]
TABLE = "ranks.csv"
RANKS: tuple[Any, ...] = (10, 50, "adaptive")
STRENGTHS = {"iris": 0.8, "pupil": 0.8, "skin": 0.8, "sclera": 0.5, "instrument": 0.3, "speculum": 0.3}  # the paper's
MOST_FRAMES = 20
WIDTH = 480  # of a panel, in pixels


@command
def style_figures(
    inputs: AnyPath | Sequence[AnyPath],
    out: AnyPath = "out/figures",
    *,
    masks: AnyPath | Sequence[AnyPath] = (),
    classes: Tables = (),
    no_masks: bool = False,
    skip_unlabelled: bool = False,
    first_frame: int | None = None,
    frames: int = MOST_FRAMES,
    group_by: str | None = None,
    codec: str = "paper",
    size: tuple[int, int] | str = (1024, 768),
    real_frames: bool = False,
    overwrite: bool = False,
    encoder: AnyPath | None = None,
    backend: sn.Backend = "auto",
    progress: sn.Progress | None = None,
) -> dict[str, Any]:
    """Makes figures 2 to 6 of Luengo et al. 2018 from your annotated frames, as `surreal style figures` does.

    The content is the cataract scene, so it needs SOFA. It writes `figure2.png` to `figure6.png`, and `ranks.csv`.
    The arguments that are not listed here are those of `fit_style`.

    Args:
        inputs: at least four frames with masks.
        out: the folder for the figures.
        frames: use at most so many, evenly spaced.
        size: the scene's width and height, in pixels.
        real_frames: also show your frames and their masks. Without them, the figures can be shared.

    Returns:
        The `files` written, and for each of the `ranks` its `covariance_error` and its `psnr` in dB against plain WCT.

    Example:
        >>> import sofa_plugin
        >>> _ = sofa_plugin.record("cataract", "run", size=(320, 180), frames=4, save=["labels"])
        >>> transparent = {"cornea": "ignore", "bubbles": "ignore"}
        >>> result = sofa_plugin.style_figures("run", "figures", classes=transparent, codec="live", size=(64, 48))
        >>> [row["rank"] for row in result["ranks"]]
        [10, 50, 'adaptive']
    """
    examples = chosen_examples(inputs, masks, classes, no_masks, skip_unlabelled, first_frame, frames)
    if not examples.labelled or len(examples.picks) < 4:
        count = len(examples.picks) if examples.labelled else 0
        raise sn.InputError(f"the figures need at least four frames with masks, got {count}")
    names, groups = names_and_groups(examples, group_by)
    options = {"backend": backend, "encoder": encoder}
    real = []

    def keep(_: int, example: Example) -> None:
        labels = thumbnail(np.asarray(example.labels), WIDTH)
        real.append(Content(thumbnail(example.frame.image, WIDTH), labels, examples.classes))

    with (
        Results("style figures", out, [*FIGURES, TABLE], as_paths(inputs), overwrite) as results,
        Simulation("cataract", size, fps=0.5) as simulation,
    ):
        style = fit(examples, keep, codec=codec, rank=None, names=names, groups=groups, progress=progress, **options)
        four = {index: real[index] for index in four_images(style)}
        figures = Figures(style, scene_content(simulation), four, real_frames, options, progress)
        second, rows = figures.ranks()
        images = [second, figures.labels(), figures.settings(), figures.blends(), figures.video(simulation)]
        for name, image in zip(FIGURES, images):
            write_image(results.path(name), image)
        results.write_table(TABLE, list(rows[0]), [list(row.values()) for row in rows])
    return {"ranks": rows, "files": results.files}


def four_images(style: sn.Style) -> list[int]:
    """From each of four surgeries, or of four stretches of the frames, the one with the most classes."""
    pools = [[style.images.index(image) for image in images] for images in style.groups.values()][:4]
    if len(pools) < 4:
        pools = [pool.tolist() for pool in np.array_split(range(len(style.images)), 4)]
    return [max(pool, key=lambda index: sum(style.pixels[name][index] > 0 for name in style.classes)) for pool in pools]


@dataclass
class Figures:
    style: sn.Style
    content: Content
    real: Mapping[int, Content]  # thumbnails of four of the style's images, by their index
    show_real: bool
    options: Mapping[str, Any]  # for each Stylizer
    progress: sn.Progress | None

    def __post_init__(self) -> None:
        first = next(iter(self.real))
        self._name = self.style.images[first]  # figures 2 to 4 are of this one image
        self._example = self.real[first]

    def _real_panel(self, image: sn.RGBImage, caption: str) -> list[Panel]:
        return [(image, caption)] if self.show_real else []

    def _whole(self, style: sn.Style) -> sn.RGBImage:
        return sn.Stylizer(style, None, 0.6, weights=self._name, **self.options)(self.content.image)

    def _by_label(self, alpha: float, depth: int) -> Panel:
        image, labels, classes = self.content
        stylizer = sn.Stylizer(self.style, classes, alpha, depth, self._name, **self.options)
        return stylizer(image, labels), f"label to label, α = {alpha}, depth {depth}"

    def ranks(self) -> tuple[sn.RGBImage, list[dict[str, Any]]]:
        exact = subset(self.style, list(self.real), ())
        wct = self._whole(exact)
        panels = [(self.content.image, "content"), *self._real_panel(self._example.image, "style"), (wct, "WCT")]
        rows = []
        for rank in RANKS:
            style = factored(exact, rank, self.progress)
            result = self._whole(style)
            psnr = min(cv2.PSNR(result, wct), 99)
            rows.append({"rank": rank, "covariance_error": style.errors[WHOLE], "psnr": psnr})
            panels.append((result, f"GWCT, R = {rank}: {psnr:.1f} dB"))
        return sheet(panels, 3, WIDTH), rows

    def labels(self) -> sn.RGBImage:
        content, real = self.content, self._example
        assert content.labels is not None and real.labels is not None and content.classes and real.classes
        # A class has the same colour in both masks.
        ids = {name: value for value, name in real.classes.items()}
        alike = np.array([ids.get(content.classes.get(x, ""), 0) for x in range(content.labels.max() + 1)], np.uint16)
        whole = (self._whole(self.style), "image to image, α = 0.6")
        upper = [(content.image, "content"), *self._real_panel(real.image, "style"), whole]
        mask = (colour_labels(alike[content.labels]), "content mask")
        lower = [mask, *self._real_panel(colour_labels(real.labels), "style mask"), self._by_label(0.6, 4)]
        return sheet([*upper, *lower], len(upper), WIDTH)

    def settings(self) -> sn.RGBImage:
        deepest = len(CODECS[self.style.codec].widths)
        return sheet([self._by_label(alpha, depth) for depth in (deepest - 1, deepest) for alpha in (0.6, 1)], 2, WIDTH)

    def blends(self) -> sn.RGBImage:
        names = [self.style.images[index] for index in self.real]
        style = joined({name: (self.style, name) for name in names})
        panels = [(image, "") for image in blends(style, self.content, self.progress, alpha=0.6, **self.options)]
        if not self.show_real:
            return sheet(panels, SIDE, 280)
        # Each real frame goes beside its corner.
        rows: list[list[Panel]] = [[None, *panels[y * SIDE : (y + 1) * SIDE], None] for y in range(SIDE)]
        for (y, x), real in zip([(0, 0), (0, -1), (-1, 0), (-1, -1)], self.real.values()):
            rows[y][x] = (real.image, "")
        return sheet([panel for row in rows for panel in row], SIDE + 2, 280)

    def video(self, simulation: Simulation) -> sn.RGBImage:
        """From the surgery with the most frames, so that the appearance is of one piece."""
        surgery = max(self.style.groups, key=lambda name: len(self.style.groups[name]), default=None)
        alpha = {name: value for name, value in STRENGTHS.items() if name in self.style.classes}
        stylizer = sn.Stylizer(self.style, self.content.classes, alpha, weights=surgery, smoothing=0, **self.options)
        frames = list(simulation.frames(3))
        upper = [(frame.raw, f"rendered, {frame.time:.1f} s") for frame in frames]
        return sheet([*upper, *((stylizer(frame.raw, frame.labels), "stylized") for frame in frames)], 3, WIDTH)
