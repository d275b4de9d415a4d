import streamlit as st

from foodseg.names import counted
from foodseg.study import food_lists, jobs, studies
from foodseg.ui import frame
from foodseg.ui.food_table import show_food_table
from foodseg.ui.messages import errors_shown, rerun_saying

st.title("Food list")
study = frame.require_study()
foods = food_lists.listed_foods(study)


def report(added: int) -> None:
    rerun_saying(f"Added {counted(added, 'food')}." if added else "Nothing new to add.")


sides = st.container(horizontal=True, gap="large")  # on a tablet, one goes under the other
left, right = sides.container(width=640), sides.container(width=320)
with left:
    if foods:
        show_food_table(study, foods)
        st.caption("Any food that is not on this list is called “unidentified food”.")
    else:
        st.info(
            "This study has no list of its own, so foodseg looks for about 250 everyday foods "
            "and drinks. Once you add foods, it looks for those alone."
        )
    waiting = studies.summarise(study).waiting
    label, busy = f"Analyse {counted(waiting, 'photo')} with this list", jobs.activity(study).open
    if waiting and not busy and st.button(label, type="primary"):
        jobs.start_analysis(study)
        st.rerun()

with right:
    with st.form("type-foods", clear_on_submit=False, border=False):
        typed = st.text_area(
            "Type foods, one a line",
            placeholder="lentil soup\nrye bread",
            key=f"typed-{len(foods)}",
        )
        if st.form_submit_button("Add these foods"):
            with errors_shown():
                report(food_lists.add_names(study, typed.splitlines()))

    with st.form("upload-foods", clear_on_submit=True, border=False):
        table = st.file_uploader(
            "Or add a CSV or Excel table with a `name` column",
            max_upload_size=50,
            help="A `description` column can say what each food looks like, and `group` its group.",
        )
        if st.form_submit_button("Add from the table") and table:
            with errors_shown():
                report(food_lists.add_from_table(study, table.getvalue(), table.name))

    if st.button("Add the everyday foods", icon=":material/playlist_add:"):
        report(food_lists.add_builtin(study))
