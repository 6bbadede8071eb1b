"""Make figures 2 to 6 of Luengo et al. 2018 from the cataract scene and your annotated frames."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

import surreal_native as sn
from sofa_plugin.cli import scene_options
from sofa_plugin.cli.progress import progress
from sofa_plugin.cli.style import fit, grid
from sofa_plugin.config.text import size
from sofa_plugin.io.images import colour_labels, write_image
from sofa_plugin.processing.examples import Example
from sofa_plugin.processing.results import Results
from sofa_plugin.processing.sheets import Panel, RGBImage, sheet, thumbnail
from sofa_plugin.simulator.simulation import Simulation
from surreal_native.backend.classes import WHOLE
from surreal_native.style.codecs import CODECS
from surreal_native.style.fitting import factored, subset

FILES = [*(f"figure{number}.png" for number in range(2, 7)), "ranks.csv"]
RANKS: tuple[Any, ...] = (10, 50, "adaptive")
STRENGTHS = {"iris": 0.8, "pupil": 0.8, "skin": 0.8, "sclera": 0.5, "instrument": 0.3, "speculum": 0.3}  # the paper's
MOST_FRAMES, WIDTH = 20, 480


def add_arguments(parser: argparse.ArgumentParser) -> None:
    fit.add_source(parser, "paper")
    parser.set_defaults(names=None, keep_names=False)
    parser.add_argument(
        "--size", type=scene_options.parsed_by(size), default=(1024, 768), metavar="WxH", help="of the scene"
    )
    parser.add_argument(
        "--real-frames",
        action=argparse.BooleanOptionalAction,
        help="also show your frames and their masks (default: not, so that the figures can be shared)",
    )
    parser.add_argument("--out", type=Path, default=Path("out/figures"), metavar="DIR", help="(default: out/figures)")
    parser.add_argument("--overwrite", action="store_true", help="replace earlier figures in the folder")


class Figures:
    def __init__(self, args: argparse.Namespace, simulation: Simulation) -> None:
        examples = fit.chosen_examples(args)
        examples.thin_out(args.frames or MOST_FRAMES)
        if not examples.labelled or len(examples.picks) < 4:
            raise sn.InputError("the figures need at least four frames with masks")
        self.real: list[tuple[RGBImage, Any]] = []

        def keep(_: int, example: Example) -> None:
            self.real.append((thumbnail(example.shot.image, WIDTH), thumbnail(np.asarray(example.labels), WIDTH)))

        self.style = style = fit.fit(examples, args, keep, rank=None)
        self.args, self.simulation, self.real_classes = args, simulation, examples.classes
        self.options = {"backend": args.backend, "encoder": args.encoder}
        self.content = grid.scene_content(simulation)
        # From four surgeries or four stretches of the frames, the one with the most classes.
        numbers = {image: number for number, image in enumerate(style.images)}
        groups = [[numbers[image] for image in images] for images in style.groups.values()]
        pools = groups[:4] if len(groups) >= 4 else [pool.tolist() for pool in np.array_split(range(len(numbers)), 4)]
        self.four = [
            max(pool, key=lambda n: sum(style.pixels[name][n] > 0 for name in style.classes)) for pool in pools
        ]
        self.first = style.images[self.four[0]]

    def real_panel(self, image: RGBImage, caption: str) -> list[Panel]:
        return [(image, caption)] if self.args.real_frames else []

    def whole(self, style: sn.Style, alpha: float) -> RGBImage:
        return sn.Stylizer(style, None, alpha, weights=self.first, **self.options)(self.content[0])

    def by_label(self, alpha: float, depth: int) -> Panel:
        frame, labels, classes = self.content
        stylizer = sn.Stylizer(self.style, classes, alpha, depth, self.first, **self.options)
        return stylizer(frame, labels), f"label to label, α = {alpha}, depth {depth}"

    def ranks(self) -> tuple[RGBImage, list[dict[str, Any]]]:
        exact = subset(self.style, self.four, ())
        plain = self.whole(exact, 0.6)
        panels = [(self.content[0], "content"), *self.real_panel(self.real[self.four[0]][0], "style"), (plain, "WCT")]
        rows = []
        for rank in RANKS:
            style = factored(exact, rank, progress)
            result = self.whole(style, 0.6)
            rows.append(
                {"rank": rank, "covariance_error": style.errors[WHOLE], "psnr": min(cv2.PSNR(result, plain), 99)}
            )
            panels.append((result, f"GWCT, R = {rank}: {rows[-1]['psnr']:.1f} dB"))
        return sheet(panels, 3, WIDTH), rows

    def labels(self) -> RGBImage:
        (frame, labels, classes), (real, real_labels) = self.content, self.real[self.four[0]]
        ids = {name: value for value, name in self.real_classes.items()}
        alike = np.array(
            [ids.get((classes or {}).get(value, ""), 0) for value in range(np.max(np.asarray(labels)) + 1)], np.uint16
        )
        upper = [
            (frame, "content"),
            *self.real_panel(real, "style"),
            (self.whole(self.style, 0.6), "image to image, α = 0.6"),
        ]
        lower = [
            (colour_labels(alike[labels]), "content mask"),
            *self.real_panel(colour_labels(real_labels), "style mask"),
        ]
        return sheet([*upper, *lower, self.by_label(0.6, 4)], len(upper), WIDTH)

    def settings(self) -> RGBImage:
        deepest = len(CODECS[self.style.codec].widths)
        return sheet([self.by_label(alpha, depth) for depth in (deepest - 1, deepest) for alpha in (0.6, 1)], 2, WIDTH)

    def blends(self) -> RGBImage:
        parts: Any = {self.style.images[n]: (self.style, self.style.images[n]) for n in self.four}
        results = [(result, "") for result in grid.blends(parts, self.content, alpha=0.6, **self.options)]
        if not self.args.real_frames:
            return sheet(results, grid.SIDE, 280)
        corners = dict(
            zip(((0, 0), (0, 1), (grid.SIDE - 1, 0), (grid.SIDE - 1, 1)), ((self.real[n][0], "") for n in self.four))
        )
        rows = [
            [corners.get((y, 0)), *results[y * grid.SIDE :][: grid.SIDE], corners.get((y, 1))] for y in range(grid.SIDE)
        ]
        return sheet([panel for row in rows for panel in row], grid.SIDE + 2, 280)

    def video(self) -> RGBImage:
        """From the surgery with the most frames, so that the look is of one piece."""
        surgery = max(self.style.groups, key=lambda name: len(self.style.groups[name]), default=None)
        alpha = {name: value for name, value in STRENGTHS.items() if name in self.style.classes}
        stylizer = sn.Stylizer(self.style, self.content[2], alpha, weights=surgery, smoothing=0, **self.options)
        frames = list(self.simulation.frames(3))
        upper: Sequence[Panel] = [(frame.raw, f"rendered, {frame.time:.1f} s") for frame in frames]
        return sheet([*upper, *((stylizer(frame.raw, frame.labels), "stylized") for frame in frames)], 3, WIDTH)


def run(args: argparse.Namespace) -> dict[str, Any]:
    with (
        Results("style figures", args.out, FILES, args.inputs, args.overwrite) as results,
        Simulation("cataract", args.size, fps=0.5) as simulation,
    ):
        figures = Figures(args, simulation)
        second, rows = figures.ranks()
        for name, image in zip(
            FILES, [second, figures.labels(), figures.settings(), figures.blends(), figures.video()]
        ):
            write_image(results.path(name), image)
        results.write_table(FILES[-1], list(rows[0]), [list(row.values()) for row in rows])
    return {"ranks": rows, "files": [str(args.out / name) for name in results.names]}


def show(result: dict[str, Any]) -> str:
    rows = ("{rank!s:9}{covariance_error:16.2%}{psnr:12.1f} dB".format(**row) for row in result["ranks"])
    return "\n".join(["rank     covariance error    against WCT", *rows, *(f"  {file}" for file in result["files"])])
