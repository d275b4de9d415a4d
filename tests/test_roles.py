"""Every role against every action."""

import importlib
import inspect
import pkgutil
from contextlib import suppress
from functools import partial

import pytest
from sqlalchemy import select

import foodseg
import foodseg.study
from foodseg.errors import DeniedError, FoodsegError
from foodseg.formats.sources import from_disk
from foodseg.progress import silent
from foodseg.store.database import reading
from foodseg.store.schema.access import AuditEntry
from foodseg.study import (
    analysis,
    browsing,
    crops,
    desk,
    explaining,
    exporting,
    food_lists,
    food_search,
    importing,
    jobs,
    model_choice,
    outlining,
    presenting,
    privacy,
    readiness,
    review_queue,
    revising,
    segmenting,
    studies,
    training,
)  # fmt: skip
from foodseg.study.access import audit, rights, team
from foodseg.study.accuracy import evaluation, pictures, report, scoring, sources, validation
from foodseg.study.accuracy.exhibits import Exhibit, agreement, foods, portions
from foodseg.study.backups import archiving
from foodseg.study.browsing import PhotoDetails, PhotoFilter
from foodseg.study.demo import making
from foodseg.study.import_plan import ImportOptions, Plan
from foodseg.study.intake import (
    at_the_desk,
    days,
    matching,
    meals,
    portion_training,
    settings,
    tables,
    unstored,
)
from foodseg.study.intake import exporting as intake_files
from foodseg.study.setups import setup_without_study
from people import PASSWORD, acting_as, add_people
from review_steps import edit_of, opened, review

S = "drawn"
RANKS = [None, "Olga", "Vera", "Rita", "Ivan", "Ada"]  # signed out, another study's, and upwards
VIEWER, REVIEWER, INVESTIGATOR, ADMIN = range(2, 6)


def actions(folder, out, me):
    """By the lowest rank that may, each function with its arguments. Deletions come last."""
    scored = foodseg.evaluate(S)
    meal, table = opened(1, me or "Nobody", S), out.with_name("own.csv")
    table.write_text("name,kcal\nsoup,40")
    anything, box = PhotoFilter(), privacy.Box(left=0, top=0, right=0.1, bottom=0.1)
    (crop,) = crops.crops_of(S, 2, 0, 1)
    return {
        VIEWER: [
            *((f, S) for f in (
                browsing.found_foods, browsing.participants, crops.borne_foods, jobs.activity,
                explaining.ready_engines, food_lists.listed_foods, food_search.known_foods,
                model_choice.choices, review_queue.sharing, studies.has_masks, studies.summarise,
                studies.count_analysed, studies.is_drawn, presenting.slides,
                rights.own_role, sources.sources, agreement.agreement, portions.WeighedCheck.of,
                days.read_intake, meals.meal_intakes, matching.food_matches, settings.read_settings,
                review_queue.queued_meals, tables.releases, evaluation.latest_evaluation,
            )),
            (browsing.count_photos, S, anything),
            (review_queue.standing, S, "Ann"),
            (browsing.photo_names, S, 5),
            (browsing.neighbours, S, anything, 1),
            (browsing.photo_page, S, anything, 0, 1),
            (browsing.find_photo, S, "1"),
            (crops.crops_of, S, 2, 0, 1),
            (crops.count_items, S, 2),
            (presenting.show_stored, S, 1),
            (unstored.estimator_for, setup_without_study("fusion", []), S),
            (crops.most_disputed, S, 1),
            (explaining.explain, S, "fusion", 1),
            (food_search.search, S, "peas"),
            (model_choice.comparison, S, (None, None)),
            (evaluation.read_evaluation, S, scored.source),
            (evaluation.side_by_side, S, [scored.source]),
            (pictures.truth_beside_prediction, scored, scored.sample.scored[0]),
            (matching.search_tables, S, "peas"),
        ],
        REVIEWER: [
            (desk.open_meal, S, 1, "", "all", "day"),
            (desk.history, S, 1, False),
            (desk.version, S, 1, False, "start"),
            (desk.picture, S, 1, "full"),
            (at_the_desk.meal_amounts, S, 1, False),
            (outlining.get_ready, S, outlining.Wanted(photos=[1])),
            (outlining.outline, S, 1, outlining.Prompt(box=(0, 0, 1, 1))),
            (revising.save_edit, S, 1, edit_of(meal, me or "Nobody", flagged=True)),
            (crops.decide, S, [(crop, 2)], "Someone else"),
            (food_search.add_food, S, "soup"),
            (matching.confirm, S, {2: None}),
            (browsing.set_photo_details, S, 1, PhotoDetails("P0", "supper")),
            (privacy.black_out, S, 1, box),
        ],
        INVESTIGATOR: [
            *((f, S) for f in (
                analysis.analyze, scoring.evaluate, scoring.score_runs, training.train,
                portion_training.train_portions, food_lists.add_builtin, jobs.start_analysis,
                jobs.start_portion_training, jobs.cancel, jobs.retry, meals.reopen_amounts,
                settings.change_settings, team.members, audit.entries, audit.as_csv,
                archiving.study_archive, tables.download_usda,
            )),
            (analysis.start_run, S, "fusion"),
            (portion_training.weighed_plates, S, silent),
            (validation.validate, S, "fusion", "folds", 2),
            (model_choice.compare, S, (None, None)),
            (model_choice.use, S, None),
            (presenting.set_public, S, True),
            (jobs.submit, S, jobs.SCORE, {}),
            (making.make, S),
            (jobs.start_training, S, 0),
            (jobs.start_comparison, S, [None, None]),
            (jobs.start_scoring, S, []),
            (jobs.start_validation, S, "fusion", "folds", 2),
            (importing.import_folder, S, folder),
            (importing.import_plan, S, Plan(from_disk(folder), ImportOptions())),
            (tables.import_nutrients, table, S),
            (tables.import_sources, from_disk(table), S),
            (tables.use_table, S, 1),
            (food_lists.add_names, S, ["stew"]),
            (food_lists.add_from_table, S, b"name\npie", "foods.csv"),
            (food_lists.edit_foods, S, []),
            (food_lists.remove_foods, S, []),
            (review_queue.assign, S, [], []),
            (review_queue.set_double_share, S, 0),
            (exporting.export, S, out / "masks"),
            (exporting.export_zip, S, "masks", "truth"),
            (intake_files.export_intake, S, out / "items", "items", True),
            (intake_files.intake_file, S, "totals", "csv", True),
            (report.report_html, scored),
            (report.write_report, scored, out / "report"),
            (Exhibit.csv, foods.food_table(scored), S),
            (rights.allow_export, S, "something"),
            (segmenting.segment, folder, out / "segmented", None, S),
            (archiving.backup, out / "study.zip", S),
            (team.set_role, S, "Vera", "viewer"),
            (browsing.delete_photo, S, 2),
            (privacy.withdraw, S, "P2"),
            (privacy.readmit, S, "P2"),
            (studies.delete_study, S),
        ],
        ADMIN: [
            (studies.create_study, "new"),
            (importing.import_folder, "newer", folder),
            (tables.import_nutrients, table),
            (audit.entries, None),
            (audit.as_csv, None),
            (archiving.backup, out / "all.zip"),
            (foodseg.restore, out / "all.zip", "new", "copy"),
            (foodseg.check,),
            (foodseg.demo, folder),
            (making.start_demo, making.FOODSEG103),
            (readiness.doctor,),
            (team.people,),
            (team.add_account, "Newt", None),
            (team.set_password, "Vera", PASSWORD),
            (team.set_admin, "Vera", False),
            (team.set_disabled, "Vera", True),
        ],
    }  # fmt: skip


@pytest.mark.parametrize("me", RANKS)
def test_each_role_may_do_just_what_is_its_own(me, trained, tmp_path, monkeypatch):
    studies.create_study("other")
    add_people(S, Vera="viewer", Rita="reviewer", Ivan="investigator")
    add_people("other", Olga="investigator")
    presenting.set_public(S, True)
    table = actions(trained, tmp_path / "out", me)
    # Work that is allowed then stops at once, for want of weights or of a server.
    monkeypatch.setenv("FOODSEG_WEIGHTS", str(tmp_path / "nowhere"))
    monkeypatch.setenv("FOODSEG_USDA_URL", (tmp_path / "nowhere").as_uri())
    wrong = []
    with jobs.worker_lock(), acting_as(me):
        logged = len(_every_entry())
        for lowest, calls in table.items():
            for function, *arguments in calls:
                denied = False
                try:
                    function(*arguments)
                except FoodsegError as error:
                    denied = isinstance(error, DeniedError)
                if denied != (RANKS.index(me) < lowest):
                    wrong.append(function.__name__)
        assert wrong == []
        assert (len(_every_entry()) > logged) == (RANKS.index(me) >= REVIEWER)
        assert (tmp_path / "out").exists() == (RANKS.index(me) >= INVESTIGATOR)


def _every_entry():
    with reading() as session:
        return session.scalars(select(AuditEntry.id)).all()


def test_that_table_has_every_function_that_takes_a_studys_name(trained, tmp_path):
    listed = {
        call[0] for calls in actions(trained, tmp_path / "out", "A").values() for call in calls
    }
    modules = pkgutil.walk_packages(foodseg.study.__path__, "foodseg.study.")
    taking = {
        function
        for module in modules
        for name, function in inspect.getmembers(
            importlib.import_module(module.name), inspect.isfunction
        )
        if name[0] != "_" and function.__annotations__.get("study") in (str, str | None)
    }
    assert taking - listed == {rights.changing}


def test_another_studys_photos_names_and_tables_are_out_of_reach(trained, tmp_path):
    studies.create_study("other")
    add_people(S, Ivan="investigator")
    add_people("other", Olga="investigator")
    (tmp_path / "secret.csv").write_text("name,kcal\nsoup,40")
    with acting_as("Ivan"):
        foodseg.import_nutrients(tmp_path / "secret.csv", S)
        (table,), source = tables.releases(S)[0], sources.sources(S)[0]
    with acting_as("Olga"):
        assert studies.study_names() == ["other"]
        assert browsing.find_photo("other", "1") is None
        assert tables.releases("other") == ([], {})
        for name in (S, "no such"):
            with pytest.raises(
                DeniedError, match=f"^There is no study “{name}”; the studies are: other.$"
            ):
                studies.summarise(name)
        for call in (
            partial(desk.picture, "other", 1, "full"),
            partial(desk.open_meal, "other", 1, "", "all", "day"),
            partial(browsing.delete_photo, "other", 1),
            partial(explaining.explain, "other", "fusion", 1),
            partial(model_choice.use, "other", 1),
            partial(tables.use_table, "other", table.id),
            partial(evaluation.read_evaluation, "other", source),
        ):
            with pytest.raises(FoodsegError):
                call()


@pytest.mark.store
def test_edits_bear_the_accounts_name_and_the_first_review_is_hidden_from_the_second(unreviewed):
    def shown_as(food):
        wanted = browsing.PhotoFilter(food=food)
        return 1 in {photo.id for photo in browsing.photo_page("s", wanted, 0, 20)}

    add_people("s", Ann="reviewer", Bob="reviewer")
    review_queue.set_double_share("s", 100)
    with acting_as("Ann"):
        with pytest.raises(DeniedError, match="someone else's"):
            review(1, "Bob")
        review(1, "Ann", rename={2: 4}, accepted=True)
        assert desk.history("s", 1, False)[0]["author"] == "Ann"
        assert (shown_as("peas"), len(days.read_intake("s").rows)) == (False, 2)
    with acting_as("Bob"):
        assert opened(1, "Ann")["second"]
        assert "peas" in {item.mark.name for item in browsing.find_photo("s", "1").items}
        assert 1 not in {crop.photo_id for crop in crops.crops_of("s", 4, 0, 20)}
        for peek in (desk.history, at_the_desk.meal_amounts):
            with pytest.raises(DeniedError, match="blind"):
                peek("s", 1, False)
        assert (shown_as("peas"), days.read_intake("s").rows) == (True, [])
        assert "1 meal awaiting a blind second review" in days.read_intake("s").basis()
        review(1, "Bob", accepted=True)
        assert desk.history("s", 1, False)
        assert (shown_as("peas"), len(days.read_intake("s").rows)) == (False, 2)


@pytest.mark.store
def test_the_audit_log_has_sign_ins_edits_exports_and_deletions_and_outlasts_the_study(
    unreviewed, tmp_path
):
    add_people("s", Ivan="investigator")
    with acting_as("Ivan"):
        review(1, "Ivan", accepted=True)
        foodseg.export("s", tmp_path / "out")
        with suppress(FoodsegError):
            browsing.delete_photo("s", 99)
        browsing.delete_photo("s", 2)
        studies.delete_study("s")
    assert [entry[1:] for entry in audit.entries(None, most=5)] == [
        ["Ivan", "s", "deletion", "Deleted the study"],
        ["Ivan", "s", "deletion", "Deleted photo 2"],
        ["Ivan", "s", "export", "Exported outlines as masks"],
        ["Ivan", "s", "edit", "On photo 1: Edited"],
        ["Ivan", "", "sign-in", "Signed in through the institution from a test"],
    ]
