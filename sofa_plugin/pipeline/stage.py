"""The interface that the built-in stages and users' own share."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from sofa_plugin.frames import Frame
from surreal_native import RGBImage


class Stage:
    """One step between the image that SOFA drew and the finished one. Pass your own with the setting `stages`.

    Most stages override `apply`. One that needs both views of a stereo pair at once overrides `process`, and one that
    remembers past frames also overrides `reset`.

    Attributes:
        after: the built-in stage whose place it follows: "stylize", "photorealism", "optics" or "degrade".
            Restoration and the visibility score always come later.
        on_gpu: whether it takes images that the cuda back end keeps on the GPU. Otherwise it gets NumPy arrays.

    Example:
        >>> import sofa_plugin
        >>> class Negative(sofa_plugin.Stage):
        ...     def apply(self, view):
        ...         return 255 - view.stylized
        >>> with sofa_plugin.Simulation("organ", (64, 48), stages=[Negative()]) as simulation:
        ...     frame = simulation.draw()
        >>> frame.stylized[0, 0].tolist(), list(frame.timings)
        ([255, 255, 255], ['stylize', 'Negative', 'assess'])
    """

    after = "degrade"
    on_gpu = False

    @cached_property
    def name(self) -> str:
        """What manifests and `Frame.timings` call it: by default its class's name."""
        return type(self).__name__

    def apply(self, view: Frame) -> RGBImage:
        """Works on one view.

        Args:
            view: `view.stylized` is the image so far. Draw random numbers from `view.seed`, so that runs repeat.
                The ground truth is read-only.

        Returns:
            The new image: uint8 (H, W, 3) RGB.
        """
        raise NotImplementedError(f"the stage {self.name} needs an apply or a process method")

    def process(self, views: Sequence[Frame]) -> list[Frame]:
        """Works on all views of one instant: one, or the left and the right.

        Returns:
            The same views with a new `stylized`, as `dataclasses.replace` makes them.
        """
        images = (self.apply(view) for view in views)
        # Copies, as `apply` may use one buffer for both views.
        return [replace(view, stylized=x.copy() if isinstance(x, np.ndarray) else x) for view, x in zip(views, images)]

    def reset(self) -> None:
        """Forgets past frames.

        It is called when the stage is added, at a reset or a new size, and before each frame of a data set.
        """
