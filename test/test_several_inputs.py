"""Networks that take more than one vector: a frame and its history, parts of an observation, or their own state."""

import numpy as np
import pytest
import torch
from numpy_reading import URDF, Facts, hold_against_core
from small_models import write_model
from test_importers import POSE
from test_rsl_rl import assert_acts_as
from torch import Tensor, nn

from go2_deploy.policy.bundle import load_bundle

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")
FLAGS = "--out=b", "--preset=legged_gym", "--terms=gravity,joint_pos"


def frame(f):
    return np.append(f["g"], f["q"])


class Pair(nn.Module):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.encoder, self.actor = nn.Linear(45, 4), nn.Linear(19, 12)


class NewestFirst(Pair):
    def forward(self, now, past):
        return 0.1 * self.actor(torch.cat([now, self.encoder(past)], 1))


class HistoryFirstInRows(Pair):
    def forward(self, past, now):
        return 0.1 * self.actor(torch.cat([now, self.encoder(past.flatten(1, 2))], 1)), now


@pytest.mark.parametrize(("word", "skipped"), [("", 0), (",before_newest", 1)])
@pytest.mark.parametrize("form", ["TorchScript", "ONNX"])
def test_one_input_gets_the_newest_frame_and_the_other_the_history(go2, tmp_path, form, word, skipped):
    if form == "ONNX":
        write_model(tmp_path / "m.onnx", {"now": 15, "past": 45})
    else:
        torch.jit.script(NewestFirst()).save(tmp_path / "m.pt")
    go2("policy", "import", ".", *FLAGS).refused("now", "past", "--history")
    ended = go2("policy", "import", ".", *FLAGS, f"--history=3,zeros{word}")
    assert ended.status == 0 and ("add before_newest" in ended.out) == (not word)

    def observe(frames):
        seen = [np.zeros(15)] * 3 + [frame(f) for f in frames]
        return {"now": seen[-1], "past": np.concatenate(seen[: len(seen) - skipped][-3:])}

    hold_against_core(load_bundle("b"), Facts(URDF, POSE, 0.25, 20, 0.5, observe), ticks=6)


def test_the_history_may_come_first_and_in_rows(go2, tmp_path):
    torch.jit.script(network := HistoryFirstInRows()).save(tmp_path / "m.pt")
    assert go2("policy", "import", "m.pt", *FLAGS, "--history=3").status == 0
    assert [(each.name, each.size) for each in load_bundle("b").description.inputs] == [("past", 45), ("now", 15)]

    def expected(values):
        return network(torch.tensor(values[:, :45]).view(-1, 3, 15), torch.tensor(values[:, 45:]))[0].detach().numpy()

    assert_acts_as("b", expected, 60)


def test_a_history_is_not_taken_for_a_batch(go2, tmp_path):
    torch.jit.script(nn.Linear(15, 12)).save(tmp_path / "m.pt")
    go2("policy", "import", "m.pt", *FLAGS, "--history=3").refused("m.pt", "45 observation values")


def test_each_input_may_have_its_own_terms_and_history(go2, tmp_path):
    write_model(tmp_path / "m.onnx", {"body": 30, "wish": 3})
    flags = "--out=b", "--preset=isaaclab", "--joint-order=urdf", "--terms=gravity,joint_pos/command"
    go2("policy", "import", "m.onnx", *flags, "--history=2/1/1").refused("2 inputs", "--history 3")
    assert go2("policy", "import", "m.onnx", *flags, "--history=2/1").status == 0

    def observe(frames):
        return {"body": np.concatenate([frame(f) for f in (frames[:1] + frames)[-2:]]), "wish": frames[-1]["c"]}

    hold_against_core(load_bundle("b"), Facts(URDF, POSE, 0.25, 25, 0.5, observe, torque_nm=23.5), ticks=6)
    write_model(tmp_path / "one.onnx", {"obs": 45})
    go2("policy", "import", "one.onnx", *FLAGS, "--force", "--history=3,before_newest").refused("second input")


def test_an_encoder_and_its_policy_may_both_be_torchscript(go2, tmp_path):
    pair = NewestFirst()
    torch.jit.script(pair.encoder).save(tmp_path / "encoder.pt")
    torch.jit.script(pair.actor).save(tmp_path / "policy.pt")
    assert go2("policy", "import", "policy.pt", "--encoder=encoder.pt", *FLAGS, "--history=3").status == 0
    assert_acts_as(
        "b", lambda values: 10 * pair(torch.tensor(values[:, 30:]), torch.tensor(values)).detach().numpy(), 45
    )


class Stateful(nn.Module):
    def __init__(self, kind):
        super().__init__()
        torch.manual_seed(0)
        self.rnn, self.head = kind(15, 6, 2), nn.Linear(6, 12)

    @torch.jit.unused
    def whole_sequence(self, values):
        return self.head(self.rnn(torch.tensor(values))[0]).detach().numpy()


class Apart(Stateful):
    def forward(self, obs, h, c):
        features, (h, c) = self.rnn(obs[None], (h, c))
        return self.head(features[0]), h, c


class Together(Stateful):
    def forward(self, obs, state: tuple[Tensor, Tensor]):
        features, state = self.rnn(obs[None], state)
        return self.head(features[0]), state


class Optionally(Stateful):
    def forward(self, obs, h: Tensor | None = None):
        features, after = self.rnn(obs[None], h)
        return self.head(features[0]), after


@pytest.mark.parametrize(("form", "kind"), [(Apart, nn.LSTM), (Together, nn.LSTM), (Optionally, nn.GRU)])
def test_state_that_is_passed_in_and_given_back_becomes_memory(go2, tmp_path, form, kind):
    torch.jit.script(network := form(kind)).save(tmp_path / "m.pt")
    ended = go2("policy", "import", "m.pt", *FLAGS)
    assert ended.status == 0, ended.err
    assert_acts_as("b", network.whole_sequence, 15)


class Seeing(Pair):
    def forward(self, obs, depth_image):
        return self.actor(obs) + depth_image.mean()


def test_an_input_for_a_camera_or_a_motion_is_told_just_that(go2, tmp_path):
    torch.jit.script(Seeing()).save(tmp_path / "m.pt")
    go2("policy", "import", "m.pt", "--out=b").refused("m.pt: it needs a depth image")
    write_model(tmp_path / "m.onnx", {"obs": 160, "time_step": 1})
    go2("policy", "import", "m.onnx", *FLAGS).refused("m.onnx: it tracks a recorded motion")
