"""What the words on the page mean, and which way each figure is better."""

import inspect
from dataclasses import dataclass

from uqdbench.results.board import Board, Rules
from uqdbench.search.discovery import algorithms, baseline_names
from uqdbench.views.tables import heading


@dataclass(frozen=True)
class Term:
    name: str
    meaning: str
    #: "higher", "lower", or "" for what is no merit in itself.
    better: str = ""


WORDS = (
    Term(
        "Quality-Diversity (QD)",
        "A search for many good solutions that behave differently, and not for one best solution.",
    ),
    Term("solution", "A row of genes, each between 0 and 1, such as a robot's joint angles."),
    Term("fitness", "How good a solution is.", "higher"),
    Term("descriptor", "How a solution behaves, as a few numbers, such as where a robot ends up."),
    Term(
        "cell, elite, archive",
        "The descriptor's range is cut into cells. An archive keeps one solution in each cell that "
        "it fills: its elite.",
    ),
    Term(
        "evaluation",
        "One try of a solution. Under uncertainty, each gives another fitness or descriptor.",
    ),
    Term("seed", "The number that fixes a run's randomness. Each seed is one more run."),
    Term(
        "illusory archive",
        "The elites where their algorithm believes them to be, with the fitness that it believes.",
    ),
    Term(
        "corrected archive",
        "The same solutions, placed by their expected fitness and descriptor: what they give on "
        "average. Those that land in one cell compete for it.",
    ),
    Term(
        "variance",
        "How widely a solution's descriptor scatters, summed over the descriptor's axes.",
        "lower",
    ),
    Term("quality", "Fitness on a scale where the task's bounds are 0 and 1.", "higher"),
    Term(
        "best-known archive",
        "The best archive that is known for a task, against which gaps are measured.",
    ),
    Term(
        "median, quartiles",
        "Half of the seeds lie below the median, and half lie between the two quartiles.",
    ),
)

_COLUMNS = {
    "rank": ("The place in the table: 1 is the best. Equal values share a rank.", ""),
    "algorithm": ("The method, with any settings of its own in brackets.", ""),
    "seeds": ("The number of runs behind the row.", ""),
    "budget": ("The evaluations that a run may spend.", ""),
    "interval": (
        "A 95% bootstrap interval of the value to its left: how far other seeds might move it.",
        "",
    ),
    "tuned": (
        "The value with settings tuned for each task, and in brackets the rank when every "
        "algorithm is tuned. All other columns are at the default settings.",
        "",
    ),
    "lookup_score": (
        "What the archive really delivers. Ask it for each cell, run the elite that it offers, and "
        "add up that elite's worth, which shrinks the further it lands from the cell.",
        "higher",
    ),
    "lookup_gap": (
        "The share of the best-known archive's score that looking its cells up fails to deliver. "
        "0 is as good as that archive.",
        "lower",
    ),
    "gap": (
        "The share of the best score that is missed. On a task with no best-known archive, the "
        "best is a perfect elite in every cell, which may be out of reach.",
        "lower",
    ),
    "optimality_gap": (
        "The share of the best-known archive's headline score that the corrected archive lacks.",
        "lower",
    ),
    "headline": (
        "The task's main score: reproducibility where all solutions are equally fit, and else the "
        "QD-score.",
        "higher",
    ),
    "corrected_qd_score": ("The sum of quality over the corrected archive.", "higher"),
    "illusory_qd_score": (
        "The QD-score that the algorithm believes it has. Luck inflates it, so it is no merit.",
        "",
    ),
    "qd_score_loss": ("The share of the illusory QD-score that the correction takes.", "lower"),
    "corrected_coverage": ("The share of the cells that the corrected archive fills.", "higher"),
    "illusory_coverage": (
        "The share of the cells that the algorithm believes it fills. Noise inflates it, so it is "
        "no merit.",
        "",
    ),
    "placement_accuracy": (
        "The share of the elites that really belong in the cell where they are kept.",
        "higher",
    ),
    "corrected_mean_fitness": ("The mean expected fitness in the corrected archive.", "higher"),
    "corrected_max_fitness": ("The highest expected fitness in the corrected archive.", "higher"),
    "reproducibility_score": (
        "A sum over the corrected archive: 1 for an elite whose descriptor never scatters, down to "
        "0 for one with the task's reference variance.",
        "higher",
    ),
    "global_reliability": (
        "The mean, over the best-known archive's cells, of the share of its quality reached.",
        "higher",
    ),
    "solved": ("Whether a run reached the task's goal. Its mean is the share that did.", "higher"),
    "evaluations_to_solve": (
        "The evaluations until the goal was reached, among the runs that reached it.",
        "lower",
    ),
    "evaluations": ("The evaluations that a run spent.", "lower"),
    "scoring_evaluations": ("The evaluations that scoring took, outside the budget.", "lower"),
    "adaptation": ("The way in which a damaged robot chooses what to try next.", ""),
    "success": (
        "The share of all damage cases, of all seeds, in which a working behaviour was found "
        "within the trials allowed.",
        "higher",
    ),
    "median_trials": ("The trials that the middle case needed, failures included.", "lower"),
    "5th to 95th percentile": ("The range of trials that holds nine cases in ten.", "lower"),
    "quartiles": ("The range of the value to its left that holds half of the cases.", ""),
    "final performance": (
        "The median, over the damage cases, of how well the behaviour works that is chosen in the "
        "end.",
        "higher",
    ),
    "trials spent": ("The median of the trials that are made until the search stops.", ""),
    "holds_working_elite": (
        "The share of the damage cases for which the archive holds a working behaviour at all.",
        "higher",
    ),
}
_WAYS = {
    "trial_and_error": (
        "Intelligent Trial and Error (Cully et al. 2015): it learns from each trial how the damage "
        "has changed the elites' performance, and tries the most promising next."
    ),
    "displacement": "It learns how the damage moves each elite's descriptor, and aims by that.",
    "random_elites": "It tries elites at random.",
    "best_first": "It tries the elites in the order of their performance before the damage.",
    "best_gait": "It keeps to the elite that was best before the damage.",
    "tripod": "A control: the classic gait of a hexapod, with no adapting at all.",
    "bayesian_optimisation": "A control that uses no archive, and searches among the genes.",
}
_OWN = "A figure that this suite measures for itself."
_KNOWN = {heading(column): Term(heading(column), *each) for column, each in _COLUMNS.items()}


def term_of(name: str, rules: Rules) -> Term:
    """The term behind a table's heading. A mean is explained by what it is the mean of."""
    terms = _of_the_suite(rules) | _KNOWN
    for spelled in (name, name.removeprefix("mean ")):
        if spelled in terms:
            return terms[spelled]
    return Term(name, _OWN)


def _of_the_suite(rules: Rules) -> dict[str, Term]:
    terms = [
        Term(heading(each.column), _OWN, "lower" if each.lower_is_better else "higher")
        for each in rules.ranking
    ]
    if trials := rules.trials:
        reached = (
            "The median, over the damage cases, of how well the behaviour works that {} has found "
            f"in {trials.early_trials} trials."
        )
        meanings = {f"performance in {trials.early_trials} trials": reached.format("the search")}
        for way in map(heading, (*trials.ways, *trials.without_map)):
            meanings[f"{way} success"] = f"The share of a run's damage cases that {way} overcomes."
            meanings[f"{way} reached"] = reached.format(way)
        terms += [Term(name, meaning, "higher") for name, meaning in meanings.items()]
    return {term.name: term for term in terms}


def ways_of(rules: Rules) -> list[Term]:
    """The board's ways of adapting."""
    ways = (*rules.trials.ways, *rules.trials.without_map) if rules.trials else ()
    usual = {True: "A control that uses no archive.", False: "A way to search the archive."}
    without_map = rules.trials.without_map if rules.trials else ()
    return [Term(heading(way), _WAYS.get(way, usual[way in without_map])) for way in ways]


def baselines_of(board: Board) -> list[Term]:
    """The baselines behind its rows. A user's own classes are not loaded for their docstrings."""
    names = set(board.runs["source"]).intersection(baseline_names())
    return [
        Term(name, (inspect.getdoc(algorithms[name]) or "").partition("\n")[0]) for name in names
    ]
