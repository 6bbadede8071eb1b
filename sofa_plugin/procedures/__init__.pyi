from .attempts import Attempt
from .hand import Hand
from .phases import Move, Phase, through
from .pose import Pose
from .procedure import Procedure, sheet_rows, sheet_text
from .tally import Fault
from .task import Task

__all__ = [
    "Attempt",
    "Fault",
    "Hand",
    "Move",
    "Phase",
    "Pose",
    "Procedure",
    "Task",
    "sheet_rows",
    "sheet_text",
    "through",
]
