"""Gives one scene the materials, the light and the laparoscope's lens that its settings ask for."""

from dataclasses import replace

import numpy as np

from sofa_plugin.config import Settings
from sofa_plugin.config.viewing import Laparoscope
from sofa_plugin.frames import Capture
from sofa_plugin.frames.labels import materials_of
from sofa_plugin.simulator import shading
from sofa_plugin.simulator.capture import CaptureComponent
from sofa_plugin.simulator.laparoscope import Lens
from surreal_native import Style


class Look:
    """It is told the settings, and then takes each capture.

    Attributes:
        scope: that of the settings, with all of its numbers.
        seed: of the materials and the smoke, if not that of the settings.
        rectified: whether the scope has to do without distortion, as the views of a stereo pair do.
    """

    def __init__(self, capture: CaptureComponent) -> None:
        self.scope: Laparoscope | None = None
        self.seed: int | None = None
        self.rectified = False
        self._capture, self._lens = capture, Lens()
        self._reach, self._reach_is_known = 1.0, False

    def configure(self, settings: Settings, style: Style) -> None:
        self._settings = settings
        self.scope = settings.scope and settings.scope.completed(style.clinic.laparoscope if style.clinic else {})
        self.take_meshes()

    def take_meshes(self) -> None:
        """Also when the scene has gained or lost one."""
        settings = self._settings
        self._rows = None
        if shading.is_shaded(settings):
            self._rows = shading.material_rows(self._capture.mesh_paths, materials_of(settings), settings, self._seed)
        self._shade()

    def aim(self, reach: float) -> None:
        """Says how far away the things are that a scope looks at."""
        self._reach_is_known = True
        if self.scope and reach != self._reach:
            self._reach = reach
            self._shade()

    def reset(self) -> None:
        self._lens.reset()

    def __call__(self, capture: Capture) -> Capture:
        if not self.scope:
            return capture
        depths = capture.depth[::8, ::8]
        if not self._reach_is_known and np.isfinite(depths).any():  # another host has placed the camera
            self._reach = float(np.median(depths[np.isfinite(depths)]))
            self._shade()
        scope = replace(self.scope, distortion=0) if self.rectified else self.scope
        return self._lens(capture, scope, self._settings.light.brightness if self._settings.light else 1, self._seed)

    @property
    def _seed(self) -> int:
        return self._settings.seed if self.seed is None else self.seed

    def _shade(self) -> None:
        if self._rows is None:
            return self._capture.shade(None)
        lamp = np.float32(shading.lamp_numbers(self._settings.light, self.scope, self._reach))
        self._capture.shade(np.hstack([self._rows, np.tile(lamp, (len(self._rows), 1))]))
