"""A page of markers to print and cut out."""

import io

import numpy as np
from PIL import Image, ImageDraw

from foodseg.vision.marker import SQUARES

_DOTS_A_MM = 20
_PAGE = 190, 255  # millimetres, which fits A4 and Letter
_HEAD = 30


def marker_pdf(square_mm: float) -> bytes:
    square = round(square_mm * _DOTS_A_MM)
    board = np.indices(SQUARES[::-1]).sum(axis=0) % 2 == 1
    card = Image.fromarray(
        np.pad(board, 1, constant_values=True).repeat(square, 0).repeat(square, 1)
    )
    ImageDraw.Draw(card).rectangle((0, 0, card.width - 1, card.height - 1), outline=0, width=2)
    page = Image.new("1", (_PAGE[0] * _DOTS_A_MM, _PAGE[1] * _DOTS_A_MM), 1)
    draw, margin = ImageDraw.Draw(page), 4 * _DOTS_A_MM
    advice = (
        f"foodseg marker, {square_mm:g} mm squares. Print at 100%: the bar must be 100 mm long."
    )
    draw.text((margin, margin), advice, 0, font_size=4 * _DOTS_A_MM)
    draw.rectangle((margin, 3 * margin, margin + 100 * _DOTS_A_MM - 1, 3.5 * margin), 0)
    for top in range(_HEAD * _DOTS_A_MM, page.height - card.height + 1, card.height + margin):
        for left in range(margin, page.width - card.width + 1, card.width + margin):
            page.paste(card, (left, top))
    buffer = io.BytesIO()
    page.save(buffer, "PDF", resolution=25.4 * _DOTS_A_MM)
    return buffer.getvalue()
