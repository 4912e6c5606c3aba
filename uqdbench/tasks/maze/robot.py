"""The robot of Lehman and Stanley (2011), simulated for a block of robots side by side.

State is one float32 array that holds each quantity for all lanes in a row, so that every loop
over lanes becomes vector instructions. All lanes run the same instructions, and so a robot's result
does not depend on its lane, its neighbours or its thread.
"""

import math

import numpy as np
from numpy.typing import NDArray

from uqdbench.core.checks import Floats, Integers
from uqdbench.core.compiled import inline_kernel, kernel, threaded_kernel
from uqdbench.core.elementary import cos_sin_of_turns, sigmoid

Singles = NDArray[np.float32]

STEPS = 400
INPUTS, UNITS = 11, 8
COLUMNS = INPUTS + UNITS
MAX_WEIGHT = 3.0
RADIUS, SIGHT, GOAL_RADIUS = 8.0, 100.0, 5.0
LANES = 32

# Where each row of the state starts. From BIAS to the units they are the controller's columns.
X, Y, HEADING, SPEED, TURN, COS, SIN, NEXT_X, NEXT_Y, CLEARANCE, MOVING, BIAS = range(
    0, 12 * LANES, LANES
)
RANGES = BIAS + LANES  # At −90°, −45°, 0°, 45°, 90° and 180°.
RADARS = RANGES + 6 * LANES
UNIT_VALUES = RADARS + 4 * LANES
OUTPUTS = UNIT_VALUES + UNITS * LANES  # The units' new values; the first two drive the robot.
STATE_SIZE = OUTPUTS + UNITS * LANES

f32 = np.float32  # A plain constant would turn the arithmetic into float64.


@kernel
def start_state(poses: Floats) -> Singles:
    """Robots at rest at these poses (x, y, heading). Spare lanes copy the last."""
    state = np.zeros(STATE_SIZE, np.float32)
    for i in range(LANES):
        pose = poses[min(i, len(poses) - 1)]
        state[X + i], state[Y + i], state[HEADING + i] = pose[0], pose[1], pose[2] % 360.0
        state[MOVING + i], state[BIAS + i] = i < len(poses), 1.0
    return state


@inline_kernel
def _nearer(nearness: np.float32, candidate: np.float32, crosses: bool) -> np.float32:
    return candidate if crosses & (candidate > nearness) else nearness


@kernel
def sense(state: Singles, walls: Singles, goal: Singles) -> None:
    """Fill the rangefinders and the radars."""
    goal_x, goal_y = goal[0], goal[1]
    for i in range(LANES):
        cosine, sine = cos_sin_of_turns(state[HEADING + i] * (1 / 360))
        state[COS + i], state[SIN + i] = cosine, sine
    for i in range(LANES):
        dx, dy = goal_x - state[X + i], goal_y - state[Y + i]
        ahead = dx * state[COS + i] + dy * state[SIN + i]
        aside = dy * state[COS + i] - dx * state[SIN + i]
        state[RADARS + i] = (aside < ahead) & (aside >= -ahead)
        state[RADARS + LANES + i] = (aside >= ahead) & (aside > -ahead)
        state[RADARS + 2 * LANES + i] = (aside > ahead) & (aside <= -ahead)
        state[RADARS + 3 * LANES + i] = (aside <= ahead) & (aside < -ahead)

    # Rays keep 1 / distance, which takes one division for a wall instead of one for each ray.
    for i in range(6 * LANES):
        state[RANGES + i] = 1 / SIGHT
    for wall in range(len(walls)):
        x1, y1, x2, y2 = walls[wall, 0], walls[wall, 1], walls[wall, 2], walls[wall, 3]
        for i in range(LANES):
            # The wall's ends a and b in the robot's frame. A ray's line meets the wall if they
            # lie on both sides of it, at the distance (a × b) / (b's offset − a's offset).
            x, y, cos, sin = state[X + i], state[Y + i], state[COS + i], state[SIN + i]
            ax, ay = (x1 - x) * cos + (y1 - y) * sin, (y1 - y) * cos - (x1 - x) * sin
            bx, by = (x2 - x) * cos + (y2 - y) * sin, (y2 - y) * cos - (x2 - x) * sin
            inverse = f32(1) / (ax * by - ay * bx)
            front, left = (by - ay) * inverse, (ax - bx) * inverse
            along, across = ay * by <= f32(0), ax * bx <= f32(0)
            falling, rising = (ax + ay) * (bx + by) <= f32(0), (ay - ax) * (by - bx) <= f32(0)
            ray, half = RANGES + i, f32(math.sqrt(0.5))
            state[ray] = _nearer(state[ray], -left, across)
            state[ray + LANES] = _nearer(state[ray + LANES], (front - left) * half, falling)
            state[ray + 2 * LANES] = _nearer(state[ray + 2 * LANES], front, along)
            state[ray + 3 * LANES] = _nearer(state[ray + 3 * LANES], (front + left) * half, rising)
            state[ray + 4 * LANES] = _nearer(state[ray + 4 * LANES], left, across)
            state[ray + 5 * LANES] = _nearer(state[ray + 5 * LANES], -front, along)
    for i in range(6 * LANES):
        state[RANGES + i] = min(f32(1 / SIGHT) / state[RANGES + i], f32(1))


@kernel
def _think(state: Singles, weights: Singles, sums: Singles) -> None:
    """Update all units together, from the inputs and the units' previous values."""
    for unit in range(UNITS):
        for i in range(LANES):
            total = f32(0)
            for column in range(COLUMNS):
                weight = weights[(unit * COLUMNS + column) * LANES + i]
                total += weight * state[BIAS + column * LANES + i]
            sums[unit * LANES + i] = total
    for i in range(UNITS * LANES):
        state[UNIT_VALUES + i] = state[OUTPUTS + i] = sigmoid(f32(4.924273) * sums[i])


@inline_kernel
def _within(value: np.float32, low: float, high: float) -> np.float32:
    return min(max(value, f32(low)), f32(high))


@kernel
def move(state: Singles, walls: Singles, goal: Singles) -> int:
    """Drive by the two outputs, after `sense`. Returns how many robots are not yet at the goal."""
    goal_x, goal_y = goal[0], goal[1]
    for i in range(LANES):
        turn = _within(state[TURN + i] + (state[OUTPUTS + i] - f32(0.5)), -3, 3)
        speed = _within(state[SPEED + i] + (state[OUTPUTS + LANES + i] - f32(0.5)), -3, 3)
        state[TURN + i], state[SPEED + i] = turn, speed
        state[NEXT_X + i] = state[X + i] + speed * state[COS + i]
        state[NEXT_Y + i] = state[Y + i] + speed * state[SIN + i]
        heading = state[HEADING + i] + turn
        state[HEADING + i] = heading - f32(360) * np.floor(heading / f32(360))
        state[CLEARANCE + i] = RADIUS**2
    for wall in range(len(walls)):
        x1, y1 = walls[wall, 0], walls[wall, 1]
        wall_x, wall_y = walls[wall, 2] - x1, walls[wall, 3] - y1
        inverse = f32(1) / (wall_x * wall_x + wall_y * wall_y)
        for i in range(LANES):
            dx, dy = state[NEXT_X + i] - x1, state[NEXT_Y + i] - y1
            share = _within((dx * wall_x + dy * wall_y) * inverse, 0, 1)
            dx, dy = dx - share * wall_x, dy - share * wall_y
            state[CLEARANCE + i] = min(state[CLEARANCE + i], dx * dx + dy * dy)
    for i in range(LANES):
        free = (state[CLEARANCE + i] >= f32(RADIUS**2)) & (state[MOVING + i] > f32(0))
        x, y, next_x, next_y = state[X + i], state[Y + i], state[NEXT_X + i], state[NEXT_Y + i]
        x, y = (next_x if free else x), (next_y if free else y)
        state[X + i], state[Y + i] = x, y
        dx, dy = x - goal_x, y - goal_y
        state[MOVING + i] *= f32(dx * dx + dy * dy >= f32(GOAL_RADIUS**2))
    moving = 0
    for i in range(LANES):
        moving += state[MOVING + i] > f32(0)
    return moving


@threaded_kernel
def run_episodes(
    solutions: Floats,
    poses: Floats,
    motor_noise: Floats,
    walls: Singles,
    goal: Singles,
    recorded_steps: Integers,
    paths: Floats,
) -> None:
    """Write where each robot is after each of `recorded_steps` into `paths`, (n, points, 2).

    `motor_noise` is (n, 2·STEPS), or (n, 0) for none.
    """
    weights = np.zeros(UNITS * COLUMNS * LANES, np.float32)
    noise = np.zeros(motor_noise.shape[1] * LANES, np.float32)
    sums = np.empty(UNITS * LANES, np.float32)
    for first in range(0, len(solutions), LANES):
        count = min(LANES, len(solutions) - first)
        state = start_state(poses[first : first + count])
        for i in range(count):
            for gene in range(UNITS * COLUMNS):
                weights[gene * LANES + i] = 2 * MAX_WEIGHT * (solutions[first + i, gene] - 0.5)
            for draw in range(motor_noise.shape[1]):
                noise[draw * LANES + i] = motor_noise[first + i, draw]
        moving, point = count, 0
        for step in range(STEPS):
            if moving:
                sense(state, walls, goal)
                _think(state, weights, sums)
                if len(noise):
                    for i in range(2 * LANES):
                        state[OUTPUTS + i] += noise[2 * LANES * step + i]
                moving = move(state, walls, goal)
            while point < len(recorded_steps) and recorded_steps[point] == step + 1:
                for i in range(count):
                    paths[first + i, point, 0] = state[X + i]
                    paths[first + i, point, 1] = state[Y + i]
                point += 1
