import streamlit as st

from foodseg import names
from foodseg.study import browsing, privacy, studies
from foodseg.ui import frame
from foodseg.ui.messages import errors_shown, plain, rerun_saying


@st.dialog("New study")
def create() -> None:
    with st.form("new-study", border=False):
        name = st.text_input("Name")
        if st.form_submit_button("Create", type="primary"):
            with errors_shown():
                frame.switch_to(studies.create_study(name))
                rerun_saying("Created. Next, list its foods or add photos.")


@st.dialog("Delete this study?")
def delete(study: str) -> None:
    st.write(f"The photos, masks, models and results of **{plain(study)}** will be gone for good.")
    with st.form("delete-study", border=False):
        typed = st.text_input("Type its name to confirm")
        if st.form_submit_button("Delete for good", type="primary"):
            if names.key(typed) == names.key(study):
                studies.delete_study(study)
                rerun_saying(f"Deleted {study}.")
            st.error("That is not its name.")


@st.dialog("Withdraw a participant")
def withdraw(study: str) -> None:
    st.write(
        "Their photos, results and reviews will be gone for good, and later imports will leave "
        "them out. Models that learned from them are retired. Your own backups and exports are "
        "not changed."
    )
    with st.form("withdraw", border=False):
        code = st.selectbox("Participant", browsing.participants(study), None)
        typed = st.text_input("Type their code to confirm")
        if st.form_submit_button("Withdraw for good", type="primary"):
            if code and names.key(typed) == names.key(code):
                with errors_shown(), st.spinner("Removing every trace"):
                    rerun_saying(str(privacy.withdraw(study, code)))
            else:
                st.error("That is not their code.")
