"""The multilevel engine's parts, against references that do not share their code."""

import math

import cv2
import numpy as np
import pytest
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import NearestNeighbors
from sklearn.svm import SVC

from drawn_meals import draw_meal
from foodseg.vision.engines.multilevel.classifier import Channel, Classifier
from foodseg.vision.engines.multilevel.fractals import box_dimensions, packed
from foodseg.vision.engines.multilevel.global_features import GLOBAL, GlobalFeatures
from foodseg.vision.engines.multilevel.local_features import LOCAL, find_points
from foodseg.vision.engines.multilevel.saliency import find_salient
from foodseg.vision.engines.multilevel.vocabulary import BRANCHES, Vocabulary
from foodseg.vision.engines.multilevel.voting import Hypothesis, iterate


def test_box_counting_finds_the_dimensions_of_known_fractals():
    y, x = np.mgrid[:729, :729]
    carpet = np.all([(y // 3**n % 3 != 1) | (x // 3**n % 3 != 1) for n in range(6)], axis=0)
    shapes = np.array([x >= 0, y == 5, x + y == 0, (x & y) == 0, x < 0])[:, :512, :512]
    plane, line, point, triangle, nothing = box_dimensions(packed(shapes), 8)[:5]
    assert (plane, line, point, nothing) == pytest.approx((2, 1, 0, 0))
    assert triangle == pytest.approx(math.log(3, 2))
    assert box_dimensions(packed(carpet[None]), 6)[0] == pytest.approx(math.log(8, 3), abs=0.07)


def test_the_plate_is_salient_and_the_cloth_marker_and_knife_are_not():
    photo = np.full((480, 640, 3), (40, 70, 120), np.uint8)
    meal = draw_meal(0)[0]
    plate = np.hypot(*np.ogrid[-180:180, -240:240]) < 170
    photo[:360, :480][plate] = meal[plate]
    squares = np.indices((4, 5)).sum(axis=0) % 2
    photo[350:450, 480:600] = (
        np.pad(np.kron(squares, np.ones((20, 20))), 10, constant_values=1)[..., None] * 230
    )
    cv2.rectangle(photo, (540, 30), (556, 290), (200, 200, 205), -1)
    found = find_salient(photo)
    (region,) = found.regions
    assert region[:360, :480][plate].all()
    assert region.sum() < 1.05 * plate.sum()
    assert found.foreground[150, 548]
    assert found.marker[355:445, 485:595].all()


def test_every_channel_tells_peas_from_carrots():
    words, described = {}, []
    for seed in (0, 3):
        photo, mask = draw_meal(seed)
        whole, points = GlobalFeatures(photo), find_points(photo)
        words = words or {name: Vocabulary.learn(points.descriptors[name]) for name in LOCAL}
        for food in (1, 2):
            inside = mask[points.rows, points.columns] == food
            local = {
                n: v.signature(v.words(points.descriptors[n][inside])) for n, v in words.items()
            }
            described.append(whole.of(mask == food) | local)
    for name in (*GLOBAL, *LOCAL):
        peas, carrots, more_peas, _ = (each[name] for each in described)
        assert np.linalg.norm(peas - more_peas) < np.linalg.norm(carrots - more_peas), name


def test_colour_and_entropy_of_a_known_picture():
    photo = np.zeros((48, 48, 3), np.uint8)
    photo[:, ::2] = 200, 100, 0
    described = GlobalFeatures(photo).of(np.arange(48)[:, None] + np.zeros(48) < 24)
    assert described["colour"][[0, 1, 2, 10, 11, 12]].tolist() == [100, 50, 0, 100, 50, 0]
    assert described["entropy"] == pytest.approx([math.log(2), math.log(2), 0, 0, 0, 0])


def test_visual_words_are_medoids_of_nested_clusters():
    rng = np.random.default_rng(0)
    coarse = np.arange(BRANCHES).repeat(60)
    descriptors = (50 * np.eye(BRANCHES)[coarse] + rng.normal(size=(len(coarse), BRANCHES))).astype(
        "f4"
    )
    vocabulary = Vocabulary.learn(descriptors)
    words = vocabulary.words(descriptors)
    assert len(set(zip(coarse, words[:, 0], strict=True))) == len(set(words[:, 0])) == BRANCHES
    assert (words[:, 1:] // BRANCHES - 1 == words[:, :-1]).all()
    assert {row.tobytes() for row in vocabulary.medoids} <= {row.tobytes() for row in descriptors}


def test_a_channel_agrees_with_scikit_learn_and_equation_6():
    rng = np.random.default_rng(0)
    classes = np.arange(60) % 3
    vectors, queries = rng.normal(size=(60, 4)) + classes[:, None], rng.normal(size=(9, 4))
    channel = Channel.learn(vectors, classes, by_svm=True)
    scores, confidences = channel.judge(queries, classes == np.arange(3)[:, None])
    normalised = (queries - channel.centre) / channel.scale
    svms = OneVsRestClassifier(SVC(C=10, gamma=float(channel.gamma))).fit(channel.examples, classes)
    assert scores == pytest.approx(svms.decision_function(normalised), abs=0.01)
    nearest = NearestNeighbors(n_neighbors=5).fit(channel.examples[classes == 2])
    assert confidences[:, 2] == pytest.approx(
        np.exp(-nearest.kneighbors(normalised)[0]).mean(1), 1e-3
    )


def test_channels_elect_four_classes_whose_confidences_are_averaged():
    def channel(*distances):
        examples = np.array(distances, float).repeat(5)[:, None]
        return Channel(np.zeros(1), np.ones(1), examples, np.zeros((0, 0)), np.ones(1))

    channels = {
        "a": channel(1, 1, 1, 1, 2),
        "b": channel(1, 1, 1, 1, 2),
        "c": channel(9, 1, 1, 1, 0),
    }
    classifier = Classifier(np.arange(5), np.arange(5).repeat(5), channels, {})
    (confidences,) = classifier.confidences(
        dict.fromkeys(channels, np.zeros((1, 1))), list(channels)
    )
    near = math.exp(-1)
    # The last is the more confident, but the first has more votes.
    assert confidences == pytest.approx([(2 * near + math.exp(-9)) / 3, near, near, near, 0])


def voted(*rounds):
    """Each round gives the confidences of two classes for each of two pixels."""
    hypotheses = (Hypothesis(np.array([[1, 2]]), np.array(each)) for each in rounds)
    return iterate(hypotheses, np.ones((1, 2), bool))


def test_votes_add_up_and_stop_by_either_rule():
    first, second = [[0.2, 0], [0.1, 0]], [[0.3, 0.1], [0.2, 0.1]]
    changing_and_surer, surer = [[0.3, 0.1], [0, 0.9]], [[0.9, 0], [0, 0.9]]
    history = voted(first, second, changing_and_surer, surer, surer)
    assert history[2].scores[history[2].pieces[0]] == pytest.approx(
        np.array([[0.8, 0.2], [0.3, 1]]) / 3
    )
    assert [votes.labels.tolist() for votes in history] == [[[0, 0]]] * 2 + [[[0, 1]]] * 2
    changing_but_less_sure = [[0.01, 0], [0, 0.21]]
    assert len(voted(first, second, changing_but_less_sure, surer)) == 3
