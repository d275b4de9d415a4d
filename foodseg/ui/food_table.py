"""A study's foods as a table whose edits are saved as they are made."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from foodseg.names import counted
from foodseg.study import food_lists
from foodseg.study.food_lists import StudyFood
from foodseg.ui.messages import errors_shown, rerun_saying

_COLUMNS = {
    "remove": st.column_config.CheckboxColumn("Select", width=80),
    "name": st.column_config.TextColumn("Name", required=True),
    "description": st.column_config.TextColumn(
        "Looks like",
        help="Optional. Used in place of a name that says little, such as “Chef's special”.",
    ),
    "group": st.column_config.TextColumn(
        "Group", help="For accuracy by food group. Until you type one, it is guessed from the name."
    ),
}


def show_food_table(study: str, foods: Sequence[StudyFood]) -> None:
    table = pd.DataFrame(foods).drop(columns="number").assign(remove=False)
    # Edits are kept by row, so the key must change whenever the rows do.
    key = f"foods-{hash((study, *foods))}"
    edited = st.data_editor(
        table, column_config=_COLUMNS, column_order=list(_COLUMNS), hide_index=True, key=key
    ).fillna("")
    rows = list(zip(foods, edited.itertuples(), strict=True))
    changed = [
        StudyFood(food.number, row.name, row.description, row.group)
        for food, row in rows
        if (row.name, row.description, row.group) != (food.name, food.description, food.group)
    ]
    if changed:
        with errors_shown():
            if food_lists.edit_foods(study, changed):
                rerun_saying("Saved.")
    chosen = [food.number for food, row in rows if row.remove]
    if chosen and st.button(f"Take {counted(len(chosen), 'food')} off the list"):
        food_lists.remove_foods(study, chosen)
        rerun_saying("Taken off the list. Masks and past results are kept.")
