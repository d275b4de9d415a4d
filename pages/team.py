from functools import partial

import streamlit as st

from foodseg.study.access.actors import current_actor
from foodseg.ui import frame
from foodseg.ui.access import team_views

st.title("Team")
study, actor = frame.current_study(), current_actor()
sections = {
    "In this study": study and actor.account_id and partial(team_views.show_members, study),
    "Accounts": actor.admin and team_views.show_accounts,
    "Audit log": lambda: team_views.show_audit(study, actor.admin),
}
shown = {title: show for title, show in sections.items() if callable(show)}
for tab, show in zip(
    st.tabs(list(shown), on_change="rerun", key="team-tab"), shown.values(), strict=True
):
    if tab.open:
        with tab:
            show()
