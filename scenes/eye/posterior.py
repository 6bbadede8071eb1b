"""The back of the capsule, and the vitreous that it holds back."""

from dataclasses import dataclass

PIECES_FALL, ALL_FALLS, LARGEST = 1.3, 1.9, 2.6  # the hole's radius


@dataclass
class PosteriorCapsule:
    hole: complex | None = None  # its middle
    size: float = 0  # its radius
    vitreous: float = 0  # how much has come forward, from 0 to 1
    plugged: bool = False  # with viscoelastic
    cleared: bool = False  # by a vitrectomy
    caught: float = 0  # for how many seconds an aspirator has had it in its port

    def rupture(self, place: complex) -> None:
        if self.hole is None:
            self.hole, self.size, self.vitreous = place, 0.7, 0.4

    def wash(self, dt: float) -> None:
        """Irrigation runs through a hole, widens it, and floats the vitreous up."""
        if self.hole is not None and not self.plugged:
            self.size = min(self.size + 0.5 * dt, LARGEST)
            self.vitreous = min(self.vitreous + 0.4 * dt * (not self.cleared), 1)

    def cut_vitreous(self, dt: float) -> None:
        self.vitreous = max(self.vitreous - 0.9 * dt, 0)
        self.cleared = self.hole is not None and not self.vitreous
