"""Evaluations, validations and the report, on drawn meals with the real engine."""

import base64
import csv
import io
import json
import re

import numpy as np
import pytest
from PIL import Image

import foodseg
from drawn_meals import draw_meal
from foodseg import FoodsegError
from foodseg.study import browsing, food_lists, model_choice, review_queue
from foodseg.study.accuracy import validation
from foodseg.study.accuracy.evaluation import latest_evaluation, side_by_side
from foodseg.study.accuracy.exhibits import comparisons, confidence, foods, record, slices
from foodseg.study.accuracy.exhibits.agreement import agreement
from foodseg.study.accuracy.exhibits.mix_ups import MixUps
from foodseg.study.accuracy.report import report_html
from foodseg.study.accuracy.scoring import runs_to_complete, score_runs
from foodseg.study.accuracy.sources import sources
from foodseg.study.browsing import PhotoDetails
from foodseg.study.food_lists import StudyFood
from review_steps import BEANS, CARROTS, PEAS, review
from support import SHARED, draw_study, run_foodseg, run_python


def tables_in(report):
    links = re.findall(r'download="(.+?)" href="data:text/csv;base64,(.*?)"', report)
    return {
        name: list(csv.DictReader(io.StringIO(base64.b64decode(data).decode("utf-8-sig"))))
        for name, data in links
    }


@pytest.mark.shared
def test_evaluate_agrees_with_the_independent_scorer(trained, tmp_path):
    evaluation = foodseg.evaluate("drawn").as_dict()
    foodseg.export("drawn", tmp_path / "out")
    scored = run_python(SHARED.parent / "tools" / "score.py", trained, tmp_path / "out")
    figures = json.loads(scored.stdout)
    assert figures == {key: evaluation[key] for key in ("miou", "macc", "food_iou", "photos")}


def test_the_command_and_the_report_give_the_same_figures(trained, tmp_path):
    figures = json.loads(run_foodseg("evaluate", "drawn", "--json").stdout)
    assert figures == latest_evaluation("drawn").as_dict()
    foodseg.export("drawn", tmp_path / "out")
    assert run_foodseg("export", "drawn", tmp_path / "out", "--format", "report").returncode == 0
    report = (tmp_path / "out" / "report.html").read_text()
    tables = tables_in(report)
    assert [
        [float(row[column]) for column in ("Value", "95% from", "95% to")]
        for row in tables["headline-figures.csv"]
    ] == [[figures[key], *limits] for key, limits in figures["intervals"].items()]
    assert len(tables["photos-left-out.csv"]) == 6
    assert "trained on 6 photos from 6 participants, none of whom was scored" in report
    assert 'src="data:image/jpeg' not in report
    assert report_html(foodseg.evaluate("drawn"), True).count(b'src="data:image/jpeg') == 6


def test_a_report_never_replaces_a_persons_file(trained, tmp_path):
    (tmp_path / "paper.html").write_text("my draft")
    with pytest.raises(FoodsegError, match="not written by foodseg"):
        foodseg.write_report(foodseg.evaluate("drawn"), tmp_path / "paper.html")
    assert (tmp_path / "paper.html").read_text() == "my draft"


@pytest.mark.store
def test_truth_from_accepted_suggestions_is_kept_apart(unreviewed, folder):
    for meal in (4, 5):
        review(meal, accepted=True)
    accepted = foodseg.evaluate("s")
    assert (accepted.truth, accepted.photos, accepted.miou) == ("reviewed", 2, 100)
    with pytest.raises(FoodsegError, match="has independent truth"):
        foodseg.evaluate("s", truth="independent")

    foodseg.import_folder("s", folder)
    review(1, accepted=True)  # which starts from the imported mask
    review(2, unusable="Blurred")
    independent = foodseg.evaluate("s")
    assert (independent.truth, independent.photos, independent.reviewed) == ("independent", 2, 0)
    assert independent.miou < 100
    assert "Left out: 2 with the other kind of truth; 1 marked unusable." in independent.basis()
    both = foodseg.evaluate("s", truth="all")
    assert "The truth of 2 of them was made by reviewing" in record.methods_paragraph(both)
    assert (both.photos, both.reviewed) == (4, 2)


def test_a_food_without_examples_is_no_data(trained):
    for meal in (7, 8):
        review(meal, study="drawn", rename={PEAS: BEANS}, accepted=True)
    food_lists.add_names("drawn", ["=soup"])
    evaluation = latest_evaluation("drawn")
    peas, soup = (next(f for f in evaluation.foods if f.food == n) for n in ("peas", "=soup"))
    assert (peas.precision, peas.recall, peas.iou, peas.average_precision) == (0, None, None, None)
    assert (soup.precision, soup.recall, soup.iou) == (None, None, None)
    assert b"\r\n'=soup,0,,,,,,\r\n" in foods.food_table(evaluation).csv("drawn")


@pytest.mark.store
def test_a_wrong_name_shows_in_its_cell_slice_budget_and_the_worst_photos(trained):
    review(7, study="drawn", rename={PEAS: BEANS}, accepted=True)
    evaluation = foodseg.evaluate("drawn")
    for by_items in (False, True):
        mix_ups = MixUps(evaluation, by_items, False)
        (cell,) = mix_ups.largest_mix_ups(1)
        assert cell.title == "kidney beans called peas"
        assert [photo.name for photo in mix_ups.photos_of(cell)] == ["meal6.jpg"]
        assert set(mix_ups.most_confused(2)) == {"kidney beans", "peas"}
    assert slices.worst_photos(evaluation, 1)[1].table.iloc[0, 3:].tolist() == [2, 1, 0]
    by_person = slices.slices(evaluation, "Participant", "item_recall").table
    assert by_person.values.tolist() == [["P6", 1, 50], ["P7", 1, 100], ["P8", 1, 100]]
    assert slices.slices(evaluation, "Date", "top1").table["Date"][0] == "2027-03-07"
    for by_photo, words in ((False, "16.7% of those 6"), (True, "33.3% of those 3")):
        assert words in confidence.budget_in_words(
            confidence.review_budget(evaluation, by_photo), 0, ""
        )

    food_lists.edit_foods("drawn", [StudyFood(PEAS, "peas", "", "pulses")])
    food_lists.edit_foods("drawn", [StudyFood(BEANS, "kidney beans", "", "pulses")])
    grouped = MixUps(foodseg.evaluate("drawn"), True, True).exhibit().table
    assert grouped.values.tolist() == [
        ["pulses", "pulses", 4, 100],
        ["vegetables", "vegetables", 2, 100],
    ]


@pytest.mark.store
def test_agreement_follows_both_reviews(unreviewed):
    review_queue.set_double_share("s", 100)
    for meal in (1, 2):
        review(meal, accepted=True)
    assert agreement("s") is None
    review(1, "Bo", accepted=True)
    review(2, "Bo", rename={PEAS: CARROTS}, accepted=True)
    table = agreement("s").table.set_index("Figure")
    assert set(table["Reviewers"]) == {"Ann and Bo"}
    # Peas, carrots, peas, beans against peas, carrots, carrots, beans: 3/4, and 5/16 by chance.
    assert table["Value"]["Kappa of items"] == round((3 / 4 - 5 / 16) / (1 - 5 / 16), 3)
    assert table["Value"]["IoU of food"] == 1
    review(2, rename={PEAS: CARROTS}, accepted=True)
    assert set(agreement("s").table["Value"]) == {1}


def test_cross_validation_scores_each_photo_once_by_a_stranger_and_resumes(trained, monkeypatch):
    browsing.set_photo_details("drawn", 2, PhotoDetails("P0"))
    for photo in (7, 8, 9):
        browsing.delete_photo("drawn", photo)
    with pytest.raises(FoodsegError, match="cross-validate with --folds 5"):
        foodseg.evaluate("drawn")
    with pytest.raises(FoodsegError, match="at least 6 participants; there are masks from 5"):
        foodseg.evaluate("drawn", folds=6)
    taught, learn = [], validation.learn

    def watched(study_id, engine, photos, progress):
        taught.append({photo.participant_key for photo in photos})
        return learn(study_id, engine, photos, progress)

    def stop_halfway(stage, done, total):
        if stage == "Round 2 of 2 · Analysing photos":
            raise KeyboardInterrupt

    monkeypatch.setattr(validation, "learn", watched)
    with pytest.raises(KeyboardInterrupt):
        foodseg.evaluate("drawn", folds=2, progress=stop_halfway)
    assert len(sources("drawn")) == 1
    evaluation = foodseg.evaluate("drawn", folds=2)
    assert len(taught) == 2
    assert sorted(photo.id for photo in evaluation.sample.scored) == [1, 2, 3, 4, 5, 6]
    for photo, fold in zip(evaluation.sample.scored, evaluation.sample.rounds, strict=True):
        assert photo.participant.lower() not in taught[fold]
    assert foodseg.evaluate("drawn").as_dict() == evaluation.as_dict()
    choices, in_use = model_choice.choices("drawn")
    assert (len(choices), in_use.learned_from, foodseg.analyze("drawn").photos) == (2, 6, 0)
    assert b"split into 2 folds" in report_html(evaluation)


def test_half_and_half_splits_differ_and_count_a_photo_once(trained):
    evaluation = foodseg.evaluate("drawn", halves=2)
    table = record.rounds(evaluation).table
    assert table[["Learned from", "Scored on"]].values.tolist() == [[5, 4], [5, 4]]
    assert 4 < evaluation.photos == evaluation.participants <= 8


def test_the_learning_curve_and_comparisons_use_the_same_photos(trained, tmp_path):
    validation.validate("drawn", "fusion", "curve", 1)
    curve = comparisons.learning_curve(foodseg.evaluate("drawn"))
    assert curve.table["Photos learned from"].tolist() == [0, 7] * 3
    assert "the same 2 photos" in curve.reading

    sides = side_by_side("drawn", sources("drawn"))
    assert [side.source.label for side in sides] == ["fusion, model 1", "fusion, names alone"]
    score_runs("drawn", runs_to_complete(sides))
    sides = side_by_side("drawn", sources("drawn"))
    assert (runs_to_complete(sides), sides[0].photos, sides[1].photos) == ([], 3, 3)
    miou = comparisons.paired_differences(*sides).table.iloc[0]
    assert miou["Difference"] == pytest.approx(sides[0].miou - sides[1].miou, abs=0.11)
    assert miou["95% from"] <= miou["Difference"] <= miou["95% to"]


def test_a_study_of_one_empty_photo_has_a_report(trained, tmp_path):
    for photo in (7, 8, 9):
        browsing.delete_photo("drawn", photo)
    empty = draw_study(tmp_path / "empty", 1, first=20)
    photo, mask = draw_meal(0)
    Image.fromarray(np.full_like(photo, 90)).save(empty / "photos" / "meal20.jpg")
    Image.fromarray(mask * 0).save(empty / "masks" / "meal20.png")
    foodseg.import_folder("drawn", empty)
    evaluation = foodseg.evaluate("drawn")
    figures = json.loads(json.dumps(evaluation.as_dict(), allow_nan=False))
    assert (figures["item_f1"], figures["intervals"]["miou"]) == (None, None)
    assert b"no data" in report_html(evaluation)
