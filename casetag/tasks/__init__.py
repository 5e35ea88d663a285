"""The tasks. Code outside this package asks a task what it needs and gives, and never compares its name."""

from casetag.errors import check_choice
from casetag.tasks.base import Task
from casetag.tasks.ner import EntityRecognition
from casetag.tasks.pos import PosTagging
from casetag.tasks.punctuate import Punctuation
from casetag.tasks.truecase import Truecasing

__all__ = ["DEFAULT_TASK", "TASKS", "Task", "get_task"]

TASKS: dict[str, Task] = {task.name: task for task in (PosTagging(), EntityRecognition(), Truecasing(), Punctuation())}
DEFAULT_TASK = PosTagging.name


def get_task(name: str) -> Task:
    """The task of that name, or a `SettingsError` that lists the valid ones.

    >>> get_task("ner").score_name
    'span F1'
    """
    check_choice("task", name, TASKS)
    return TASKS[name]
