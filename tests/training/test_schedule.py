import pytest

from casetag.training.schedule import schedule_after
from casetag.zoo.settings import TrainingSettings


def run(figures, **values):
    """The schedule after each epoch, up to the one that ends training."""
    settings, history, schedules = TrainingSettings(learning_rate=1.0, **values), [], []
    for figure in figures:
        history.append({f"val_{settings.monitor}": figure})
        schedules.append(schedule_after(history, settings))
        if schedules[-1].is_finished:
            break
    return schedules


@pytest.mark.parametrize(
    ("figures", "values", "epochs", "best"),
    [
        ([1, 2, 3, 4], {"epochs": 3}, 3, 2),
        ([5, 7, 6, 7, 9], {"patience": 2}, 4, 1),
        ([5, 4, 6, 5, 5, 9], {"patience": 2}, 5, 2),
        ([5, 4, 3, 2, 1, 9], {"patience": 0}, 6, 5),
        ([5, 5.04, 5.08, 9], {"patience": 2, "min_gain": 0.1}, 3, 2),
        ([0, 0, 0, 8, 7, 9], {"patience": 1}, 5, 3),
        ([3, 2, 4, 1], {"patience": 1, "monitor": "loss"}, 3, 1),
    ],
)
def test_when_training_stops_and_which_epoch_is_best(figures, values, epochs, best):
    schedules = run(figures, **values)
    assert (len(schedules), schedules[-1].best_epoch) == (epochs, best)


@pytest.mark.parametrize(
    ("figures", "values", "is_cut_short"),
    [
        ([1, 2, 3, 4], {"epochs": 4}, True),
        ([1, 2, 3, 2], {"epochs": 4, "patience": 2}, True),
        ([1, 3, 2, 2], {"epochs": 4, "patience": 2}, False),
        ([3, 2, 2, 2], {"epochs": 4, "patience": 0}, False),
        ([1, 2, 3, 4], {"epochs": 4, "patience": 0}, True),
        ([3, 2], {"epochs": 2, "patience": 0, "halve_after": 1, "max_halvings": 1}, False),
    ],
)
def test_a_training_is_cut_short_if_only_its_limit_ends_it(figures, values, is_cut_short):
    *earlier, last = run(figures, **values)
    assert not any(schedule.is_cut_short for schedule in earlier)
    assert last.is_cut_short == is_cut_short


def test_the_rate_halves_on_each_plateau_until_the_last_halving():
    schedules = run([5, 4, 4, 6, 4, 4, 4, 4, 9], patience=0, halve_after=2, max_halvings=3)
    assert [1 / schedule.learning_rate for schedule in schedules] == [1, 1, 2, 2, 2, 4, 4, 8]


def test_the_rate_decays_by_epoch():
    assert [schedule.learning_rate for schedule in run([1, 2], rate_decay=0.5)] == [1 / 1.5, 1 / 2]
