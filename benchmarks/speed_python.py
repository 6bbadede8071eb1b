"""The functions on arrays, each in a race with its peers."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import count
from typing import Any

import limits
import numpy as np
import peers
from comparison import Call, Case, Contest, Times, media_times, quick
from inputs import first_frame
from timing import race

import surreal_native as sn

OPTICS, DEGRADATION = sn.Optics(0.7, 0, 0.5, 0.3, 2), sn.Degradation(0.5, 0.5, 0.2, 2, 3)
DISPARITIES = 11, -20
PAPER_PIXELS = 1920 * 1080  # beyond which its peer needs more memory than a laptop has


def timed(ours: Call, others: list[Call], limit: Callable[[], float]) -> Callable[[], Times]:
    @cache
    def measure() -> Times:
        own, *theirs = quick(ours, *others)
        return Times(own, min(theirs), limit())

    return measure


@cache
def contests(case: Case) -> list[Contest]:
    return list(each_contest(case))


def each_contest(case: Case) -> Iterator[Contest]:
    cataract = case.scene == "cataract"
    frame, classes = first_frame(case.size, case.scene, stereo=22 if cataract else None, optics=sn.Optics(blur=1))
    image, labels = frame.stylized, frame.labels

    def moving(bytes_a_pixel: int) -> Callable[[], float]:
        return lambda: bytes_a_pixel * labels.size * limits.time_of_a_byte()

    def twins(call: Callable[..., object], *arguments: Any, **more: Any) -> tuple[Call, list[Call]]:
        return partial(call, *arguments, **more), [partial(call, *arguments, **more, backend="python")]

    def stylizer(**options: Any) -> Callable[..., object]:
        return partial(sn.Stylizer("cataract", classes, **options), frame.raw, labels)

    stacks = [peers.pca_kd_stack(*case.size, name) for name in peers.precisions()]
    products = partial(limits.time_of_the_products, stylizer(backend="python"))
    yield "stylize", timed(stylizer(), stacks, products)
    if not cataract:
        return
    blending, clock = stylizer(weights=sn.RandomBlend(period=1)), count()
    yield "stylize, interpolating", timed(lambda: blending(time=next(clock) / 30), stacks, products)
    if labels.size <= PAPER_PIXELS:
        yield "stylize, paper", partial(paper_codec, frame, classes)
    fit, plain = twins(sn.Style.fit, [image], [labels], classes, rank=None)
    yield "fit", timed(fit, plain, partial(limits.time_of_the_products, plain[0]))
    guide, source = (x.astype(np.float32) / 255 for x in (frame.raw, image))
    for name, pair in (("grey", (guide[..., 1].copy(), source[..., 1].copy())), ("colour", (guide, source))):
        filtering, others = partial(sn.guided_filter, *pair, 8, 1e-4), [peers.guided_filter(*pair, 8, 1e-4)]
        yield f"guided, {name}", timed(filtering, others, moving(3 * pair[0].nbytes // labels.size))
    yield "camera", timed(*twins(OPTICS, image), moving(6))
    yield "degrade", timed(*twins(DEGRADATION, image), moving(6))
    yield "visibility", timed(*twins(sn.visibility, image), moving(3))
    yield "restore", timed(*twins(sn.restore, DEGRADATION(image)), moving(6))
    views = image, frame.right.stylized, *DISPARITIES
    yield "stereo", timed(partial(sn.disparity, *views), [partial(peers.sgbm_with_wls, *views)], moving(10))


def paper_codec(frame: Any, classes: dict[int, str]) -> Times:
    style = sn.Style.fit([frame.stylized], [frame.labels], classes, "paper")
    classes = {value: name for value, name in classes.items() if name in style.classes}
    ours = partial(sn.Stylizer(style, classes, smoothing=0), frame.raw, frame.labels)
    times = race({"ours": ours, "plain": peers.plain_paper_codec(style, frame.raw, frame.labels, classes)}, rounds=3)
    return Times(times["ours"], times["plain"], limits.time_of_the_products(ours))


def peer_time(case: Case, *stages: str) -> float:
    """Of these stages, one after the other."""
    measures = dict(contests(Case("cataract", case.size)))
    return sum(measures[stage]().peer if stage in measures else media_times(case.size)[stage] for stage in stages)
