"""The columns of ASA24's Items and Totals files, and what foodseg puts in them."""

from datetime import date, datetime, time

from foodseg import names
from foodseg.nutrition.nutrients import EVERY, heading

_UNUSED = "Not collected; always empty"
_RECALL = {
    "RecallRecId": "The same in Items and Totals for one participant's day",
    "UserName": "The participant's code",
    "UserID": "The participant's code again",
    "RecallNo": "The participant's days with photos, from 1; an undated meal counts as a day",
    "RecallAttempt": "Always 0",
    "RecallStatus": "2, or 5 if a meal of the day was left out",
    "IntakeStartDateTime": "The start of the participant's local day",
    "IntakeEndDateTime": "Its end",
    "ReportingDate": "That day",
    "Lang": _UNUSED,
}
_NUTRIENTS = {code: f"{heading(code)} eaten; empty if any of it is unknown" for code in EVERY}
ITEMS = {
    **_RECALL,
    "Occ_No": "The meal, counted from 1 within the day",
    "Occ_Time": "When its first photo was taken",
    "Occ_Name": "1 breakfast, 2 brunch, 3 lunch, 4 dinner, 5 supper, 6 snack, 7 drink; else empty",
    **dict.fromkeys(("EatWith", "WatchTVuseComputer", "Location"), _UNUSED),
    "FoodNum": "The item, counted from 1 within the day",
    "FoodType": "Always 1",
    "FoodSrce": _UNUSED,
    "CodeNum": "As FoodNum",
    "FoodCode": "Its code in FNDDS, or in the study's own table",
    "ModCode": "Always 0",
    **dict.fromkeys(("HowMany", "SubCode", "PortionCode"), _UNUSED),
    "FoodAmt": "Grams eaten: served, less what was left",
    **_NUTRIENTS,
    "FoodComp": "1, or 2 if its amount or energy is unknown",
    "Food_Description": "Its name in the food table, or else in the study",
}
TOTALS = {
    **_RECALL,
    "NumFoods": "The day's rows in Items",
    "NumCodes": "Those that have a food code",
    "AmtUsual": _UNUSED,
    **_NUTRIENTS,
    "DataComp": "1, or 2 if a meal was left out or an item's amount or energy is unknown",
}
_OCCASIONS = "breakfast", "brunch", "lunch", "dinner", "supper", "snack", "drink"


def occasion(meal: str | None) -> int | None:
    words = names.key(meal or "").split()
    return next((n for n, word in enumerate(_OCCASIONS, start=1) if word in words), None)


def moment(day: date | None, clock: time | None) -> str | None:
    if day is None or clock is None:
        return None
    return f"{datetime.combine(day, clock):%m/%d/%Y} {clock.hour}:{clock.minute:02}"
