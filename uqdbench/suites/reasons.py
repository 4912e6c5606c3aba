"""Why a suite leaves some baselines out."""

REGRIDDED = {
    "cvt-map-elites": "moving its elites from its own cells to the task's would decide its rank"
}
NEAT = dict.fromkeys(("neat-fitness", "neat-novelty", "neat-random"), "NEAT needs a network")
BLIND_TO_FITNESS = dict.fromkeys(("novelty-search", "random-selection"), "blind to the fitness")
