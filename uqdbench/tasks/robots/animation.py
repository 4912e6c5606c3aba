"""Animations of gaits, drawn from the robot's own geometry, so that they need no display."""

import itertools
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw, ImageFont
from scipy.spatial import ConvexHull

from uqdbench.core.checks import Floats
from uqdbench.core.errors import InputError
from uqdbench.core.files import replacing
from uqdbench.recovery.adaptation import Recovery
from uqdbench.tasks.registry import as_task
from uqdbench.tasks.robots.damage import Limp, stages
from uqdbench.tasks.robots.engine import model_of, mujoco
from uqdbench.tasks.robots.robot import Robot, robot_of
from uqdbench.tasks.task import Task

_FRAMES_A_SECOND, _WIDTH, _MOST_HEIGHT, _TITLE, _OVERSAMPLING = 20, 800, 300, 22, 2
_MOST_FRAMES = 400
# From the world to the picture: right, down, and towards a camera 25° above the robot's right.
_VIEW = np.array([[0.966, 0.259, 0.0], [0.109, -0.408, -0.906], [0.235, -0.875, 0.423]])
_CORNERS = np.array(list(itertools.product((-1, 1), repeat=3)))
_TORSO, _LEG, _FOOT, _FOOT_DOWN = "#2a6f97", "#6c7a89", "#b8c2cc", "#d1495b"
_GROUND, _LINES, _SHADOW, _TRAIL = "#fafafa", "#d5d5d5", "#e4e4e4", "#edae49"


class _Shape(NamedTuple):
    """A box's corners, or the ends of a capsule. A sphere's are the same point."""

    points: Floats
    radius: float
    colour: str


def animate_gait(task: str | Task, solution: ArrayLike, path: str | Path) -> None:
    """Write a GIF of one solution on one of the robots, without noise.

    A foot is red while it is on the ground, and the ground's lines are 0.5 m apart.
    """
    spec = as_task(task).spec
    _animate({spec.id: (robot_of(spec), solution)}, Path(path))


def animate_recovery(recovery: Recovery, case: Limp, path: str | Path) -> None:
    """Write a GIF of the map's best gait before and after the damage, and of the recovered one."""
    if not isinstance(case, Limp):
        raise InputError(f"case must come from damaged_hexapod, but is {type(case).__name__}.")
    _animate(stages(recovery, case), Path(path))


def _animate(gaits: Mapping[str, tuple[Robot, ArrayLike]], path: Path) -> None:
    if path.suffix.lower() != ".gif":
        raise InputError(f"An animation is a .gif file, which {path.name} is not.")
    seconds = max(robot.seconds for robot, _ in gaits.values())
    count = min(round(seconds * _FRAMES_A_SECOND), _MOST_FRAMES) or 1
    times = np.linspace(0, seconds, count + 1)
    films = {title: _film(*gait, times) for title, gait in gaits.items()}
    lanes = {title: _Lane(film) for title, film in films.items()}
    scale = min(lane.scale for lane in lanes.values())
    left = min(lane.low[0] for lane in lanes.values())
    frames = []
    for frame in range(max(map(len, films.values()))):
        strips = [lane.draw(title, frame, scale, left) for title, lane in lanes.items()]
        frames.append(Image.fromarray(np.vstack(strips)).reduce(_OVERSAMPLING))
    palette = frames[len(frames) // 2].quantize(64, Image.Quantize.FASTOCTREE)
    first, *others = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in frames)
    pauses = [round(1000 * seconds / count)] * len(others) + [1000]
    with replacing(path) as file:
        first.save(file, "gif", save_all=True, append_images=others, duration=pauses, loop=0)


def _film(robot: Robot, solution: ArrayLike, times: Floats) -> list[list[_Shape]]:
    """The robot's shapes at each of the times, up to its fall. The torso comes first."""
    engine, model, motion = mujoco(), model_of(robot.body), robot.motion(solution)
    data, film = engine.MjData(model), []
    for tick in np.unique(np.rint(times / robot.tick).clip(0, len(motion.times) - 1)).astype(int):
        data.qpos[:] = motion.poses[tick]
        engine.mj_kinematics(model, data)
        shapes = []
        for index in range(1, model.ngeom):
            geom, axes = model.geom(index), data.geom_xmat[index].reshape(3, 3)
            colour = _TORSO if index == 1 else _LEG
            if geom.name.startswith("foot"):
                colour = _FOOT_DOWN if motion.touches[tick, int(geom.name[-1])] else _FOOT
            if geom.type[0] == engine.mjtGeom.mjGEOM_BOX:
                offsets, radius = _CORNERS * geom.size, 0.0
            else:
                offsets, radius = np.outer((-1, 1), (0, 0, geom.size[1])), geom.size[0]
            shapes.append(_Shape(data.geom_xpos[index] + offsets @ axes.T, radius, colour))
        film.append(shapes)
    return film


class _Lane:
    """One film, seen by a camera that stands still."""

    def __init__(self, film: list[list[_Shape]]) -> None:
        self.film = film
        self.trail = np.array([shapes[0].points.mean(axis=0) for shapes in film]) * (1, 1, 0)
        points = np.concatenate([shape.points for shapes in film for shape in shapes])
        seen = np.concatenate([points, points * (1, 1, 0)]) @ _VIEW[:2].T
        margin = 2 * max(shape.radius for shape in film[0])
        self.low, self.high = seen.min(axis=0) - margin, seen.max(axis=0) + margin
        #: The most pixels to a metre at which all of it is in view.
        self.scale = _OVERSAMPLING * min((_WIDTH, _MOST_HEIGHT) / (self.high - self.low))

    def draw(self, title: str, frame: int, scale: float, left: float) -> np.ndarray:
        top = _OVERSAMPLING * _TITLE
        size = _OVERSAMPLING * _WIDTH, top + round((self.high[1] - self.low[1]) * scale)
        image = Image.new("RGB", size, _GROUND)
        pen = ImageDraw.Draw(image)

        def pixels(points: ArrayLike) -> Floats:
            return (points @ _VIEW[:2].T - (left, self.low[1])) * scale + (0, top)

        def paint(points: Floats, radius: float, colour: str) -> None:
            ends, width = pixels(points), radius * scale
            if not radius:
                pen.polygon(
                    ends[ConvexHull(ends, qhull_options="QJ").vertices].ravel().tolist(), colour
                )
            else:
                pen.line(ends.ravel().tolist(), colour, round(2 * width))
                for end in ends:
                    pen.circle(end.tolist(), width, colour)

        shapes = self.film[min(frame, len(self.film) - 1)]
        for shape in shapes:
            paint(shape.points * (1, 1, 0), shape.radius, _SHADOW)
        reach = np.ceil(abs(self.trail).max() + size[0] / scale)
        for at in np.arange(-reach, reach + 0.5, 0.5):
            for line in ([(at, -reach, 0), (at, reach, 0)], [(-reach, at, 0), (reach, at, 0)]):
                pen.line(pixels(line).ravel().tolist(), _LINES, _OVERSAMPLING)
        pen.line(pixels(self.trail[: frame + 1]).ravel().tolist(), _TRAIL, 2 * _OVERSAMPLING)
        for shape in sorted(shapes, key=lambda each: each.points.mean(axis=0) @ _VIEW[2]):
            paint(*shape)
        pen.rectangle((0, 0, size[0], top), "white")
        pen.text((top / 4, top / 2), title, "black", ImageFont.load_default(0.65 * top), "lm")
        return np.asarray(image)
