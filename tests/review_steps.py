"""Review a meal as the desk does."""

import uuid

from foodseg.study import desk
from foodseg.study.revising import Edit, save_edit

PEAS, CARROTS, BEANS = 2, 3, 4


def opened(meal=1, reviewer="Ann", study="s"):
    return desk.open_meal(study, meal, reviewer, "waiting", "day")


def edit_of(meal, author="Ann", rename=None, **state):
    photo = meal["photos"][0]
    items = [
        item | {"food": rename[item["food"]], "confirmed": True}
        if item["food"] in (rename or {})
        else item
        for item in photo["state"]["items"]
    ]
    return Edit(
        **{key: photo[key] for key in ("parent", "sha256", "start")},
        key=uuid.uuid4().hex,
        second=meal["second"],
        author=author,
        action="Edited",
        seconds=4,
        state=photo["state"] | {"items": items} | state,
    )


def review(meal, author="Ann", study="s", **changes):
    edit = edit_of(opened(meal, author, study), author, **changes)
    return save_edit(study, meal, edit)
