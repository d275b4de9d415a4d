import os
import sqlite3
import threading
import zipfile
from contextlib import closing

import pytest

import foodseg
from foodseg import FoodsegError
from foodseg.store import files
from foodseg.study import browsing, desk, model_choice, review_queue, studies
from foodseg.study.access import audit, sign_ins, team
from foodseg.study.intake import matching
from foodseg.study.intake.days import read_intake
from people import PASSWORD, add_people
from review_steps import review
from support import draw_study, run_foodseg

pytestmark = pytest.mark.store


@pytest.fixture
def worked_on(trained, tmp_path):
    (tmp_path / "menu.csv").write_text("name,kcal\ncarrots,50")
    foodseg.import_nutrients(tmp_path / "menu.csv", "drawn")
    matching.confirm("drawn", {3: matching.search_tables("drawn", "carrots")[0]})
    foodseg.change_settings("drawn", mm_per_pixel=0.5)
    review_queue.set_double_share("drawn", 50)
    for meal in (1, 7, 8):
        review(meal, study="drawn", note="Crème brûlée", accepted=True)
    review(7, "Bob", study="drawn", accepted=True)
    foodseg.change_settings("drawn", mm_per_pixel=2)  # which accepted meals must not follow


def all_about(study):
    """What people see, apart from ids."""
    queue = review_queue.queued_meals(study)
    return (
        studies.summarise(study),
        foodseg.evaluate(study).as_dict(),
        read_intake(study).items.to_csv(),
        list(map(str, model_choice.choices(study)[0])),
        [(meal.title, meal.status, meal.reviewers) for meal in queue],
        [desk.open_meal(study, m.id, "Ann", "all", "day")["photos"][0]["state"] for m in queue],
        [desk.picture(study, min(meal.photos), "confidence") for meal in queue],
    )


@pytest.fixture
def move(monkeypatch, tmp_path):
    def to_another_computer():
        monkeypatch.setenv("FOODSEG_HOME", str(tmp_path / "elsewhere"))
        monkeypatch.delenv("FOODSEG_DATABASE_URL", raising=False)

    return to_another_computer


def test_a_backup_restores_whole_with_its_accounts(worked_on, move, tmp_path):
    add_people("drawn", Rita="reviewer")
    before, file = all_about("drawn"), tmp_path / "all.zip"
    assert run_foodseg("backup", file).stdout == "Backed up “drawn”, with 9 photos.\n"
    log = audit.entries(None)
    with pytest.raises(FoodsegError, match="already exists"):
        foodseg.backup(file)
    with pytest.raises(FoodsegError, match="already a study"):
        foodseg.restore(file)
    move()
    assert run_foodseg("restore", file).stdout == "Restored “drawn”, with 9 photos.\n"
    assert audit.entries(None)[1:] == log
    assert all_about("drawn") == before
    assert team.members("drawn") == {"Rita": "reviewer"}
    assert sign_ins.sign_in("Rita", PASSWORD, "there")


def test_one_study_moves_in_beside_others_and_takes_nothing_of_theirs(worked_on, tmp_path):
    foodseg.import_folder("Secret trial", draw_study(tmp_path / "other", 2, first=50))
    add_people("drawn", Rita="reviewer")
    before, file = all_about("drawn"), tmp_path / "one.zip"
    foodseg.backup(file, "drawn")
    with zipfile.ZipFile(file) as archive:
        assert len(archive.namelist()) == 1 + 2 * 9
        database = archive.read("foodseg.db")
    assert not [word for word in (b"Secret trial", b"meal50", b"argon2") if word in database]
    foodseg.restore(file, name="Copy")
    assert all_about("drawn") == before
    studies.delete_study("drawn")
    assert all_about("Copy") == before
    assert foodseg.import_folder("Copy", tmp_path / "other").added == 2
    assert foodseg.check().problems == []


def test_a_backup_is_of_one_moment_while_work_goes_on(unreviewed, move, tmp_path):
    def work(stage, done, total):
        if (stage, done) == ("Copying photos", 0):
            review(1, accepted=True)
            other = threading.Thread(target=browsing.delete_photo, args=("s", 6))
            other.start()
            other.join()

    assert foodseg.backup(tmp_path / "all.zip", progress=work).problems == []
    assert len(list(files.every_file())) == 2 * 5
    move()
    foodseg.restore(tmp_path / "all.zip")
    summary = studies.summarise("s")
    assert (summary.photos, summary.reviewed, foodseg.check().problems) == (6, 0, [])


def test_a_faulty_archive_is_refused_and_changes_nothing(unreviewed, tmp_path):
    foodseg.backup(tmp_path / "good.zip")
    zipfile.ZipFile(tmp_path / "good.zip").extract("foodseg.db", tmp_path)
    good = (tmp_path / "foodseg.db").read_bytes()
    faults = {
        "UPDATE alembic_version SET version_num = '9999'": "newer foodseg",
        "UPDATE photos SET meal_id = 999": "damaged",
        "INSERT INTO images VALUES ('../a', 1, 1, 1, NULL, NULL, '[]')": "damaged",
    }
    for change, cause in faults.items():
        (tmp_path / "bad.db").write_bytes(good)
        with closing(sqlite3.connect(tmp_path / "bad.db")) as database:
            database.executescript(change)
        with pytest.raises(FoodsegError, match=cause):
            foodseg.restore(tmp_path / "bad.db", name="Copy")
    (tmp_path / "cut.zip").write_bytes((tmp_path / "good.zip").read_bytes()[:9000])
    with pytest.raises(FoodsegError, match="damaged"):
        foodseg.restore(tmp_path / "cut.zip", name="Copy")
    assert studies.study_names() == ["s"]


def test_check_finds_damage_and_tidies_only_what_is_of_no_photo(folder, home):
    foodseg.import_folder("s", folder)
    gone, cut, _ = sorted(home.glob("photos/*/*"))
    gone.rename(stray := gone.with_stem("0" * 64))
    os.utime(stray, (0, 0))
    cut.write_bytes(cut.read_bytes()[:3000])
    done = run_foodseg("check")
    assert (done.returncode, done.stdout) == (
        1,
        "Checked the database and 3 photos; found 2 faults.\n",
    )
    assert "1 file of no photo" in done.stderr and f"{cut} is damaged" in done.stderr
    cut.unlink()
    foodseg.import_folder("s", folder)
    report = foodseg.check(tidy=True)
    assert (report.problems, report.notes) == ([], ["Deleted 1 file of no photo."])
    assert len(list(files.every_file())) == 6
