import csv
import io
from datetime import date, datetime, time

import openpyxl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from foodseg import FoodsegError
from foodseg.formats.dates import Moment
from foodseg.formats.food_lists import ListedFood, assign_ids, read_food_list
from foodseg.formats.manifests import Manifest
from foodseg.formats.tables import csv_bytes, read_table


def moments(*dates):
    rows = "".join(f'{n}.jpg,"{text}"\n' for n, text in enumerate(dates))
    manifest = Manifest(f"photo,taken_at\n{rows}".encode(), "manifest.csv")
    return [entry.details.taken for entry in manifest.entries.values()]


@pytest.mark.parametrize(
    "text",
    [
        'id,name\n1,crème brûlée\n2,"rice, white"\n',
        "\ufeffID;Name\r\n1;crème brûlée\r\n2;rice, white\r\n",
        "id\tname\n1.0\t crème  brûlée\0 \n\n\t\n2\trice, white",
        'Our foods,,\n\nname, id,notes\ncre\u0300me brûlée, 1,\n"rice, white", 2,x\n,,\n',
    ],
)
def test_a_food_list_reads_the_same_however_it_was_saved(text):
    assert read_food_list(text.encode(), "classes.csv") == [
        ListedFood("crème brûlée", number=1),
        ListedFood("rice, white", number=2),
    ]


def test_a_workbook_is_read_with_its_numbers_dates_and_merged_cells():
    workbook, buffer = openpyxl.Workbook(), io.BytesIO()
    sheet = workbook.create_sheet("photos")
    for row in (
        ["Week 1"],
        ["Photo", "Participant", "Taken at"],
        ["a.jpg", 7, datetime(2027, 3, 4, 8)],
    ):
        sheet.append(row)
    sheet.append(["b.jpg"])
    sheet.merge_cells("B3:B4")
    workbook.save(buffer)
    entry, below = Manifest(buffer.getvalue(), "manifest.xlsx").entries.values()
    assert entry.details.participant == below.details.participant == "7"
    assert entry.details.taken == Moment(date(2027, 3, 4), time(8))


@pytest.mark.parametrize(
    ("shape", "shown"),
    [("000", "007"), ('"P-"000', "P-007"), (r"\P00", "P07"), ("0.00", "7"), ('00" g"', "7")],
)
def test_a_number_that_a_workbook_shows_as_a_code_is_that_code(shape, shown):
    with xlsxwriter.Workbook(buffer := io.BytesIO()) as workbook:
        workbook.add_worksheet("empty")
        workbook.add_chartsheet().set_chart(chart := workbook.add_chart({"type": "bar"}))
        chart.add_series({"values": "=photos!C3:C4"})
        sheet = workbook.add_worksheet("photos")
        sheet.write_column("B2", ["Photo", "a.jpg", "b.jpg", "c.jpg"])
        sheet.write_column("C2", ["Participant", 7], workbook.add_format({"num_format": shape}))
        sheet.write_column("C4", [7, "08"])
    entries = Manifest(buffer.getvalue(), "manifest.xlsx").entries.values()
    assert [entry.details.participant for entry in entries] == [shown, "7", "08"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"food\nrice", "no column called “name”"),
        (b"name,Name\nrice,beans", "two columns"),
        (b"id,name\n1,rice, white", "row 2: It has more cells"),
        (b"id,name\n1,rice\n1,beans", "row 3: Id 1 already stands for “rice”"),
        (b"id,name\n1,", "row 2: The name is empty"),
        (b'id,name\n1,"rice\n2,beans', "row 2: A quotation mark"),
        ("name\ncrème".encode("cp1252"), "not UTF-8"),
        (b"name\n" + b"x" * 201, "longer than 200"),
        (b"name\n" + b"rice\n" * 2002, "more than 2,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_food_list_is_refused_with_its_cause(data, cause):
    with pytest.raises(FoodsegError, match=cause):
        read_food_list(data, "classes.csv")


@pytest.mark.parametrize(
    "text",
    [
        "2027-03-14T18:05:00",
        "2027-03-14 18:05+09:00",
        "2027:03:14 18:05:00",
        "2027/03/14 18:05",
        "14/03/2027 18:05",
        "3/14/27 6:05 PM",
        "14.03.2027 18:05",
        "14 March 2027 18:05",
    ],
)
def test_dates_are_read_in_any_common_spelling(text):
    assert moments(text) == [Moment(date(2027, 3, 14), time(18, 5))]


def test_one_clear_date_settles_its_column_and_a_date_alone_has_no_time():
    assert moments("03/04/2027", "13/04/2027", "2027-04-05", "") == [
        Moment(date(2027, 4, 3), None),
        Moment(date(2027, 4, 13), None),
        Moment(date(2027, 4, 5), None),
        None,
    ]


@pytest.mark.parametrize(
    ("dates", "cause"),
    [
        (["03/04/2027"], "could have the day or the month first"),
        (["13/04/2027", "04/13/2027"], "has the month first but"),
        (["March 2027"], "not a full date"),
        (["12:30"], "not a full date"),
        (["46460"], "not a full date"),
    ],
)
def test_a_doubtful_date_is_never_guessed(dates, cause):
    with pytest.raises(FoodsegError, match=cause):
        moments(*dates)


@given(st.lists(st.text(st.sampled_from('=+-@",; aé寿\n'), min_size=1).map(str.strip).filter(bool)))
def test_written_text_reads_back_and_never_starts_a_formula(texts):
    data = csv_bytes(["id", "name"], enumerate(texts))
    assert [row["name"] for row in read_table(data, "t.csv", "name")] == texts
    cells = csv.reader(io.StringIO(data.decode("utf-8-sig")))
    assert not any(name[0] in "=+-@" for _, name in cells)


@given(st.lists(st.none() | st.integers(0, 6)))
def test_each_food_gets_an_id_of_its_own_and_the_first_to_wish_for_one_has_it(wished):
    ids = assign_ids(wished)
    assert len(set(ids) - {0}) == len(wished)
    assert all(ids[wished.index(wish)] == wish for wish in wished if wish)
