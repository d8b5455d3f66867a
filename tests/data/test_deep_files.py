"""Files that other libraries wrote, read with the images extra and with Pillow alone."""

import sys
from itertools import product

import numpy as np
import pytest
from PIL import Image

from tests.support import noise
from texref import ImageError, read_image
from texref.data.images import image_shape

tifffile = pytest.importorskip("tifffile")
imagecodecs = pytest.importorskip("imagecodecs")
pytestmark = pytest.mark.filterwarnings("ignore:::PIL")

BANDS = noise(20, 37, 5)
BANDS[0, :2] = [[0], [255]]
PICTURE, RGB, OPAQUE = BANDS[..., 1], BANDS[..., :3], np.full((20, 37), 255, np.uint8)
STACK = np.moveaxis(BANDS, 2, 0)


def luma(rgb):
    return (rgb.astype(int) @ [19595, 38470, 7471] + 32768) >> 16


def widened(values, kind):
    """Return bytes as another kind of number, and the range that this kind needs."""
    if kind.startswith("f"):
        return (values / 255).astype(kind), None
    low, high = int(np.iinfo(kind).min), int(np.iinfo(kind).max)
    if kind == "i8":  # NumPy's default, holding bytes.
        low, high = 0, 255
    wide = (values.astype(np.int64) * ((high - low) // 255) + low).astype(kind)
    return wide, None if kind in ("u1", "u2") else (low, high)


@pytest.fixture
def check(monkeypatch):
    """Pillow alone gives the right bytes or, unless the form is listed, asks for the extra."""

    def both_ways(path, expected, listed=False, **options):
        assert np.array_equal(read_image(path, **options), expected), path.name
        assert sorted(image_shape(path, options.get("page"))) == sorted(expected.shape)
        with monkeypatch.context() as patch:
            patch.setitem(sys.modules, "texref.data.decoding.extra", None)
            patch.delattr("texref.data.decoding.extra", raising=False)
            try:
                assert np.array_equal(read_image(path, **options), expected), path.name
            except ImageError as error:
                assert not listed, error
                assert "texref[images]" in str(error)
                assert "damaged" not in str(error)

    return both_ways


ALL, USUAL = ["u1", "u2", "u4", "i1", "i2", "i4", "i8", "f2", "f4", "f8"], ["u1", "u2", "f4"]
# The samples, their model and extra samples, the picture, all kinds, and the kinds that are listed.
MODELS = {
    "grey": (PICTURE, "minisblack", None, PICTURE, ALL, "u1 u2 u4 i2 i4 f4"),
    "white is zero": (255 - PICTURE, "miniswhite", None, PICTURE, USUAL, "u1"),
    "grey and alpha": (np.dstack([PICTURE, OPAQUE]), "minisblack", [2], PICTURE, USUAL, "u1"),
    "two bands": (BANDS[..., :2], "minisblack", [0], PICTURE, USUAL, ""),
    "five bands": (BANDS, "minisblack", [0] * 4, PICTURE, USUAL, ""),
    "colour": (RGB, "rgb", None, luma(RGB), [*USUAL, "f8"], "u1 u2"),
    "colour and alpha": (np.dstack([RGB, OPAQUE]), "rgb", [2], luma(RGB), USUAL, "u1 u2"),
    "premultiplied": (np.dstack([RGB, OPAQUE]), "rgb", [1], luma(RGB), USUAL, "u1 u2"),
    "colour and infrared": (BANDS[..., :4], "rgb", [0], luma(RGB), USUAL, "u1 u2"),
    "inks": (np.dstack([255 - RGB, 255 - OPAQUE]), "separated", None, luma(RGB), USUAL, "u1 u2"),
}


@pytest.mark.parametrize("model", MODELS)
def test_a_tiff_in_every_layout(tmp_path, check, model):
    samples, photometric, extras, expected, kinds, listed = MODELS[model]
    for kind, order, packing, planes in product(kinds, "<>", [None, "lzw"], [False, True]):
        if planes and samples.ndim == 2:
            continue
        values, value_range = widened(np.moveaxis(samples, 2, 0) if planes else samples, kind)
        path = tmp_path / f"{kind}-{order == '<'}-{packing}-{planes}.tif"
        tifffile.imwrite(
            path, values, photometric=photometric, extrasamples=extras, byteorder=order,
            compression=packing, planarconfig=(samples.ndim > 2 and 1 + planes) or None,
            tile=(16, 16) if order == ">" else None,
        )  # fmt: skip
        plain = kind in listed and order == "<" and not planes
        check(path, expected, plain, value_range=value_range, page=2)


@pytest.mark.parametrize("packing", ["zlib", "packbits", "zstd", "lzma", "png", "jpeg2000", "jpeg"])
def test_a_tiff_in_any_compression(tmp_path, check, packing):
    tifffile.imwrite(tmp_path / "a.tif", RGB, compression=packing)
    expected = luma(tifffile.imread(tmp_path / "a.tif"))
    check(tmp_path / "a.tif", expected, packing in ("zlib", "packbits", "jpeg"))


def test_a_ycbcr_tiff_is_read_only_if_compressed(tmp_path, check):
    values = np.dstack([PICTURE, OPAQUE // 2 + 1, OPAQUE // 2 + 1])
    options = {"photometric": "ycbcr", "subsampling": (1, 1)}
    tifffile.imwrite(tmp_path / "a.tif", values, compression="lzw", **options)
    check(tmp_path / "a.tif", PICTURE, listed=True)
    for samples in (values, widened(values, "u2")[0]):
        tifffile.imwrite(tmp_path / "a.tif", samples, **options)
        with pytest.raises(ImageError, match=r"YCbCr\. Save it as"):
            read_image(tmp_path / "a.tif")


def jp2_with_box(path, samples, kind, content):
    """Write a JPEG 2000 file with one more box in its header (ISO 15444-1, I.5.3)."""
    options = {"codecformat": "jp2", "reversible": True, "planar": False, "mct": False}
    data = imagecodecs.jpeg2k_encode(np.ascontiguousarray(samples), **options)
    data = data.replace(kind, b"free", 1)  # Some encoders write their own, and two are invalid.
    start = data.index(b"jp2h") - 4
    end = start + int.from_bytes(data[start : start + 4])
    box = (8 + len(content)).to_bytes(4) + kind + content
    header = (end - start + len(box)).to_bytes(4) + data[start + 4 : end] + box
    path.write_bytes(data[:start] + header + data[end:])
    return path


def test_jpeg_2000_may_store_its_channels_in_any_order(tmp_path, check):
    # A count, then for each channel its number, whether it is alpha, and its colour from 1.
    orders = [
        (RGB[..., ::-1], [3, 0, 0, 3, 1, 0, 2, 2, 0, 1]),
        (np.dstack([OPAQUE, RGB]), [4, 0, 1, 0, 1, 0, 1, 2, 0, 2, 3, 0, 3]),
    ]
    for samples, numbers in orders:
        content = np.array(numbers, ">u2").tobytes()
        check(jp2_with_box(tmp_path / "a.jp2", samples, b"cdef", content), luma(RGB))


def test_jpeg_2000_with_a_palette_is_refused(tmp_path):
    palette = b"\1\0\1\7" + bytes(range(255, -1, -1))
    with pytest.raises(ImageError, match=r"palette.*Save it as"):
        read_image(jp2_with_box(tmp_path / "a.jp2", PICTURE, b"pclr", palette))


def test_16_bit_colour_in_a_narrow_band_needs_its_range(tmp_path, check):
    tifffile.imwrite(tmp_path / "a.tif", RGB.astype(np.uint16) * 2 + 29000)
    with pytest.raises(ImageError, match=r"29000 to 29510.*--range"):
        read_image(tmp_path / "a.tif")
    check(tmp_path / "a.tif", luma(RGB), value_range=(29000, 29511))


@pytest.mark.parametrize("white", [255, 65535])
def test_a_colour_map_of_bytes_or_of_16_bits(tmp_path, check, white):
    colours = np.tile(np.arange(255, -1, -1, dtype=np.uint16) * (white // 255), (3, 1))
    for packing in (None, "png"):
        tifffile.imwrite(tmp_path / "a.tif", 255 - PICTURE, colormap=colours, compression=packing)
        check(tmp_path / "a.tif", PICTURE, listed=not packing)


STACKS = {
    "pages": {},
    "ImageJ, one directory": {"imagej": True, "truncate": True, "byteorder": ">"},
    "tifffile, one directory": {"truncate": True},
    "OME": {"ome": True},
    "volume": {"volumetric": True},
    "bands": {"photometric": "minisblack", "planarconfig": "separate", "compression": "zlib"},
}


@pytest.mark.parametrize("form", STACKS)
def test_a_stack_needs_its_page_and_is_never_read_in_part(tmp_path, check, form):
    path = tmp_path / "stack.tif"
    tifffile.imwrite(path, widened(STACK, "u2")[0], **STACKS[form])
    for page in (None, 6):
        with pytest.raises(ImageError, match=r"stack of 5 .*--page"):
            read_image(path, page=page)
    for page in (1, 2, 5):
        check(path, STACK[page - 1], form in ("pages", "OME"), page=page)
    path.write_bytes(path.read_bytes()[: STACK.size])
    for page in (None, 5):
        with pytest.raises(ImageError, match=r"truncated|--page"):
            read_image(path, page=page)


@pytest.mark.parametrize("hidden", [0, 3])
def test_a_mask_is_transparency_and_an_overview_is_no_page(tmp_path, check, hidden):
    valid = np.tile(np.arange(37) >= hidden, (20, 1))
    with tifffile.TiffWriter(tmp_path / "geo.tif") as writer:
        writer.write(PICTURE, metadata=None)
        writer.write(PICTURE[::2, ::2], subfiletype=1, metadata=None)
        writer.write(valid, subfiletype=4, photometric="mask", metadata=None)
    check(tmp_path / "geo.tif", np.where(valid, PICTURE, 9), background=9 if hidden else None)


def test_a_float64_tiff_is_turned_upright(tmp_path, check):
    tifffile.imwrite(tmp_path / "a.tif", np.rot90(PICTURE) / 255, extratags=[(274, "H", 1, 6)])
    check(tmp_path / "a.tif", PICTURE)


@pytest.mark.parametrize("ending", ["jp2", "j2k"])
@pytest.mark.parametrize("bits", [8, 9, 12, 16])
def test_jpeg_2000_states_its_own_depth(tmp_path, check, ending, bits):
    path = tmp_path / f"a.{ending}"
    for samples, expected in [(PICTURE, PICTURE), (RGB, luma(RGB)), (BANDS, PICTURE)]:
        values = samples if bits == 8 else widened(samples, "u2")[0] >> 16 - bits
        options = {"codecformat": ending, "bitspersample": bits, "reversible": True}
        path.write_bytes(imagecodecs.jpeg2k_encode(values, planar=False, **options))
        listed = (samples is PICTURE and bits != 9) or (samples is RGB and bits == 8)
        check(path, expected, listed, page=2)


@pytest.mark.parametrize("ending", ["jp2", "png", "tif"])
def test_12_bits_in_16_bit_colour_need_their_range(tmp_path, check, ending):
    path, values = tmp_path / f"a.{ending}", RGB.astype(np.uint16) * 16
    values[0, 1] = 65535  # A hot pixel.
    write = tifffile.imwrite if ending == "tif" else imagecodecs.imwrite
    write(path, values, **({"reversible": True} if ending == "jp2" else {}))
    with pytest.raises(ImageError, match=r"--range.*0 4095"):
        read_image(path)
    check(path, luma(RGB), value_range=(0, 4095))


@pytest.mark.parametrize("kind", USUAL)
def test_deep_transparency_blends(tmp_path, check, kind):
    values = widened(np.uint8([[[200, 0], [200, 255], [200, 128]]]), kind)[0]
    tifffile.imwrite(tmp_path / "a.tif", values, photometric="minisblack", extrasamples=[2])
    check(tmp_path / "a.tif", np.array([[100, 200, 150]]), background=100)


def test_a_sound_file_that_is_not_read_is_not_called_damaged(tmp_path):
    Image.new("LAB", (4, 4)).save(tmp_path / "lab.tif")
    tifffile.imwrite(tmp_path / "complex.tif", PICTURE * 1j)
    for name, words in [("lab.tif", "CIELAB"), ("complex.tif", "complex128")]:
        with pytest.raises(ImageError, match=f"does not read .*{words}"):
            read_image(tmp_path / name)


def test_the_limit_holds_before_decoding(tmp_path):
    path = tmp_path / "large.tif"
    tifffile.imwrite(path, np.zeros((4, 4)))
    with tifffile.TiffFile(path, mode="r+b") as tiff:
        for name in ("ImageWidth", "ImageLength"):
            tiff.pages[0].tags[name].overwrite(13000)
    with pytest.raises(ImageError, match="limit of 160,000,000 pixels"):
        read_image(path)
