import streamlit as st

from foodseg.names import counted, tidy
from foodseg.study import browsing, jobs, studies
from foodseg.study.access.actors import current_actor
from foodseg.study.browsing import PhotoDetails, PhotoFilter
from foodseg.study.importing import import_plan
from foodseg.ui import activity, frame
from foodseg.ui.details_form import ask_details
from foodseg.ui.import_preview import ask_plan
from foodseg.ui.import_report import show_report
from foodseg.ui.messages import errors_shown, progress_shown
from foodseg.ui.photo_cards import show_cards

LATEST = 8


def show_latest(study: str) -> None:
    if latest := browsing.photo_page(study, PhotoFilter(), 0, LATEST):
        st.subheader("Latest photos", anchor=False)
        show_cards(study, latest)


study = frame.current_study()
batch = st.session_state.setdefault("batch", 0)  # new keys empty the fields after an import

with st.container(horizontal=True, vertical_alignment="bottom"):
    st.title("Add photos")
    kind = st.segmented_control(
        "What to add", ["Files or a zip", "A folder"], default="Files or a zip", required=True,
        label_visibility="collapsed",
    )  # fmt: skip
files = st.file_uploader(
    "Drop meal photos here: JPEG, PNG, HEIC or WebP",
    accept_multiple_files="directory" if kind == "A folder" else True,
    help="A folder or zip may also hold `manifest.csv`, and masks or COCO, LabelMe or YOLO files.",
    key=f"files-{batch}-{kind}",
)

if files:
    own = None if study and studies.is_drawn(study) and current_actor().admin else study
    name = own or st.text_input("Name of the new study", "My study")
    details = ask_details(own, PhotoDetails(), f"upload-{batch}", "If empty, the camera's date.")
    st.caption("All four are optional, and apply to every photo that no manifest describes.")
    with errors_shown():
        plan = ask_plan(files, details, f"upload-{batch}")
        if plan and st.button(f"Add and analyse {counted(len(files), 'file')}", type="primary"):
            with progress_shown() as progress:
                report = import_plan(name, plan, progress)
            if report.added or report.already_there:
                jobs.start_analysis(name)
            st.session_state.update(batch=batch + 1, imported=(own, report))
            frame.switch_to(tidy(name))
            st.rerun()
elif (imported := st.session_state.get("imported")) and imported[0] in (study, None):
    show_report(imported[1])

if study:
    activity.live(study, show_latest)
frame.mention_downloads()
