"""The table of the maze tasks."""

import gymnasium

from uqdbench.core.grid import Grid
from uqdbench.tasks.maze.mini_maze import MiniMaze
from uqdbench.tasks.maze.robot import STEPS
from uqdbench.tasks.maze.robot_maze import HARD, MEDIUM, OPEN, RobotMaze
from uqdbench.tasks.registry import add
from uqdbench.tasks.spec import TaskSpec
from uqdbench.tasks.uncertainty import Uncertainty


def _robot_maze(
    name: str,
    maze: RobotMaze,
    description: str,
    *noise: Uncertainty,
    reference: float | None = None,
) -> TaskSpec:
    return TaskSpec(
        id=f"DeceptiveMaze-{name}-v0",
        environment=maze,
        grid=Grid((45, 21) if maze is MEDIUM else (32, 32), maze.descriptor_bounds),
        budget=250_000,
        uncertainty=noise,
        reference_variance=reference,
        solved_fitness=maze.solved_fitness,
        description=description,
    )


def _mini_maze(
    name: str, budget: int, description: str, *noise: Uncertainty, reference: float | None = None
) -> TaskSpec:
    return TaskSpec(
        id=f"DeceptiveMaze-{name}-v0",
        environment=MiniMaze(),
        grid=Grid((50, 50), [(0, 10)] * 2),
        budget=budget,
        uncertainty=noise,
        reference_variance=reference,
        solved_fitness=-0.5,
        description=description,
    )


# Each reference is the largest variance among 1,024 uniformly drawn solutions, at 512 samples each.
add(
    _mini_maze("Mini", 30_000, "Deception in a second: fitness leads into a dead end."),
    _robot_maze("Medium", MEDIUM, "Can the search get out of a row of shallow dead ends?"),
    _robot_maze("Hard", HARD, "Can the search move away from the goal in order to reach it?"),
    _robot_maze("Open", OPEN, "Does novelty still help when robots can wander off?"),
    _robot_maze(
        "Hard-NoisyStart",
        HARD,
        "Does a controller work from more than one starting pose?",
        Uncertainty("initial_state", "uniform", {"low": -3.0, "high": 3.0, "axes": (0, 1)}),
        Uncertainty("initial_state", "uniform", {"low": -10.0, "high": 10.0, "axes": (2,)}),
        reference=4409.150572204097,
    ),
    _robot_maze(
        "Hard-NoisyDynamics",
        HARD,
        "Does a controller work with unsteady motors?",
        Uncertainty("dynamics", "gaussian", {"sigma": 0.1}),
        reference=4629.304332981772,
    ),
    _mini_maze(
        "Mini-GaussPhenotype",
        1_000_000,
        "Does a path use the walls to undo its errors?",
        Uncertainty("phenotype", "gaussian", {"sigma": 0.1}),
        reference=10.866384447594056,
    ),
)

for _name in ("Medium", "Hard"):
    gymnasium.register(
        f"uqdbench/MazeRobot-{_name}-v0",
        entry_point="uqdbench.tasks.maze.gym_robot:MazeRobotEnv",
        max_episode_steps=STEPS,
        kwargs={"task": f"DeceptiveMaze-{_name}-v0"},
    )
