"""Photo bytes to upright sRGB pixels and back. No camera tag survives the trip."""

import io
import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError

from foodseg.errors import FoodsegError

pillow_heif.register_heif_opener()
Image.core.set_blocks_max(8)  # of 16 MB; fresh memory for each photo costs a quarter of an import
# Pillow warns of odd tags, which are dropped anyway, and of sizes that MAX_PIXELS rules on.
warnings.filterwarnings("ignore", module=r"PIL\.")

FORMATS = ("JPEG", "PNG", "HEIF", "WEBP")
MAX_PIXELS = 120_000_000
MIN_SIDE, MAX_SIDE = 16, 30_000
QUARTER_TURNS = (5, 6, 7, 8)
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_SRGB = ImageCms.createProfile("sRGB")


@dataclass(frozen=True)
class DecodedPhoto:
    image: Image.Image  # upright RGB without tags; smaller than `size` if that was asked for
    size: tuple[int, int]  # upright width and height
    orientation: int  # the EXIF orientation that has been applied
    taken_at: datetime | None  # the camera's local time


def decode_photo(data: bytes, longest_side: int | None = None) -> DecodedPhoto:
    """Decode a JPEG, PNG, HEIC or WebP file, reduced to `longest_side` if that is given."""
    with opened_picture(data, FORMATS, "a JPEG, PNG, HEIC or WebP photo") as source:
        exif = source.getexif()
        tagged = exif.get(ExifTags.Base.Orientation)
        orientation = int(tagged) if tagged in _TURNS else 1
        taken_at = _time_taken(exif)
        width, height = source.size
        if min(width, height) < MIN_SIDE:
            raise FoodsegError(f"At {width}×{height} pixels it is too small to show a meal.")
        wanted = reduced_size(source.size, longest_side or MAX_SIDE)
        source.draft(None, wanted)  # JPEG decodes several times faster at a fraction of its size
        image = _in_srgb(source)
        turned_by_decoder = source.info.get("original_orientation")  # HEIC
    if image.size != wanted:
        image = image.resize(wanted, Image.Resampling.HAMMING, reducing_gap=2)
    image.info = {}
    size = (height, width) if orientation in QUARTER_TURNS else (width, height)
    applied = int(turned_by_decoder) if turned_by_decoder in _TURNS else orientation
    return DecodedPhoto(upright(image, orientation), size, applied, taken_at)


def upright(image: Image.Image, orientation: int) -> Image.Image:
    """Pillow's `exif_transpose` also rewrites the tags, which fails on some cameras' own."""
    return image.transpose(_TURNS[orientation]) if orientation in _TURNS else image


def encode_jpeg(image: Image.Image, quality: int = 90) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=quality)
    return buffer.getvalue()


def reduced_size(size: tuple[int, int], longest_side: int) -> tuple[int, int]:
    """The same shape, no longer than `longest_side` either way."""
    scale = min(1.0, longest_side / max(size))
    return math.ceil(size[0] * scale - 1e-6), math.ceil(size[1] * scale - 1e-6)


@contextmanager
def opened_picture(data: bytes, formats: Sequence[str], kind: str) -> Iterator[Image.Image]:
    """Open a picture of a size that we accept, and put any decoding failure in plain words."""
    too_large = FoodsegError(
        f"It is larger than {MAX_PIXELS // 10**6} megapixels or {MAX_SIDE:,} pixels a side."
    )
    try:
        with Image.open(io.BytesIO(data), formats=list(formats)) as image:
            if image.width * image.height > MAX_PIXELS or max(image.size) > MAX_SIDE:
                raise too_large
            yield image
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise FoodsegError(f"It is not {kind}." if data else "The file is empty.") from None
    except (FoodsegError, MemoryError):
        raise
    except Exception as error:  # Pillow's decoders raise errors of every kind
        raise FoodsegError("The file is damaged or incomplete.") from error


def _in_srgb(source: Image.Image) -> Image.Image:
    image = source
    if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")
    if profile_bytes := source.info.get("icc_profile"):
        # A broken profile is no reason to lose a meal.
        with suppress(ImageCms.PyCMSError, OSError):
            profile = ImageCms.ImageCmsProfile(io.BytesIO(profile_bytes))
            if "sRGB" not in (profile.profile.profile_description or ""):
                image = ImageCms.profileToProfile(image, profile, _SRGB, outputMode="RGB") or image
    return image.convert("RGB")


def _time_taken(exif: Image.Exif) -> datetime | None:
    text = exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.DateTimeOriginal)
    try:
        return datetime.strptime(str(text).strip("\0 "), "%Y:%m:%d %H:%M:%S")
    except ValueError:
        return None
