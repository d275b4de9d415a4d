from foodseg.study import studies
from foodseg.ui import frame
from foodseg.ui.desk.component import show_desk
from foodseg.ui.messages import stop_with

study = frame.require_study()
summary = studies.summarise(study)
if not summary.photos:
    stop_with("This study has no photos to review yet.", "upload", "Add photos")
show_desk(study, frame.reviewer(), summary.analysed)
