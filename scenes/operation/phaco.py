"""What the two hands do to the nucleus: groove it, turn it, crack or chop it, and hold and emulsify its pieces."""

import math

import numpy as np

from sofa_plugin.procedures import Hand

from ..eye.cortex import nearest_first
from ..eye.meshes import Array, place_of, vector_of
from ..eye.nucleus import SECTORS, THIN, Nucleus
from .fluidics import GRIP, Fluidics

CUTTING = 130  # mm³ of the softest nucleus for a second at full power. A piece that is held yields twice that
MOST_SWALLOWED = 70  # mm³ a second
DRAWN, LOST = 1.0, 2.0  # a free piece that is nearer comes to the tip, and one that is farther has left it
SHAVING = 1.0  # a tip that is buried deeper hardly cuts, and drags more
DEEP = -4.2  # both tips must be lower to split it
RESISTANCE = 12_000  # µN for each millimetre of drag


class Phaco:
    """`drag` is how far the tips have pushed the nucleus aside, which loads the zonule."""

    def __init__(self, nucleus: Nucleus, fluidics: Fluidics, main: Hand, second: Hand) -> None:
        self._nucleus, self._fluidics, self._main, self._second = nucleus, fluidics, main, second
        self.held: int | None = None
        self.occlusion = 0.0
        self.drag = 0j
        self.ploughed = 0.0  # how far the tip was forced on beneath the surface
        self._splitting = 0.0  # how far the tips have gone toward a crack
        self._tips: dict[Hand, complex] = {}

    def work(self, dt: float, loosened: float) -> None:
        """One step. `loosened`, from 0 to 1, is how freely the nucleus turns."""
        tips = {hand: place_of(hand.tip) for hand in (self._main, self._second) if hand.inside}
        moves = {hand: tip - self._tips.get(hand, tip) for hand, tip in tips.items()}
        self._tips = tips
        self.drag *= math.exp(-dt / 0.25)
        self._emulsify(moves.get(self._main, 0), dt)
        if not self._split(moves):
            for hand, move in moves.items():
                self._shove(hand, move, loosened)
        self._nucleus.pull(self.held, self._main.tip)

    def rest(self) -> None:
        """A step without a nucleus to work on."""
        self.held, self.occlusion, self.drag = None, 0, 0j

    def buried(self, hand: Hand, reach: float = 0.45) -> float:
        """How deep its tip is in the nucleus, or beside a wall within this reach."""
        return max(self._nucleus.height(place_of(hand.tip), reach) - float(hand.tip[2]) - 0.15, 0)

    def _emulsify(self, move: complex, dt: float) -> None:
        nucleus, machine, tip = self._nucleus, self._fluidics, self._main.tip
        if self._main.tool != "phaco" or machine.pump < 0.3:
            self.held, self.occlusion = None, 0
            return
        gaps = nucleus.gaps(tip)
        if self.held is not None and gaps[nucleus.pieces == self.held].min() > LOST:
            self.held, self.occlusion = None, 0  # the occlusion breaks
            return
        volume = CUTTING * machine.power * dt / nucleus.hardness
        to_the_free: Array = np.where(nucleus.free(), gaps.min(1), np.inf)
        if self.held is not None:
            wanted = min(2 * volume + 6 * dt / nucleus.hardness**2, MOST_SWALLOWED * dt)  # a soft one needs no power
            nucleus.swallow(self.held, nearest_first(gaps, nucleus.column_volumes(self.held), wanted))
            self.occlusion = 0.4 if machine.power else 1
        elif to_the_free.min() < DRAWN:
            self.occlusion = 1
            if machine.vacuum > GRIP:
                self.held = int(nucleus.pieces[to_the_free.argmin()])
        else:
            sideways = abs((move * np.exp(-1j * self._main.heading)).imag) / max(abs(move), 2 * dt)
            buried = self.buried(self._main)
            choked = float(np.interp(buried, [SHAVING, 1.7], [0, 0.9]))
            self.ploughed += math.hypot(abs(move), min(self._main.velocity[2], 0) * dt) * choked
            nucleus.carve(tip, volume * (1 - 0.7 * sideways) * (1 - choked))  # the tip strikes along its axis
            self.occlusion = float(self.buried(self._main) > 0.2)

    def _split(self, moves: dict[Hand, complex]) -> bool:
        """Returns whether the tips work against each other, so that the zonule feels nothing."""
        nucleus, main, second = self._nucleus, self._main, self._second
        if len(moves) < 2 or max(main.tip[2], second.tip[2]) > DEEP or not self.buried(second, 1.2):
            self._splitting = 0
            return False
        between = self._tips[second] - self._tips[main]
        parting = abs(between) - abs(between - moves[second] + moves[main])
        if self.occlusion and self._fluidics.vacuum > GRIP:  # a chop: the chopper is drawn toward the tip that holds it
            sector = int(nucleus.gaps(second.tip).min(1).argmin())
            borders = [
                x for x in (sector, (sector + SECTORS // 2) % SECTORS) if nucleus.pieces[x] == nucleus.pieces[sector]
            ]
            borders = [x for x in borders if np.isfinite(nucleus.grooves()[x])]
            travel, needed = -parting, 0.7 + 0.08 * nucleus.hardness
        else:  # a crack: both push on the walls of a groove
            borders = [x for side in (1j, -1j) if (x := self._groove_toward(side * between)) is not None]
            travel, needed = parting, 0.4 + 0.04 * nucleus.hardness
        if not borders or abs(self._tips[main] - nucleus.centre) > 1.8:
            self._splitting = 0
            return False
        self._splitting = max(self._splitting + travel, 0)
        for hand, sign in ((main, 1), (second, -1)):
            hand.load += vector_of(
                sign * math.copysign(RESISTANCE * self._splitting, parting) * between / (abs(between) + 0.01)
            )
        if self._splitting > needed:
            self._splitting = 0
            for border in borders:
                nucleus.crack(border)
        return True

    def _groove_toward(self, direction: complex) -> int | None:
        near = (self._nucleus.border(direction) + np.array([0, 1, -1, 2, -2, 3, -3])) % SECTORS
        floors = self._nucleus.grooves()[near]
        return int(near[floors.round(1).argmin()]) if floors.min() < THIN else None

    def _shove(self, hand: Hand, move: complex, loosened: float) -> None:
        """A buried tip that moves takes the nucleus along: round, as far as that is loose, and else aside."""
        nucleus = self._nucleus
        rising = hand.velocity[2] > 0.3 * abs(place_of(hand.velocity))  # it leaves by the way that it came
        if not move or rising or not (grip := min(self.buried(hand) / 0.4, 1)):
            return
        if nucleus.free()[nucleus.gaps(hand.tip).min(1).argmin()] and (hand is self._main or self.held is not None):
            return  # a free piece gets out of the way
        arm = self._tips[hand] - move / 2 - nucleus.centre
        cutting = hand is self._main and self._fluidics.power > 0
        turn = grip * loosened * (move / arm).imag if abs(arm) > 1 and not cutting else 0
        nucleus.turn += turn
        self.drag += (grip * move - 1j * turn * arm) * max(self.buried(hand) / SHAVING, 1) ** 2
        self.drag /= max(abs(self.drag) / 2.5, 1)
        hand.load -= vector_of(RESISTANCE * self.drag)
