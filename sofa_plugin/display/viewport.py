"""What a live viewport shows of each frame."""

from collections.abc import Sequence
from typing import Any

from sofa_plugin.config import Settings
from sofa_plugin.display import keys, views
from sofa_plugin.display.overlay import RED, Overlay, draw_lines, notes_on
from sofa_plugin.errors import describe
from sofa_plugin.frames import Frame
from sofa_plugin.io.folder import claim
from sofa_plugin.io.images import write_image
from surreal_native import RGBImage, Style, Visibility


class Viewport:
    def __init__(self) -> None:
        self.overlay = Overlay()
        self.guides: Sequence[Any] = ()  # lines in the scene, which are shown with the overlay
        self._image: RGBImage | None = None  # the last view, without the overlay

    def show(self, frame: Frame, settings: Settings, hint: str | None, shrink: int) -> tuple[RGBImage, Visibility]:
        """The chosen view with the overlay, and the visibility that goes with it."""
        view = views.resolve(settings.view, frame)
        visibility = frame.restored_visibility if view == "restored" and frame.restored_visibility else frame.visibility
        self.overlay.add(visibility)
        self._image = image = views.image_of(view, frame)
        if settings.overlay or settings.record_overlay:
            image = self.overlay.draw(image, visibility, notes_on(settings, view, hint, shrink))
            draw_lines(image, [frame.camera.project(line) for line in self.guides])
        return image, visibility

    def show_error(self, raw: RGBImage, error: Exception) -> RGBImage:
        return self.overlay.draw(raw, None, [(describe(error), RED)])

    def press(self, key: str, settings: Settings, style: Style) -> dict[str, Any]:
        """Returns the settings that the key changes."""
        if key == "H":
            self.overlay.help = () if self.overlay.help else keys.HELP
            return {"overlay": True}
        if key == "P" and self._image is not None:
            try:
                path = claim(settings.out, "screenshot-{:03d}.png")
                write_image(path, self._image)
                self.overlay.notify(f"saved {path}")
            except OSError as error:
                self.overlay.notify(f"no screenshot: {error}")
        return keys.changes_for(key, settings, style)
