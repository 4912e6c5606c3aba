import numpy as np
import pytest
from scipy.stats import rankdata

from uqdbench import EvolutionStrategies, InputError


def test_steps_are_adam_on_centred_ranks_and_a_copy_keeps_its_state(rng):
    expected = rng.uniform(0.4, 0.6, (3, 5))
    searches, mean, power = EvolutionStrategies(expected), 0, 0
    for step in range(1, 5):
        noise = (searches.ask(rng, pairs=3, sigma=0.01) - expected[:, None]) / 0.01
        assert noise[:, :3] == pytest.approx(-noise[:, 3:])
        worth = rng.integers(4, size=(3, 6))
        searches.tell(worth, learning_rate=0.02)
        searches = searches[:1] + searches[1:]

        gradient = np.einsum("np,npg->ng", (rankdata(worth, axis=1) - 1) / 5 - 0.5, noise)
        mean, power = 0.9 * mean + 0.1 * gradient, 0.999 * power + 0.001 * gradient**2
        scale = np.sqrt(power / (1 - 0.999**step)) + 1e-8
        expected = expected + 0.02 * mean / (1 - 0.9**step) / scale
        assert searches.solutions == pytest.approx(expected)


def test_tell_needs_an_ask():
    with pytest.raises(InputError, match="needs an ask"):
        EvolutionStrategies([[0.5]]).tell([[0, 1]], learning_rate=0.1)
