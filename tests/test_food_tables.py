"""Food tables: reading, releases, search, and the HEI."""

import io
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import openpyxl
import pandas as pd
import pytest

import foodseg
from foodseg import FoodsegError, names
from foodseg.formats import asa24
from foodseg.formats.food_tables import read_food_tables
from foodseg.formats.sources import from_disk, from_uploads
from foodseg.nutrition.builtin import builtin_codes, builtin_entries, builtin_foods, likely
from foodseg.nutrition.hei import COMPONENTS, TOTAL, hei_scores
from foodseg.nutrition.nutrients import EVERY, MACROS
from foodseg.nutrition.shapes import SHAPES
from foodseg.store.database import reading
from foodseg.study import food_lists, studies
from foodseg.study.intake import matching, tables
from foodseg.study.intake.food_book import food_book
from support import SHARED, run_foodseg


def own(text):
    (table,) = read_food_tables(from_uploads([("ours.csv", text.encode())]))
    return table


def fndds(release, kcal):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.active.append([f"FNDDS Nutrient Values\n{release} At A Glance"])
    book.active.append(["Food code", "Main food description", "Energy (kcal)", "Iron\n(mg)"])
    book.active.append([int(builtin_codes()["peas"]), "Peas", kcal, None])
    book.save(buffer)
    return buffer.getvalue()


def figures_of(name, study_id=1):
    with reading() as session:
        (facts,) = [each for each in food_book(session, study_id).values() if each.name == name]
    return facts.entry and facts.entry.per_100_g


@pytest.fixture
def study():
    studies.create_study("s")
    food_lists.add_names("s", ["peas", "Zuppa del giorno"])


def test_every_built_in_food_has_figures_and_a_shape():
    for food in builtin_foods():
        entry = builtin_entries()[builtin_codes()[names.key(food.name)]]
        assert tuple(entry.per_100_g) == MACROS
        assert likely("shape", food.name) in SHAPES


@pytest.mark.parametrize(
    "text",
    [
        "name,Energy (kcal),Protein (g),Sodium (mg),Iron,portion\nSoup,100,2.5,1200,,300",
        "Our recipes\n\nNAME;kJ;PROT;Salt;iron_mg;Portion (g)\nSoup;418,4;2,5;3;n/a;300\n;;;;;",
        'name,kcal,protein,sodium,portion\nSoup,1E+02,2.5,"1,200",300',
        "name;kcal;protein;sodium;portion\nSoup;100;2,5;1 200,0;300",
        "name\tkcal/100g\tProtein [g]\tSodium (g)\tportion\nSoup\t100\t2.5\t1.2\t300",
        "name;Energy (kJ);Energy (kcal);protein;sodium;portion\nSoup;1;100;2,5;1.200;300",
    ],
)
def test_an_own_table_reads_alike_however_it_is_written(text):
    (soup,) = own(text).entries
    assert soup.per_100_g == pytest.approx({"KCAL": 100, "PROT": 2.5, "SODI": 1200})
    assert soup.usual_grams == 300


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('name,sodium\nSoup,"1,200"', "may mark decimals or thousands"),
        ("name,sodium\nSoup,1.200", "may mark decimals or thousands"),
        ("name,energy\nCake,1650", r"Energy \(kcal\) cannot be 1650"),
        ("name,protein\nSoup,-2", "not a number of 0 or more"),
        ("name,protein (kcal)\nSoup,2", "measured in g"),
        ("name,kcal\nSoup,20\nsoup,30", "row 3: .* twice"),
        ("name,price\nSoup,2", "Energy"),
    ],
)
def test_a_doubtful_table_is_refused_with_the_cause(text, cause):
    with pytest.raises(FoodsegError, match=cause):
        own(text)


@pytest.mark.store
def test_a_study_keeps_its_release_until_it_is_told_otherwise(study, tmp_path):
    built_in = figures_of("peas")
    (tmp_path / "new.xlsx").write_bytes(fndds("2024-2025", 999))
    assert "no study uses it yet" in run_foodseg("nutrients", "import", tmp_path).stdout
    assert figures_of("peas") == built_in
    assert str(foodseg.import_nutrients(tmp_path, "s")).startswith("Already there: FNDDS 2024-2025")
    assert figures_of("peas") == {"KCAL": 999}
    (tmp_path / "new.xlsx").write_bytes(fndds("2024-2025", 5))
    assert "edition 2" in str(foodseg.import_nutrients(tmp_path))
    assert figures_of("peas") == {"KCAL": 999}


@pytest.mark.store
def test_a_suggestion_counts_only_once_it_is_confirmed(study, tmp_path):
    (tmp_path / "mensa.csv").write_text("name,kcal\nZuppa di lenticchie,70\nzuppa del GIORNO,40")
    foodseg.import_nutrients(tmp_path / "mensa.csv", "s")
    soup, peas = matching.food_matches("s")
    assert (soup.suggestion.name, peas.suggestion) == ("zuppa del GIORNO", None)
    assert figures_of("Zuppa del giorno") is None
    matching.confirm("s", {soup.number: soup.suggestion})
    assert figures_of("Zuppa del giorno") == {"KCAL": 40}


def test_a_download_imports_or_says_where_the_files_are(study, tmp_path, monkeypatch):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        monkeypatch.setenv("FOODSEG_USDA_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        try:
            with pytest.raises(
                FoodsegError, match=r"could not be downloaded; get .* ars\.usda\.gov"
            ):
                tables.download_usda()
            for name in tables.USDA_FILES:
                (tmp_path / name).write_text("<html>Moved</html>")
            with pytest.raises(FoodsegError, match="not a readable workbook; get"):
                tables.download_usda()
            for name in tables.USDA_FILES:
                (tmp_path / name).write_bytes(fndds("2021-2023", 81))
            monkeypatch.setattr(tables, "USDA_FILES", tables.USDA_FILES[:3])
            assert str(tables.download_usda()) == "Added FNDDS 2021-2023 (1 food); used by s."
        finally:
            server.shutdown()


@pytest.mark.shared
def test_usdas_own_files_are_read_searched_and_agree_with_the_built_in_figures(study):
    found, patterns = read_food_tables(from_disk(SHARED / "usda"))
    entries = {entry.code: entry for entry in found.entries}
    assert (found.release, patterns.release, len(entries)) == ("2021-2023", "2017-2020", 5432)
    assert sum(len(entry.per_100_g) == 65 for entry in found.entries) == 5431
    assert [entries["11111000"].per_100_g[code] for code in ("KCAL", "PROT")] == [61, 3.27]
    assert entries["22311000"].per_100_g["SODI"] == 1149
    assert entries["11000000"].usual_grams is None
    for code, ours in builtin_entries().items():
        assert ours.per_100_g.items() <= entries[code].per_100_g.items()
        assert (ours.usual_grams, ours.density) == (
            entries[code].usual_grams,
            entries[code].density,
        )

    foodseg.import_nutrients(SHARED / "usda")
    assert figures_of("peas").keys() == EVERY.keys()
    firsts = {
        "milk": "Milk, NFS",
        "chiken breast": "Chicken breast, NS as to cooking method",
        "bread": "Bread, NS as to major flour",
        "apple": "Apple, raw",
        "fish cutlet": "Fish, NFS",
        "leche fresca": "Milk, whole",
        "22311000": "Ham",
    }
    for typed, plain in firsts.items():
        assert matching.search_tables("s", typed)[0].name.startswith(plain)
    lacking = min(entries.keys() - {entry.code for entry in patterns.entries})
    matching.confirm("s", {2: matching.search_tables("s", lacking)[0]})
    assert "F_TOTAL" not in figures_of("peas")


@pytest.mark.shared
def test_the_hei_equals_ncis_scores_and_the_headers_equal_asa24s():
    totals, items, expected = (
        pd.read_csv(next((SHARED / "asa24").glob(pattern)))
        for pattern in ("*Totals*", "*Items*", "HEI*")
    )
    assert (list(totals), list(items)) == (list(asa24.TOTALS), list(asa24.ITEMS))
    both = totals.join(hei_scores(totals)).merge(expected, on=["UserID", "RecallNo"])
    theirs = [column for column in expected if column.startswith("HEI2015")]
    assert len(both) == 21
    assert both[[*COMPONENTS, TOTAL]].to_numpy() == pytest.approx(both[theirs].to_numpy(), abs=1e-6)


def test_the_hei_of_unknown_or_no_intake_is_unknown():
    totals = pd.DataFrame(0.0, range(3), list(EVERY)).assign(KCAL=[100, 100, 0], MFAT=1)
    totals.loc[1, "V_LEGUMES"] = np.nan
    scores = hei_scores(totals)
    assert scores[TOTAL].tolist() == pytest.approx([50, np.nan, np.nan], nan_ok=True)
