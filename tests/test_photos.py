import io
from datetime import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from drawn_meals import draw_meal
from foodseg import FoodsegError
from foodseg.formats.masks import decode_mask, encode_mask
from foodseg.formats.photos import decode_photo, encode_jpeg
from support import AS_STORED, camera_tags, encoded

PHOTO, MASK = draw_meal(0)


def difference(image, pixels):
    return np.abs(np.asarray(image).astype(int) - pixels).mean()


@pytest.mark.parametrize("orientation", AS_STORED)
@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "HEIF"])
def test_photos_come_out_upright_and_without_tags(format, orientation):
    stored = AS_STORED[orientation](PHOTO).copy()
    decoded = decode_photo(encoded(stored, format, exif=camera_tags(orientation)))
    assert decoded.size == (480, 360)
    assert difference(decoded.image, PHOTO) < 4
    assert decoded.taken_at == datetime(2027, 2, 3, 18, 45)
    assert not Image.open(io.BytesIO(encode_jpeg(decoded.image))).getexif()


def test_a_reduced_photo_remembers_its_upright_size():
    decoded = decode_photo(encoded(np.rot90(PHOTO).copy(), exif=camera_tags(6)), 120)
    assert (decoded.size, decoded.image.size) == ((480, 360), (120, 90))


def test_sixteen_bit_grey_is_scaled_not_clipped():
    image = decode_photo(encoded(np.full((20, 20), 0x8000, np.uint16), "PNG")).image
    assert image.getpixel((0, 0)) == (128, 128, 128)


def test_transparency_becomes_white():
    image = decode_photo(encoded(np.zeros((20, 20, 4), np.uint8), "PNG")).image
    assert image.getpixel((0, 0)) == (255, 255, 255)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"lunch was good", "not a JPEG"),
        (encoded(PHOTO)[:5000], "damaged"),
        (encoded(PHOTO[:5, :5]), "too small"),
        (encoded(np.zeros((16, 30_001), bool), "PNG"), "larger than"),
    ],
    ids=["empty", "text", "cut short", "tiny", "huge"],
)
def test_a_bad_photo_is_refused_with_its_cause(data, cause):
    with pytest.raises(FoodsegError, match=cause):
        decode_photo(data)


@given(
    st.sampled_from(["JPEG", "PNG", "WEBP"]), st.integers(0, 400), st.binary(min_size=1, max_size=8)
)
def test_damage_gives_a_photo_or_a_plain_message(format, at, noise):
    data = encoded(PHOTO[:48, :64], format, exif=camera_tags(6))
    try:
        assert decode_photo(data[:at] + noise + data[at + len(noise) :]).image.mode == "RGB"
    except FoodsegError as error:
        assert str(error).endswith(".")


@pytest.mark.parametrize("largest", [1, 255, 256, 60_000])
def test_masks_keep_their_ids(largest):
    mask = np.array([[0, 1], [largest, 0]], np.uint16)
    assert np.array_equal(decode_mask(encode_mask(mask)), mask)


def test_a_palette_mask_gives_its_indices():
    image, buffer = Image.fromarray(MASK), io.BytesIO()
    image.putpalette(np.random.default_rng(0).bytes(768))
    image.save(buffer, "PNG")
    assert np.array_equal(decode_mask(buffer.getvalue()), MASK)
