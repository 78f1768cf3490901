from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm

from bqr_core.data.drawings.starts import starts
from bqr_core.studies.playground.recovery import PLACES, recover
from bqr_core.work import drain


def recovered(title, **noise):
    return drain(recover(replace(starts()[title], **noise)))


def test_the_bands_recover_a_wave_from_its_labels():
    result, wave = recovered("A wave", noise_size=0.5), 0.5 * np.sin(6 * PLACES)
    truth = wave[:, None] + norm(0, 0.5).ppf(np.arange(1, 10) / 10)
    assert result.true_quantiles == pytest.approx(truth, abs=0.02)
    assert np.abs(result.quantiles - truth).mean() < 0.09
    assert result.gap == pytest.approx(np.abs(result.quantiles[:, 4] - wave).mean(), abs=0.01)
    assert result.coverage.inside.value == pytest.approx(0.8, abs=0.05)
    assert result.at(0.1).probability == pytest.approx(norm.cdf(np.sin(0.6)), abs=0.08)


def test_with_little_noise_the_labels_are_silent_on_the_height():
    assert recovered("A step", noise_size=0.05).silent.mean() > 0.6
    assert not recovered("A step", noise_size=0.6).silent.any()


def test_bands_that_miss_under_skewed_noise_say_why():
    result = recovered("A step", noise_shape="skewed")
    assert result.coverage.inside.value < 0.7 and "yours is skewed" in result.verdict
