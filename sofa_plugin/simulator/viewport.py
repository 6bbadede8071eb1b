"""What a live viewport shows of each frame, and what its keys do."""

from pathlib import Path
from typing import Any

from sofa_plugin.display import keys, views
from sofa_plugin.display.overlay import RED, Overlay, notes_on
from sofa_plugin.errors import describe
from sofa_plugin.frames.frame import Frame
from sofa_plugin.pipeline.pipeline import Pipeline
from sofa_plugin.recording.live import save_screenshot
from sofa_plugin.simulator.controller_data import ControllerData
from surreal_native.backend.arrays import RGBImage


class Viewport:
    def __init__(self, pipeline: Pipeline, data: ControllerData, overlay: Overlay) -> None:
        self._pipeline, self._data, self._overlay = pipeline, data, overlay
        self._image: RGBImage | None = None  # the last view, without the overlay

    def show(self, frame: Frame, hint: str | None) -> RGBImage:
        """The chosen view, with the overlay. Its visibility goes to the controller's Data."""
        settings = self._pipeline.settings
        view = views.resolve(settings.view, frame)
        visibility = frame.restored_visibility if view == "restored" and frame.restored_visibility else frame.visibility
        self._data.publish(visibility)
        self._overlay.add(visibility)
        self._image = image = views.image_of(view, frame)
        if not (settings.overlay or settings.record_overlay):
            return image
        return self._overlay.draw(image, visibility, notes_on(settings, view, hint, self._pipeline.stylizer.shrink))

    def show_error(self, raw: RGBImage, error: Exception) -> RGBImage:
        return self._overlay.draw(raw, None, [(describe(error), RED)])

    def press(self, key: str) -> dict[str, Any]:
        """Returns the settings that it changes."""
        settings, overlay = self._pipeline.settings, self._overlay
        if key == "H":
            overlay.help = () if overlay.help else keys.HELP
            return {"overlay": True}
        if key == "P" and self._image is not None:
            try:
                overlay.notify(f"saved {save_screenshot(Path(settings.out).expanduser(), self._image)}")
            except OSError as error:
                overlay.notify(f"no screenshot: {error}")
        return keys.changes_for(key, settings, self._pipeline.style)
