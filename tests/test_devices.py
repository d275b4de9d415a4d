"""A GPU and the fast number formats give what float32 gives on the processor.

With `--noconftest`, this file needs `foodseg.vision` alone.
"""

from dataclasses import replace

import numpy as np
import pytest
import torch

from drawn_meals import DRAWN, draw_meal, food_map, learn_drawn
from foodseg.progress import silent
from foodseg.vision.clicks import ClickOutliner, to_mask
from foodseg.vision.engines import load_engine
from foodseg.vision.graphs import pixel_graph
from foodseg.vision.multigrid import Problem, lowest_modes, solved_together
from foodseg.vision.regions import resized
from foodseg.vision.weights import SAM, weights_folder
from small_graphs import MILD, small_meal

CPU = torch.device("cpu")
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
either_device = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_cuda)])


@pytest.fixture
def use(monkeypatch):
    def use(device, precision=""):
        monkeypatch.setattr(torch.cuda, "is_available", lambda: device == "cuda")
        monkeypatch.setenv("FOODSEG_PRECISION", precision)

    return use


def unseen_meals(engine, model):
    photos = [draw_meal(n)[0] for n in (2, 3)]
    predictions = load_engine(engine).predictor(DRAWN, model, silent).predict(photos)
    return np.stack(list(map(food_map, predictions)))


@pytest.mark.parametrize("trained", [False, True])
@either_device
def test_the_fastest_precision_agrees_with_float32_on_the_cpu(device, trained, use, tmp_path):
    use(device)
    model = learn_drawn([0, 1], tmp_path) if trained else None
    fast = unseen_meals("fusion", model)
    use("cpu", "float32")
    assert fast.any() and (fast == unseen_meals("fusion", model)).mean(axis=(1, 2)).min() > 0.99


@needs_cuda
@pytest.mark.parametrize("engine", ["multilevel", "cam-ncut"])
def test_a_paper_engine_that_learned_on_cuda_gives_the_same_on_the_cpu(engine, use, tmp_path):
    model = learn_drawn(range(4, 10), tmp_path, engine)
    fast = unseen_meals(engine, model)
    use("cpu", "float32")
    assert fast.any() and (fast == unseen_meals(engine, model)).mean() > 0.97


@needs_cuda
def test_a_click_outlines_the_same_on_cuda(use):
    photo, mask = draw_meal(0)
    y, x = np.argwhere(mask == 1).mean(axis=0) / mask.shape
    masks = []
    for device in ("cuda", "cpu"):
        use(device)
        outliner = ClickOutliner(weights_folder(SAM))
        odds = outliner.step(outliner.embed(photo), [(x, y, True)], None, None)
        masks.append(to_mask(odds, mask.shape[::-1]))
    assert np.logical_and(*masks).sum() > 0.99 * np.logical_or(*masks).sum()


def unlike_graphs(device):
    """Of several sizes; the last is small enough to be solved densely."""
    cues, inside = replace(MILD, steps=(1, 2, 4)), np.hypot(*np.ogrid[-21:21, -28:28]) < 22
    return [
        pixel_graph(small_meal(0), cues, device, inside),
        pixel_graph(resized(draw_meal(1)[0], 48, 64), cues, device),
        pixel_graph(small_meal(2), cues, device),
        pixel_graph(resized(draw_meal(3)[0], 12, 16), cues, device),
    ]


@either_device
def test_graphs_solved_in_a_batch_give_what_each_gives_alone_on_the_cpu(device):
    graphs, counts = unlike_graphs(CPU), [12, 12, 5, 12]
    together = solved_together(list(map(Problem.of, unlike_graphs(torch.device(device)), counts)))
    for graph, ours, alone in zip(graphs, together, lowest_modes(graphs, counts), strict=True):
        assert ours[0].cpu() == pytest.approx(alone[0], rel=0.02, abs=1e-5)
        overlaps = ours[1].cpu().T @ (graph.degrees * alone[1])
        assert overlaps.square().sum() / len(overlaps) == pytest.approx(1, abs=0.01)
