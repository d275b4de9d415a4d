import pytest

from support import read_csv, run_foodseg


def test_from_import_to_export(folder, tmp_path):
    (folder / "photos" / "broken.jpg").write_bytes(b"\xff\xd8")
    imported = run_foodseg("import", "s", folder)
    assert (imported.returncode, imported.stdout) == (
        1,
        "Added 3 photos and 3 masks; 1 file skipped.\n",
    )
    assert "broken.jpg: It is not a JPEG" in imported.stderr

    assert run_foodseg("analyze", "s").stdout == "Analysed 3 photos.\n"
    assert "mIoU" in run_foodseg("evaluate", "s").stdout
    assert run_foodseg("export", "s", tmp_path / "out", "--format", "masks").returncode == 0
    assert len(list((tmp_path / "out" / "masks").iterdir())) == 3


def test_segment_by_name_skips_a_bad_file_and_stores_nothing(folder, tmp_path, home):
    (folder / "photos" / "broken.jpg").write_text("no photo")
    out = tmp_path / "out"
    done = run_foodseg(
        "segment", folder / "photos", "--foods", folder / "classes.csv", "--out", out
    )
    assert (done.returncode, done.stdout) == (1, "Analysed 3 photos; 1 skipped.\n")
    items = read_csv(out / "items.csv")
    assert list(items[0])[:6] == ["photo", "food", "pixels", "confidence", "grams", "kcal"]
    assert {"peas", "carrots"} <= {item["food"] for item in items if item["photo"] == "meal0.jpg"}
    assert not home.exists()


@pytest.mark.parametrize(
    ("arguments", "sentence"),
    [
        (["analyze", "nope"], "There is no study “nope”; import a folder to create one."),
        (["import", "s", "nowhere"], "There is no file or folder nowhere."),
        (
            ["train", "s", "--engine", "x"],
            "There is no engine “x”; choose from fusion, multilevel, cam-ncut.",
        ),
        (
            ["export", "s", "out", "--source", "x"],
            "There is no source “x”; choose from results, truth, predictions.",
        ),
    ],
)
def test_a_failure_is_one_sentence(arguments, sentence):
    done = run_foodseg(*arguments)
    assert (done.returncode, done.stdout, done.stderr) == (1, "", sentence + "\n")


def test_a_name_that_the_terminal_cannot_show_stops_nothing(folder):
    (folder / "manifest.csv").write_text("photo,participant\nmeal0.jpg,Zoë", "utf-8")
    done = run_foodseg("import", "s", folder, "--preview", PYTHONIOENCODING="ascii")
    assert (done.returncode, "Zo\\xeb" in done.stdout) == (0, True)
