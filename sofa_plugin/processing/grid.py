"""One frame under the 5×5 blends of four styles, as in figure 5 of Luengo et al. 2018."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import surreal_native as sn
from sofa_plugin.config import text
from sofa_plugin.config.arguments import command
from sofa_plugin.io.annotations.tables import Tables
from sofa_plugin.io.images import write_image
from sofa_plugin.io.listing import AnyPath, as_path
from sofa_plugin.processing.examples import Examples
from sofa_plugin.processing.results import claimed, require_free
from sofa_plugin.processing.sequences import tracked
from sofa_plugin.processing.sheets import sheet
from sofa_plugin.simulator.simulation import Simulation
from surreal_native.style.blend import joined
from surreal_native.style.model import as_style

SIDE = 5
CORNERS = (0, SIDE - 1, SIDE * (SIDE - 1), SIDE * SIDE - 1)  # top left, top right, bottom left, bottom right


class Content(NamedTuple):
    image: sn.RGBImage
    labels: NDArray[Any] | None
    classes: Mapping[int, str] | None


@command
def style_grid(
    styles: sn.Style | AnyPath | Sequence[sn.Style | AnyPath],
    out: AnyPath = "out/grid.png",
    *,
    corners: Sequence[str] | None = None,
    content: AnyPath | None = None,
    masks: AnyPath | Sequence[AnyPath] = (),
    classes: Tables = (),
    no_masks: bool = False,
    alpha: sn.Alpha | str | None = None,
    depth: int = 4,
    overwrite: bool = False,
    encoder: AnyPath | None = None,
    backend: sn.Backend = "auto",
    progress: sn.Progress | None = None,
) -> dict[str, Any]:
    """Stylizes one frame with the 5×5 blends of four styles, as `surreal style grid` does.

    Args:
        styles: four styles, or one that has four groups or images.
        out: the PNG or JPEG file to write.
        corners: the groups or images of one style, for the top left, top right, bottom left and bottom right; its
            first four by default.
        content: an image, or a recording that saved raw. By default it is the cataract scene, which needs SOFA.
        masks: the content's mask, as for `stylize`.
        classes: what the mask's values stand for, as for `stylize`.
        no_masks: style the content as a whole.
        alpha: the strength from 0 to 1, for all classes or class by class; by default 1, or 0.6 with the paper codec.
        depth: how many levels are stylized.
        overwrite: replace the file.
        encoder: where the paper codec's VGG-16 is; it is downloaded otherwise.
        backend: auto, cuda, cpu or python.
        progress: shows the progress, as `tqdm.tqdm` does.

    Returns:
        The path of the `grid`, and the names of its `corners`.

    Example:
        >>> import sofa_plugin
        >>> from PIL import Image
        >>> Image.radial_gradient("L").save("render.png")
        >>> sofa_plugin.style_grid("cataract", "grid.png", content="render.png")["grid"]
        'grid.png'
    """
    path = as_path(out)
    if path.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise sn.InputError(f"the grid must be a .png or .jpg file, got {out}")
    parts = parts_at(corners, [styles] if isinstance(styles, str) or not isinstance(styles, Sequence) else styles)
    require_free([path], overwrite, [] if content is None else [as_path(content)])
    style = joined(parts)
    if content:
        examples = Examples(content, masks, classes, use_masks=not no_masks, stream="raw", style=style)
        frame, labels = next(iter(examples))
        known = examples.classes_among(style.classes)
        # A class that the style lacks is reported only if it shows.
        visible = None if labels is None else {value: name for value, name in known.items() if value in labels}
        shown = Content(frame.image, labels, visible)
    elif masks or classes:
        raise sn.InputError("--masks and --classes are those of --content: name an image with it")
    else:
        with Simulation("cataract", (1024, 768)) as simulation:
            shown = scene_content(simulation)
    if alpha is None:
        alpha = 0.6 if style.codec == "paper" else 1
    strength = text.alpha(alpha) if isinstance(alpha, str) else alpha
    results = blends(style, shown, progress, alpha=strength, depth=depth, backend=backend, encoder=encoder)
    captions = dict(zip(CORNERS, parts))
    with claimed(path, overwrite):
        write_image(path, sheet([(image, captions.get(index, "")) for index, image in enumerate(results)], SIDE))
    return {"grid": str(path), "corners": list(parts)}


def parts_at(corners: Sequence[str] | None, given: Sequence[Any]) -> dict[str, tuple[sn.Style, sn.Weights]]:
    styles = [as_style(style) for style in given]
    if len(styles) == 4 and corners is None:
        return {f"style {number}": (style, None) for number, style in enumerate(styles, 1)}
    need = "a grid needs four styles, or one style and four different groups or images of it"
    if len(styles) != 1:
        raise sn.InputError(f"{need}, got {len(styles)} styles")
    (style,) = styles
    names = text.items(corners) if isinstance(corners, str) else corners
    names = names or list(style.groups if len(style.groups) >= 4 else style.images)[:4]
    if len(set(names)) != 4 or len(names) != 4:
        raise sn.InputError(f"{need}, got {', '.join(names)}")
    return {name: (style, name) for name in names}


def scene_content(simulation: Simulation) -> Content:
    frame = next(simulation.frames(1))
    return Content(frame.raw, frame.labels, {x.id: x.class_name for x in simulation.labels if not x.see_through})


def blends(style: sn.Style, content: Content, progress: sn.Progress | None, **settings: Any) -> list[sn.RGBImage]:
    """Of a style of four images, row by row. Each corner counts by how near it is."""
    stylizer = sn.Stylizer(style, content.classes, smoothing=0, **settings)
    results = []
    for y, x in tracked(product(np.linspace(0, 1, SIDE), repeat=2), "blending", SIDE**2, progress):
        stylizer.weights = np.outer([1 - y, y], [1 - x, x]).ravel()
        results.append(stylizer(content.image, content.labels))
    return results
