from foodseg.study import browsing, studies
from foodseg.ui import frame
from foodseg.ui.desk.component import show_desk
from foodseg.ui.messages import stop_with

study = frame.require_study()
if not browsing.photo_names(study, 1):
    stop_with("This study has no photos to review yet.", "upload", "Add photos")
show_desk(study, frame.reviewer(), studies.count_analysed(study))
