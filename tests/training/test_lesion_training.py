import numpy as np
import pytest
import torch

from msviewer.anatomy.midline import Midline
from msviewer.progress import Cancelled
from msviewer.scans.sequence import Sequence
from msviewer.training.lesion import augment, loop
from msviewer.training.lesion.finder_examples import FinderExamples
from msviewer.training.lesion.head import Cut, Head
from msviewer.training.lesion.losses import known_pixel_loss, peak_loss
from msviewer.training.lesion.networks import FinderNetwork
from msviewer.training.lesion.scoring import score
from msviewer.training.lesion.tissues import Tissue


def blob_head(spacing_mm):
    lesions = np.zeros((40, 60, 50), bool)
    lesions[22:30, 20:26, 28:38] = True
    tissues = np.full(lesions.shape, Tissue.WHITE_MATTER, np.uint8)
    midline = Midline(np.multiply((20, 30, 25), spacing_mm), np.array([0, 0, 1.0]))
    return Head(
        "a", "", Sequence.FLAIR, spacing_mm, tissues, 1 + lesions.astype(np.float32), lesions, midline
    )


def test_scores_by_the_published_rules():
    truth, predicted = np.zeros((2, 30, 30, 30), bool)
    truth[:3, :3, :3] = truth[10:13, :3, :3] = True  # one found, one missed
    truth[20, 20, 20] = predicted[25, 25, 25] = True  # too small to count on either side
    predicted[1:4, :3, :3] = predicted[:3, 10:13, :3] = True  # one true, one false
    predicted[3:6, 13:16, 3:6] = True  # joins the false one by a corner
    result = score(predicted, truth, 1.0)
    assert (result.recall, result.precision, result.lesion_f1) == (0.5, 0.5, 0.5)
    assert result.dice == pytest.approx(2 * 18 / (55 + 82))


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("seed", range(3))
def test_truth_stays_on_the_image_under_augmentation(axis, seed):
    head, to_mm = blob_head((1.0, 1.2, 0.8)), augment.random_turn(1.0, 0.3, 0.1, np.random.default_rng(seed))
    cut = Cut(head, axis, np.array((24, 24, 30)), 1, 48, to_mm, torch.zeros(2, 48, 48))
    image, truth = cut.resampled([cut.signal(head, np.ones(len(Tissue)))])[0], cut.lesions(head)
    area_mm2 = 8 * 7.2 * 8 / (8, 7.2, 8)[axis]
    assert truth.sum() * abs(np.linalg.det(to_mm)) == pytest.approx(area_mm2, rel=0.2)
    assert np.array_equal(truth, image.numpy() > 1.5)
    expected_mm = (30 - 25) * 0.8 if axis == 2 else (32.5 - 25) * 0.8
    assert cut.sideways_mm(head.midline)[truth].mean() == pytest.approx(expected_mm, abs=0.5)


def test_training_that_is_stopped_and_resumed_ends_with_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "_STEPS_PER_CHECKPOINT", 2)
    monkeypatch.setattr("msviewer.training.lesion.finder_examples.BATCH", 2)
    examples = FinderExamples([blob_head((1.0, 1.0, 1.0))])

    def trained(name, progress=lambda share: None):
        torch.manual_seed(0)
        network = FinderNetwork()
        loop.train(network, lambda: examples.loss, 5, 1e-2, 0, tmp_path / name, progress)
        return network.weights()

    def stop(share):
        if share > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        trained("stopped", stop)
    shares = []
    resumed, whole = trained("stopped", shares.append), trained("whole")
    assert shares[0] == 2 / 5
    for name, weights in whole.items():
        np.testing.assert_allclose(resumed[name], weights, atol=1e-6)


def test_unknown_pixels_teach_nothing():
    logits = torch.zeros(1, 1, 2, 2, requires_grad=True)
    known_pixel_loss(logits, torch.tensor([[[[1.0, 0], [-1, -1]]]])).sum().backward()
    assert logits.grad.sign().flatten().tolist() == [-1, 1, 0, 0]


def test_a_small_false_spot_costs_as_much_as_a_large_one_and_a_fringe_nothing():
    truth = torch.zeros(1, 1, 16, 16)
    truth[..., 2:5, 2:5] = 1

    def cost(rows, columns, logit):
        logits = 40 * truth - 20
        logits[..., rows, columns] = logit
        return float(peak_loss(logits, truth, torch.ones(1)))

    one_of_four_cells = np.log(2) / 4
    assert cost(12, 12, 0) == pytest.approx(one_of_four_cells, abs=1e-6)
    assert cost(slice(9, 15), slice(9, 15), 0) == pytest.approx(one_of_four_cells, abs=1e-6)
    assert cost(slice(2, 5), slice(2, 5), 0) == pytest.approx(one_of_four_cells, abs=1e-6)
    assert cost(6, 6, 20) == pytest.approx(0, abs=1e-6)
