"""Photos as a grid of thumbnails, each of which opens its own page."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from foodseg.names import day_in_words
from foodseg.study.photo_views import PhotoView
from foodseg.ui.messages import errors_shown, link_to, plain

_MOST_FOODS = 6


def show_cards(study: str, photos: Sequence[PhotoView], min_width: int = 230) -> None:
    with st.grid(min_column_width=min_width):
        for photo in photos:
            with st.container(key=f"card-{photo.id}", gap="xsmall"):
                with errors_shown():
                    st.image(photo.thumbnail(), width="stretch", alt=f"Thumbnail of {photo.name}")
                link = {"study": study, "id": str(photo.id)}
                link_to("photo", plain(photo.name), **link)
                st.html(f'<p class="fs-details">{escape(describe(photo))}</p>{_foods(photo)}')


def describe(photo: PhotoView) -> str:
    details, taken = photo.details, photo.details.taken
    day = day_in_words(taken.day if taken else None)
    clock = f"{taken.clock:%H:%M}" if taken and taken.clock else None
    phase = details.phase and f"{details.phase} eating"
    return " · ".join(
        filter(None, (details.participant, details.meal, phase, day, clock, photo.review))
    )


def _foods(photo: PhotoView) -> str:
    if not photo.items:
        status = "Not analysed yet" if photo.items is None else "No food found"
        return f'<p class="fs-details"><i>{status}</i></p>'
    marks = list(dict.fromkeys(item.mark for item in photo.items))
    chips = [
        f'<li><span style="background:{mark.colour}"></span>{escape(mark.name)}</li>'
        for mark in marks[:_MOST_FOODS]
    ]
    more = f"<li>and {len(marks) - _MOST_FOODS} more</li>" if len(marks) > _MOST_FOODS else ""
    return f'<ul class="fs-foods">{"".join(chips)}{more}</ul>'
