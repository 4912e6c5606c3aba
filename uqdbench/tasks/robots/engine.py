"""MuJoCo, stepped from compiled code, so that a controller adds next to nothing to its time.

`mujoco.batch` would return to Python at every step, which costs a lone biped more than its physics.
"""

import functools
import threading
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from uqdbench.core.checks import Floats, Integers
from uqdbench.core.compiled import kernel
from uqdbench.core.errors import InputError

TIME_STEP = 0.01

#: What `begin` and `advance` lead an episode to return if the simulation blows up.
UNSTABLE = -1

#: The torso's place and its quaternion come first in a pose, and its velocity has an axis less.
TORSO = 7

# No robot here comes near this, in metres, radians or either a second.
_LARGEST_STATE = 1000.0
# A foot that slides rides up to a millimetre above the ground, and would seem to chatter.
_TOUCHING = 0.001
_GROUND = 0  # The first geom of every model.
# None of these changes a result here. Without autoreset, a blow-up stays to be seen.
_UNUSED = ("ISLAND", "MIDPHASE", "SENSOR", "EQUALITY", "FRICTIONLOSS", "SPRING", "AUTORESET")


class Body(NamedTuple):
    """A model, and where its parts are among those of the intact robot."""

    xml: str
    legs: int
    #: The number, on the intact robot, of each of the model's hinges and of each of its motors.
    joints: tuple[int, ...]
    motors: tuple[int, ...]


class Noise(NamedTuple):
    """Of one episode. Each is empty if there is none."""

    #: Added to each motor's command throughout.
    phenotype: Floats
    #: Added to the starting pose, and then to the starting velocities.
    initial_state: Floats
    #: Added to each motor's command, tick by tick.
    dynamics: Floats


class Physics(NamedTuple):
    """One thread's simulation, and the record of its last episode, with a row for each tick."""

    model: int
    data: int
    steps_per_tick: int
    joints: Integers
    motors: Integers
    #: The geom of each leg's foot, or -1.
    feet: Integers
    # These are MuJoCo's own memory.
    pose: Floats
    velocity: Floats
    controls: Floats
    warnings: NDArray[np.int32]
    centre: Floats
    geom_places: Floats
    geom_axes: Floats
    geom_sizes: Floats
    geom_margins: Floats

    poses: Floats
    #: The x and y of the centre of mass.
    centres: Floats
    #: 1 for each foot that is on the ground.
    touches: Floats
    #: The sum of the squared commands.
    efforts: Floats


@functools.cache
def mujoco() -> ModuleType:
    """The package, with its library open to compiled code."""
    try:
        import mujoco as package
    except ModuleNotFoundError:
        raise InputError('The robots need MuJoCo: pip install ".[mujoco]"') from None
    from llvmlite.binding import load_library_permanently

    folder = Path(package.__file__).parent
    load_library_permanently(str(min([*folder.glob("libmujoco.*"), *folder.glob("mujoco.dll")])))
    return package


def model_of(body: Body, substeps: int = 1) -> Any:
    engine = mujoco()
    model = engine.MjModel.from_xml_string(body.xml)
    model.opt.timestep = TIME_STEP / substeps
    model.opt.integrator = engine.mjtIntegrator.mjINT_IMPLICITFAST
    model.opt.disableflags |= sum(
        int(getattr(engine.mjtDisableBit, f"mjDSBL_{n}")) for n in _UNUSED
    )
    return model


def physics_of(body: Body, ticks: int, steps_per_tick: int, substeps: int) -> Physics:
    return _physics(body, ticks, steps_per_tick, substeps, threading.get_ident())


@functools.lru_cache(maxsize=256)
def _physics(body: Body, ticks: int, steps_per_tick: int, substeps: int, thread: int) -> Physics:
    engine, model = mujoco(), model_of(body, substeps)
    data, geom = engine.MjData(model), engine.mjtObj.mjOBJ_GEOM
    return Physics(
        model=model._address,
        data=data._address,
        steps_per_tick=steps_per_tick * substeps,
        joints=np.array(body.joints, np.int64),
        motors=np.array(body.motors, np.int64),
        feet=np.array([engine.mj_name2id(model, geom, f"foot {k}") for k in range(body.legs)]),
        # These views also keep the model and the data alive.
        pose=data.qpos,
        velocity=data.qvel,
        controls=data.ctrl,
        warnings=data.warning.number,
        centre=data.subtree_com[1],
        geom_places=data.geom_xpos,
        geom_axes=data.geom_xmat,
        geom_sizes=model.geom_size,
        geom_margins=model.geom_margin,
        poses=np.zeros((ticks + 1, model.nq)),
        centres=np.zeros((ticks + 1, 2)),
        touches=np.zeros((ticks + 1, body.legs)),
        efforts=np.zeros(ticks + 1),
    )


class _Function:
    """One of MuJoCo's that takes a model and its data. Only compiled code can call it."""

    def __init__(self, name: str) -> None:
        self.__name__ = name

    @property
    def _numba_type_(self) -> Any:
        from numba import types

        return types.ExternalFunction(self.__name__, types.void(types.intp, types.intp))


_reset: Any = _Function("mj_resetData")
# The two halves of a step. After the first, all places follow from the present pose.
_locate: Any = _Function("mj_step1")
_integrate: Any = _Function("mj_step2")


@kernel
def begin(physics: Physics, noise: Noise) -> bool:
    """Put the robot at its start. False if that is no state to simulate."""
    _reset(physics.model, physics.data)
    physics.warnings[:] = 1  # MuJoCo prints and logs only the first of each kind.
    start = noise.initial_state
    if len(start):
        velocities = len(start) // 2 + 1
        for axis in range(len(physics.pose)):
            source = axis if axis < TORSO else TORSO + physics.joints[axis - TORSO]
            physics.pose[axis] += start[source]
            if axis:
                physics.velocity[axis - 1] += start[velocities + source - 1]
    if not _settled(physics):
        return False
    _record(physics, 0)
    return True


@kernel
def advance(physics: Physics, noise: Noise, commands: Floats, tick: int) -> bool:
    """Give the intact robot's commands, and move on to tick + 1. False if it blew up."""
    effort = 0.0
    for motor, source in enumerate(physics.motors):
        control = commands[source]
        effort += control * control
        if len(noise.phenotype):
            control += noise.phenotype[source]
        if len(noise.dynamics):
            control += noise.dynamics[tick * len(commands) + source]
        physics.controls[motor] = control
    for _ in range(physics.steps_per_tick):
        _integrate(physics.model, physics.data)
        if not _settled(physics):
            return False
    physics.efforts[tick + 1] = effort
    _record(physics, tick + 1)
    return True


@kernel
def _settled(physics: Physics) -> bool:
    """Work out where everything is, unless the state is not sane."""
    sane = True
    for value in physics.pose:
        sane &= abs(value) < _LARGEST_STATE
    for value in physics.velocity:
        sane &= abs(value) < _LARGEST_STATE
    for count in physics.warnings:
        sane &= count == 1
    if sane:
        _locate(physics.model, physics.data)
    return sane


@kernel
def _record(physics: Physics, tick: int) -> None:
    for axis in range(len(physics.pose)):
        physics.poses[tick, axis] = physics.pose[axis]
    physics.centres[tick, 0], physics.centres[tick, 1] = physics.centre[0], physics.centre[1]
    for leg, foot in enumerate(physics.feet):
        if foot >= 0:  # A sphere is a capsule without length.
            radius, half_length = physics.geom_sizes[foot, 0], physics.geom_sizes[foot, 1]
            depth = radius + half_length * abs(physics.geom_axes[foot, 8])
            height = physics.geom_places[foot, 2] - depth
            margin = physics.geom_margins[foot] + physics.geom_margins[_GROUND]
            physics.touches[tick, leg] = height <= margin + _TOUCHING
