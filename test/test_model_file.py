"""A model reads no file but itself."""

from dataclasses import replace

import onnx
import pytest
from onnx import TensorProto, helper
from small_models import write_model

from go2_deploy import InputError
from go2_deploy.base.settings import load_settings
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.policy.lineup import Lineup
from go2_deploy.policy.model_file import read_model
from go2_deploy.recording.writer import Recorder


def constant(tensor):
    return helper.make_node("Constant", [], ["held"], value=tensor)


HIDING_PLACES = {
    "an initializer": lambda model, tensor: model.graph.initializer.append(tensor),
    "a constant": lambda model, tensor: model.graph.node.append(constant(tensor)),
    "a sparse tensor": lambda model, tensor: model.graph.sparse_initializer.add(values=tensor),
    "a function": lambda model, tensor: model.functions.add(name="f", node=[constant(tensor)]),
    "a sparse tensor's indices": lambda model, tensor: model.graph.sparse_initializer.add(indices=tensor),
    "a function's default": lambda model, tensor: model.functions.add(name="f").attribute_proto.add(t=tensor),
    "the graph for training": lambda model, tensor: model.training_info.add().algorithm.initializer.append(tensor),
    "a branch": lambda model, tensor: model.graph.node.append(
        helper.make_node("If", ["c"], ["y"], then_branch=helper.make_graph([], "g", [], [], [tensor]))
    ),
}


@pytest.mark.parametrize("hide", HIDING_PLACES.values(), ids=HIDING_PLACES)
def test_a_tensor_in_a_file_of_the_users_is_refused(tmp_path, hide):
    write_model(tmp_path / "m.onnx", {"obs": 3})
    (tmp_path / "diary.txt").write_text("twelve bytes")
    tensor = TensorProto(name="outside", data_type=TensorProto.UINT8, dims=[12], data_location=TensorProto.EXTERNAL)
    tensor.external_data.add(key="location", value=str(tmp_path / "diary.txt"))
    model = onnx.load(tmp_path / "m.onnx")
    hide(model, tensor)
    with pytest.raises(InputError, match="its weights are in another file"):
        read_model(tmp_path / "m.onnx", model.SerializeToString())


def test_a_recording_that_holds_such_a_model_is_refused(go2, tmp_path):
    blind = load_bundle("blind")
    model = onnx.load_from_string(blind.model.content)
    tensor = model.graph.initializer.add(name="outside", data_location=TensorProto.EXTERNAL)
    tensor.external_data.add(key="location", value=str(tmp_path / "diary.txt"))
    lineup = Lineup(replace(blind, model=replace(blind.model, content=model.SerializeToString())))
    Recorder(tmp_path / "run.mcap", lineup, load_settings()).close()
    go2("export", "run.mcap", "--out=run.csv").refused("run.mcap", "its weights are in another file")
    go2("replay", "run.mcap").refused("run.mcap", "its weights are in another file")


def test_a_model_that_only_has_the_word_opens_and_one_in_another_format_does_not(tmp_path):
    write_model(tmp_path / "m.onnx", {"location": 3})
    assert list(read_model(tmp_path / "m.onnx").inputs) == ["location"]
    with pytest.raises(InputError, match="ONNX Runtime's own format"):
        read_model(tmp_path / "m.onnx", b"\x14\0\0\0ORTM" + bytes(64))
    with pytest.raises(InputError, match="not an ONNX model"):
        read_model(tmp_path / "m.onnx", b"\xff\xfflocation")
