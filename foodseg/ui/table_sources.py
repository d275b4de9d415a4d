"""The food tables that a study uses, and ways to add more."""

from itertools import groupby

import streamlit as st

from foodseg.formats.sources import from_uploads
from foodseg.study.intake import tables
from foodseg.ui.messages import errors_shown, plain, progress_shown, rerun_saying


def show_tables(study: str) -> None:
    every, ours = tables.releases(study)
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("In this study", anchor=False)
        if "FNDDS" not in ours:
            st.write(
                "Energy and macronutrients of about 250 everyday foods are built in, from USDA's "
                "FNDDS 2021-2023. The full tables add 5,000 foods, 61 nutrients, household "
                "measures and food groups."
            )
        for source, found in groupby(every, lambda table: table.source):
            _choose_release(
                study,
                source,
                {t.id: t.release for t in found},
                ours[source].id if source in ours else None,
            )
    with right:
        st.subheader("Add a table", anchor=False)
        if st.button("Download FNDDS and FPED from USDA", icon=":material/cloud_download:"):
            with errors_shown(), progress_shown() as progress:
                rerun_saying(str(tables.download_usda(study, progress, switch=False)))
        with st.form("tables", clear_on_submit=True, border=False):
            files = st.file_uploader(
                "Or pick USDA's workbooks, or a table of your own",
                accept_multiple_files=True,
                max_upload_size=50,
                help="Your own needs `name`, and columns for 100 g such as `Energy (kcal)`.",
            )
            if st.form_submit_button("Import") and files:
                with errors_shown(), progress_shown() as progress:
                    sources = from_uploads((file.name, file.getvalue()) for file in files)
                    report = tables.import_sources(sources, study, progress, switch=False)
                    rerun_saying(" ".join([str(report), *report.notes]))


def _choose_release(study: str, source: str, releases: dict[int, str], in_use: int | None) -> None:
    at = list(releases).index(in_use) if in_use else None
    chosen = st.selectbox(plain(source), releases, at, releases.__getitem__, placeholder="Not used")
    if chosen and chosen != in_use:
        st.warning("The nutrients of every meal, past ones too, will then come from this release.")
        if st.button(plain(f"Use {source} {releases[chosen]}"), type="primary"):
            tables.use_table(study, chosen)
            st.rerun()
