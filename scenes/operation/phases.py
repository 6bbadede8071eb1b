"""The phases. `Surgeon` moves the instruments through them."""

from sofa_plugin.procedures import Phase

PHASES = (
    Phase("incision", 2.8, "keratome", None, "Press, and push the knife slowly 3 mm in, along the line.", "lancet"),
    Phase("viscoelastic", 1.5, "cannula", None, "Go across the chamber. Press, and come slowly back as it fills."),
    Phase(
        "capsulorhexis",
        6.2,
        "cystotome",
        None,
        "Press in the middle, cut out to the ring and a little along it, and let go.",
    ),
    Phase("hydrodissection", 1.5, "cannula", None, "Press, and hold the tip still just under the edge of the opening."),
    Phase(
        "phacoemulsification",
        9.5,
        "phaco",
        None,
        "Press, and shave a deep groove, to and fro along the line.",
        "chopper",
    ),
    Phase(
        "irrigation_aspiration", 3.0, "aspirator", None, "Press, and strip the cortex from under the edge, all round."
    ),
    Phase(
        "implantation",
        3.0,
        "injector",
        None,
        "Go 3 mm in along the line, hold still, and press until the implant is out.",
    ),
)
