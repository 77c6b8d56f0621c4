"""The cost of a student of activities, with its teacher."""

import math

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from core.audio.clips import CLIP_SECONDS, Clip
from core.audio.recording import by_node
from core.parallel import core_count
from core.recipes.activity.config import ActivityConfig
from core.recipes.activity.home import Home
from core.recipes.activity.listening import load_teacher
from core.recipes.activity.student import Student
from core.recipes.activity.teaching import plan_for
from core.recipes.activity.training import STATISTICS_BATCHES, Batches
from core.recipes.material import schedule_for
from core.recipes.pace.cost import Cost
from core.recipes.pace.samples import feature_seconds, noise
from core.teachers.forest import MOST_ROWS
from core.teachers.teacher import Hearing
from core.training.device import choose_device, use_threads
from core.training.forward_backward import ForwardBackward
from core.training.timing import seconds_of, step_seconds
from core.workspace.runs import Run

CLIPS = 6
TREES, ROWS = 4, 2000  # of the forest that is timed


def forest_seconds(config: ActivityConfig, width: int, sizes: list[float]) -> float:
    """For a forest on each of these numbers of rows. A tree takes n·log n."""
    rows = np.random.default_rng(0).random((ROWS, width))
    forest = RandomForestClassifier(TREES, min_samples_leaf=config.leaf_size)
    unit = seconds_of(lambda: forest.fit(rows, (9 * rows[:, :50].mean(1)).round())) / TREES
    work = sum(n * math.log(n + 1) for n in np.minimum(sizes, MOST_ROWS))
    return config.trees * unit * work / (ROWS * math.log(ROWS))


def teacher_seconds(run: Run, config: ActivityConfig, home: Home, tests: list[int]) -> float:
    teacher, processes = load_teacher(config)
    recordings = home.recordings([*home.nodes, *home.forest_nodes])
    hearings = {Hearing(teacher, min(n, teacher.longest), config.expansion) for n in (1, 10)}
    hearing = sum(feature_seconds(run, recordings, each, processes) for each in hearings)
    folds = np.unique(home.folds).tolist()
    forests = len(plan_for(run.read("manifest")["forest"], folds, tests))
    seconds = run.read("manifest")["examples"] * (1 - 1 / len(folds))
    sizes = [seconds / CLIP_SECONDS] * forests + [seconds] * len(tests)
    fitting = forest_seconds(config, teacher.sizes[0], sizes)
    return hearing + fitting / min(config.side_by_side, core_count())


def activity_cost(run: Run, start_seconds: float) -> Cost:
    config, home = ActivityConfig(**run.read("config")), Home(run)
    tests = np.unique(home.folds[home.clips("truth") >= 0]).tolist()
    cores, models = min(config.side_by_side, core_count()), 1 + len(tests) * config.score_folds
    at_once = min(cores, models) if choose_device(config.device).type == "cpu" else 1
    use_threads(config.threads or core_count() // at_once * (at_once > 1))
    student, recordings = Student(config, home), home.recordings(home.nodes)
    fixed = 3 * start_seconds + feature_seconds(run, recordings, student.spectrum, cores)
    if not run.read("manifest")["taught"]:
        fixed += 2 * start_seconds + teacher_seconds(run, config, home, tests)

    length = CLIPS * CLIP_SECONDS
    nodes = [
        own[0]._replace(session="", start=0, seconds=length) for own in by_node(recordings).values()
    ]
    microphones = student.microphones(
        {each: noise(run.folder, student.spectrum, length, each.channels) for each in nodes}
    )
    clips = [Clip(nodes[0].clock, n, n + CLIP_SECONDS) for n in range(0, length, CLIP_SECONDS)]
    draw = Batches(
        student, config, microphones, clips, student.tags(np.zeros(CLIPS, int)), np.ones(CLIPS)
    )
    objectives = [ForwardBackward(config.end_weight)]
    step = step_seconds(student, objectives, draw, schedule_for(config), run.folder)
    hearing = len(home.folds) * seconds_of(lambda: student.guess(microphones, clips)) / CLIPS
    turns = math.ceil(models / at_once)
    # Each model labels all the audio in each round but its last, which is scored twice instead.
    each_round = turns * (hearing + STATISTICS_BATCHES * step)
    return Cost(fixed + (3 / at_once - turns) * hearing, each_round, turns * step, by_round=True)
