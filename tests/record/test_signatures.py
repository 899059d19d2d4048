"""What `help()` and an editor show of the recorders."""

import inspect

import pytest

import gdviz

RECORDER = gdviz.Recorder


@pytest.mark.parametrize("function", [RECORDER, RECORDER.track, RECORDER.snapshot, RECORDER.log, gdviz.KerasRecorder])
def test_each_parameter_is_described(function):
    described = inspect.getdoc(function).partition("Args:")[2].partition("Example:")
    names = [name for name in inspect.signature(function).parameters if name != "self"]
    assert [name for name in names if f"{name}: " not in described[0]] == []
    assert ">>>" in described[2]


def test_the_keras_recorder_takes_the_recorders_options_and_no_others():
    of_the_loop = {"params", "data", "session", "feed"}
    ours = set(inspect.signature(gdviz.KerasRecorder).parameters)
    assert set(inspect.signature(RECORDER).parameters) - ours == of_the_loop
    with pytest.raises(TypeError, match="evry"):
        gdviz.KerasRecorder([1], [1], evry=2)
