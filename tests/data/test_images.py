import struct
import sys
import zlib

import numpy as np
import pytest
from PIL import Image

from tests.support import noise, python, save
from texref import ImageError, read_image, to_grey

PICTURE = noise(12, 17).clip(0, 254)
PICTURE[0, :2] = 0, 255
GREY, WIDE = Image.fromarray(PICTURE), PICTURE.astype(np.uint16)


@pytest.fixture(autouse=True)
def _without_the_extra(monkeypatch):
    """Everything here holds with Pillow alone."""
    monkeypatch.setitem(sys.modules, "texref.data.decoding.extra", None)
    monkeypatch.delattr("texref.data.decoding.extra", raising=False)


def png(width, height, depth, colour, rows=b"", **chunks):
    """Write the forms of PNG that Pillow reads and does not write."""
    header = struct.pack(">IIBBBBB", width, height, depth, colour, 0, 0, 0)
    parts = {"IHDR": header, **chunks, "IDAT": zlib.compress(rows), "IEND": b""}
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + body + struct.pack(">I", zlib.crc32(body))
        for name, data in parts.items()
        for body in [name.encode() + data]
    )


def rgb16(values, **chunks):
    rows = b"".join(b"\0" + np.repeat(row, 3).astype(">u2").tobytes() for row in values)
    return png(17, 12, 16, 2, rows, **chunks)


def pgm(values, maxval):
    return b"P5 17 12 %d\n" % maxval + values.astype(">u2" if maxval > 255 else "u1").tobytes()


def sun(kind, data, colours=b"", width=17):
    header = (0x59A66A95, width, 12, 8, len(data), kind, bool(colours), len(colours))
    return struct.pack(">8I", *header) + colours + data


def shuffled_palette():
    order = np.random.default_rng(0).permutation(256).astype(np.uint8)
    image = Image.fromarray(np.argsort(order).astype(np.uint8)[PICTURE])
    image.putpalette(np.repeat(order, 3).tobytes())
    return image


def with_tags(tags):
    exif = Image.Exif()
    exif.update(tags)
    return exif


def write(tmp_path, name, content, options=None):
    if isinstance(content, bytes):
        (tmp_path / name).write_bytes(content)
        return tmp_path / name
    return save(content, tmp_path / name, **options or {})


PADDED = np.pad(PICTURE, [(0, 0), (0, 1)])
SAME = {
    **{f"plain.{ending}": (GREY,) for ending in ("png", "tif", "bmp", "pgm", "gif", "tga")},
    "lossless.webp": (GREY, {"lossless": True}),
    "lzw.tif": (GREY, {"compression": "tiff_lzw"}),
    "misnamed.jpg": (GREY, {"format": "PNG"}),
    "ascii.pgm": (b"P2\n# a comment\n17 12\n255\n" + " ".join(map(str, PICTURE.ravel())).encode(),),
    "x257.png": (WIDE * 257,),
    "x256.png": (WIDE * 256,),
    "x257.tif": (WIDE * 257,),
    "deflate16.tif": (WIDE * 257, {"compression": "tiff_adobe_deflate"}),
    "big-endian.tif": ((WIDE * 257).astype(">u2"),),
    "x257.pgm": (pgm(WIDE * 257, 65535),),
    "max4095.pgm": (pgm(np.rint(PICTURE * (4095 / 255)), 4095),),
    "rgb.png": (GREY.convert("RGB"),),
    "rgb16.png": (rgb16(WIDE * 257),),
    "opaque.png": (GREY.convert("RGBA"),),
    "opaque-grey.png": (GREY.convert("LA"),),
    "unused-transparent-colour.png": (GREY.convert("RGB"), {"transparency": (1, 2, 3)}),
    "palette.png": (shuffled_palette(),),
    "palette.gif": (shuffled_palette(),),
    "palette.tif": (shuffled_palette(),),
    "palette-alpha.tif": (shuffled_palette().convert("PA"),),
    "colour.jp2": (GREY.convert("RGB"),),
    "x257.jp2": (WIDE * 257,),
    "x257.ppm": (b"P6 17 12 # deep\n65535 " + np.repeat(WIDE * 257, 3).astype(">u2").tobytes(),),
    "overshoot.tif": (np.float32(PICTURE / 255 * 1.000001),),
    "cmyk.tif": (GREY.convert("CMYK"),),
    "float.tif": (np.float32(PICTURE / 255),),
    "white-is-zero.tif": (GREY, {"tiffinfo": {262: 0}}),
    "plain.ras": (sun(1, PADDED.tobytes()),),
    "mapped.ras": (sun(1, (255 - PADDED).tobytes(), bytes(range(255, -1, -1)) * 3),),
}


@pytest.mark.parametrize("name", SAME)
def test_one_picture_in_many_forms(tmp_path, name):
    pixels = read_image(write(tmp_path, name, *SAME[name]))
    assert pixels.dtype == np.uint8
    assert np.array_equal(pixels, PICTURE)


STORED = {
    2: np.fliplr, 3: lambda a: np.rot90(a, 2), 4: np.flipud, 5: np.transpose,
    6: np.rot90, 7: lambda a: np.rot90(a, 2).T, 8: lambda a: np.rot90(a, -1),
}  # fmt: skip


@pytest.mark.parametrize("orientation", STORED)
@pytest.mark.parametrize("name", ["8.png", "16.png", "8.tif", "16.tif"])
def test_orientation(tmp_path, name, orientation):
    stored = STORED[orientation](WIDE * 257 if "16" in name else PICTURE).copy()
    path = save(stored, tmp_path / name, exif=with_tags({274: orientation}))
    assert np.array_equal(read_image(path), PICTURE)


def test_a_phones_jpeg_with_a_preview_is_its_first_picture_upright(tmp_path):
    ramp = np.tile(np.arange(0, 240, 10, dtype=np.uint8), (16, 1))
    more = {
        "save_all": True,
        "append_images": [GREY.copy()],
        "exif": with_tags({274: 6}),
        "quality": 95,
    }
    path = save(np.rot90(ramp).copy(), tmp_path / "phone.jpg", format="MPO", **more)
    assert np.abs(read_image(path) - ramp.astype(int)).max() <= 2


HOT = np.where(PICTURE == 255, 65535, WIDE * 16).astype(np.uint16)
TWO_PAGES = {"save_all": True, "append_images": [GREY.copy()]}
AMBIGUOUS = {
    "12in16.png": ((WIDE * 16,), "--range.*0 4095", {"value_range": (0, 4095)}),
    "14in16.tif": ((WIDE * 64 + 5,), "--range.*0 16383", {"value_range": (0, 16383)}),
    "8in16.png": ((WIDE,), "--range.*0 255", {"value_range": (0, 255)}),
    "12in16.pgm": ((pgm(WIDE * 16, 65535),), "--range", {"value_range": (0, 4095)}),
    "hot-pixel.png": ((HOT,), "--range.*0 4095", {"value_range": (0, 4095)}),
    "hot-pixel-14.tif": (
        (np.where(PICTURE == 255, 65535, WIDE * 64).astype(np.uint16),),
        "--range.*0 16383",
        {"value_range": (0, 16383)},
    ),
    "thermal.png": (
        (WIDE * 2 + 29000,),
        "29000 to 29510.*--range",
        {"value_range": (29000, 29511)},
    ),
    "offset-12.tif": ((WIDE * 16 + 32768,), "--range", {"value_range": (32768, 36863)}),
    "narrow-floats.tif": (
        (np.float32(0.5 + PICTURE / 25500),),
        "merge.*--range",
        {"value_range": (0.5, 0.51)},
    ),
    "float255.tif": ((np.float32(PICTURE),), "--range", {"value_range": (0, 255)}),
    "signed.tif": ((np.int32(PICTURE) - 128,), "--range", {"value_range": (-128, 127)}),
    "key.png": ((GREY, {"transparency": 255}), "--background", {"background": 255}),
    "key16.png": ((WIDE * 257, {"transparency": 0}), "--background", {"background": 0}),
    "stack.tif": ((255 - PICTURE, TWO_PAGES), "--page", {"page": 2}),
    "animation.gif": ((255 - PICTURE, TWO_PAGES), "--page", {"page": 2}),
}


@pytest.mark.parametrize("name", AMBIGUOUS)
def test_an_ambiguous_file_names_the_option_that_settles_it(tmp_path, name):
    content, words, option = AMBIGUOUS[name]
    path = write(tmp_path, name, *content)
    with pytest.raises(ImageError, match=f"{name}.*{words}"):
        read_image(path)
    assert np.array_equal(read_image(path, **option), PICTURE)


def test_options_leave_other_files_alone(tmp_path):
    for name in ("plain.png", "max4095.pgm"):
        path = write(tmp_path, name, *SAME[name])
        assert np.array_equal(read_image(path, value_range=(0, 9), background=7, page=3), PICTURE)


def test_a_range_for_other_files_never_makes_floats_black(tmp_path):
    path = save(np.float32(PICTURE / 255), tmp_path / "floats.tif")
    with pytest.raises(ImageError, match="would make black"):
        read_image(path, value_range=(0, 4095))
    assert read_image(path, value_range=(-1, 1)).min() >= 128


def test_a_range_clips_a_few_outliers_but_not_the_picture(tmp_path):
    path = save(np.float32([[-9999, *[50] * 198, 1e30]]), tmp_path / "outliers.tif")
    assert read_image(path, value_range=(0, 100)).tolist() == [[0, *[128] * 198, 255]]
    with pytest.raises(ImageError, match="over 1% outside 0 to 4095"):
        read_image(save(WIDE * 257, tmp_path / "full.png"), value_range=(0, 4095))


def test_a_dark_picture_that_fades_into_highlights_is_not_ambiguous(tmp_path):
    values = np.random.default_rng(0).exponential(3000, (64, 64)).astype(np.uint16)
    assert 0 < np.mean(values >= 2**14) < 0.01
    assert np.array_equal(read_image(save(values, tmp_path / "night.png")), values >> 8)


def test_a_dark_picture_that_was_widened_is_not_ambiguous(tmp_path):
    assert np.array_equal(read_image(save(WIDE // 16 * 257, tmp_path / "dark.png")), PICTURE // 16)


def test_marks_for_no_data_do_not_hide_a_narrow_band(tmp_path):
    path = save(np.pad(WIDE + 29000, 1), tmp_path / "thermal.png")
    with pytest.raises(ImageError, match="would merge"):
        read_image(path)
    assert np.array_equal(read_image(path, value_range=(29000, 29255)), np.pad(PICTURE, 1))


def test_a_pale_picture_that_was_widened_is_not_ambiguous(tmp_path):
    pale = PICTURE // 32 + 200
    for name, values in [("a.png", np.uint16(257) * pale), ("a.tif", np.float32(pale / 255))]:
        assert np.array_equal(read_image(save(values, tmp_path / name)), pale)


def test_transparency_blends_and_hides_what_is_under_it(tmp_path):
    path = save(np.uint8([[[200, 0], [200, 255], [200, 128]]]), tmp_path / "alpha.png")
    assert read_image(path, background=100).tolist() == [[100, 200, 150]]
    four_bits = write(tmp_path, "4.png", png(2, 1, 4, 0, b"\0\xf1", tRNS=b"\0\x0f"))
    assert read_image(four_bits, background=9).tolist() == [[9, 17]]


def test_colour_follows_the_stated_formula(tmp_path):
    colour = noise(20, 20, 3)
    expected = (colour.astype(int) @ [19595, 38470, 7471] + 32768) >> 16
    assert np.array_equal(read_image(save(colour, tmp_path / "colour.png")), expected)
    assert np.array_equal(to_grey(colour), expected)


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "YCbCr", "HSV", "CMYK", "P", "L"])
def test_a_pillow_image_is_taken_in_its_own_colour_model(mode):
    primaries = Image.fromarray(np.uint8([[[255, 0, 0], [0, 255, 0], [0, 0, 255]]]))
    assert np.abs(to_grey(primaries.convert(mode)) - np.array([[76, 150, 29]])).max() <= 1


@pytest.mark.parametrize("mode", ["LAB", "I;16", "F", "RGBa", "RGBA"])
def test_a_pillow_image_with_no_one_grey_is_refused(mode):
    with pytest.raises(ValueError, match=r"mode|transparent"):
        to_grey(Image.new(mode, (2, 2)))


def test_avif_is_read(tmp_path):
    assert (
        np.abs(read_image(save(GREY, tmp_path / "a.avif", quality=100)) - WIDE.astype(int)).max()
        <= 1
    )


def test_a_png_loads_no_other_decoders():
    code = "import sys, texref; texref.sample_image('brick'); print(*sys.modules)"
    assert not {"PIL.TiffImagePlugin", "tifffile"} & set(python(code).split())


NEEDS_EXTRA = r"texref\[images\]: pip install"
REFUSED = {
    "empty.png": ((b"",), "empty"),
    "text.png": ((b"not a picture",), "not in a form"),
    "phone.heic": ((b"\0\0\0\x18ftypheic" + bytes(40),), "HEIC"),
    "cut.png": ((rgb16(WIDE * 257)[:-200],), "truncated"),
    "cut.pgm": ((pgm(PICTURE, 255)[:-9],), "truncated"),
    "nan.tif": ((np.float32([[0, np.nan]]),), "NaN"),
    "lab.tif": ((Image.new("LAB", (4, 4)),), NEEDS_EXTRA),
    "white-is-zero-16.tif": ((WIDE * 257, {"tiffinfo": {262: 0}}), NEEDS_EXTRA),
    "raw.dng": ((GREY, {"format": "TIFF", "tiffinfo": {254: 1}}), "only its preview"),
    "odd.ras": ((sun(2, (PADDED // 2).tobytes()),), "run-length"),
    "12-bit-colour.png": ((rgb16(WIDE * 16),), "16-bit colour.*" + NEEDS_EXTRA),
    "keyed-colour.png": ((rgb16(WIDE * 257, tRNS=bytes(6)),), NEEDS_EXTRA),
    "faint.tif": ((np.float32(PICTURE / 65535),), "would make black"),
    "rare.bmp": (
        (b"BM" + struct.pack("<I4x4I2HI20x", 0, 54, 40, 4, 4, 1, 24, 4),),
        "not in a form",
    ),
    "large.png": ((png(13000, 13000, 8, 0),), "limit of 160,000,000 pixels"),
    "bomb.png": ((png(10**6, 10**6, 8, 0),), "limit of 160,000,000 pixels"),
}


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_the_file_and_the_cause(tmp_path, name):
    content, words = REFUSED[name]
    with pytest.raises(ImageError, match=f"{name}: .*{words}"):
        read_image(write(tmp_path, name, *content))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("ending", ["png", "jpg", "tif", "gif", "bmp", "pgm", "webp"])
def test_a_file_cut_anywhere_is_refused_or_whole(tmp_path, ending):
    path = save(PICTURE, tmp_path / f"cut.{ending}")
    data, whole = path.read_bytes(), read_image(path)
    for length in range(0, len(data), 7):
        path.write_bytes(data[:length])
        try:
            assert np.array_equal(read_image(path), whole)
        except ImageError as error:
            assert path.name in str(error)


@pytest.mark.parametrize(
    "option", [{"value_range": (9, 1)}, {"value_range": 255}, {"background": 256}, {"page": 0}]
)
def test_bad_options(tmp_path, option):
    with pytest.raises((ValueError, TypeError), match="must"):
        read_image(save(PICTURE, tmp_path / "plain.png"), **option)
