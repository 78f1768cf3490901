import pytest

from bqr_core.work import Progress, blocking, drain, stage


def halves(log):
    try:
        yield Progress(0.5, "half", partial="mine")
        return (yield from blocking(int, "7"))
    finally:
        log.append("closed")


def test_a_stage_rescales_progress_and_passes_results_through():
    seen = []
    assert drain(stage(halves([]), 0.2, 0.6), seen.append) == 7
    assert seen == [Progress(pytest.approx(0.4), "half")]


def test_a_failed_call_raises_inside_the_work():
    def careful():
        try:
            yield from blocking(int, "seven")
        except ValueError:
            return "caught"

    assert drain(stage(careful(), 0, 1)) == "caught"


def test_closing_a_stage_closes_its_work():
    log = []
    inner = halves(log)
    work = stage(inner, 0, 1)
    next(work)
    work.close()
    assert log == ["closed"]
