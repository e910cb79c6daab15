import numpy as np
import pytest

from face_perception.learning.network import Layer

pytestmark = pytest.mark.slow
BATCH = 256


@pytest.fixture
def networks():
    """Imported here, since only the slow tests have PyTorch."""
    from face_perception.training import networks

    return networks


def stripes(rng):
    """Stripes that run down or across, and which of the two."""
    across = rng.integers(2, size=BATCH)
    down = np.repeat(rng.normal(size=(BATCH, 1, 8, 1)), 8, axis=1)
    pictures = np.where(across[:, None, None, None], down.swapaxes(1, 2), down)
    return pictures.astype(np.float32), across.astype(np.float32)


def squared_error(outputs, wanted):
    return (outputs.flatten() - wanted).square().mean()


def trained(networks, folder, loss=squared_error):
    layers = [
        networks.strided(1, 16, 4),
        *networks.residual(16, 2),
        *networks.residual(16),
        Layer(16, 16, 4, 4),
        Layer(16, 1, rectified=False),
    ]
    rng = np.random.default_rng(0)
    return networks.train_network(layers, stripes, loss, 60 * BATCH, folder / "stripes", rng)


def test_an_interrupted_run_goes_on_and_learns_the_same(networks, tmp_path, monkeypatch):
    monkeypatch.setattr(networks, "_CHECKPOINT_STEPS", 20)
    calls = []

    def interrupted(outputs, wanted):
        calls.append(len(wanted))
        if sum(calls) == 45 * BATCH:
            raise KeyboardInterrupt
        return squared_error(outputs, wanted)

    with pytest.raises(KeyboardInterrupt):
        trained(networks, tmp_path, interrupted)
    resumed = trained(networks, tmp_path, interrupted)
    assert sum(calls) == (45 + 20) * BATCH
    assert list(tmp_path.iterdir()) == []
    assert resumed.parameters == pytest.approx(trained(networks, tmp_path).parameters, abs=0.02)

    pictures, across = stripes(np.random.default_rng(1))
    assert np.mean([resumed(picture).item() > 0.5 for picture in pictures] == across) > 0.95


def test_training_goes_on_from_exactly_the_network_that_it_is_given(networks):
    import torch

    from face_perception.learning.network import Network
    from face_perception.models import load_model
    from face_perception.settings import SHIPPED_MODELS
    from face_perception.training.hog_bow import LAYERS

    shipped = load_model(Network, SHIPPED_MODELS, "word_network")
    hogs = np.random.default_rng(0).random((BATCH, 48, 48, 8), np.float32) / 2
    model = networks.TorchNetwork(LAYERS)
    model.take_over(shipped, torch.tensor(hogs))
    outputs = model(torch.tensor(hogs))[0].detach().numpy()[:8]
    wanted = np.array([shipped(one) for one in hogs[:8]])
    assert outputs == pytest.approx(wanted, abs=0.03 * float(wanted.std()))
