import numpy as np
import pytest

from tests.data.trees import labelled_images
from tests.support import noise, save
from texref import Cutting, read_image, write_tiles
from texref.data import tiles
from texref.data.geometry import centred_tiles, grid, spread, turn, zoom


def names(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.*"))


def test_tiles_hold_the_scans_pixels_under_its_class(tmp_path):
    scan = save(noise(20, 35), tmp_path / "bark.030.tif")
    assert write_tiles([scan], tmp_path / "out", Cutting(16)) == {tmp_path / "out" / "bark": 2}
    tile = read_image(tmp_path / "out" / "bark" / "bark.030_r0_c16.png")
    assert np.array_equal(tile, noise(20, 35)[:16, 16:32])


@pytest.mark.parametrize(("stride", "share"), [(8, 0.5), (3, 0.5), (5, 0.7)])
def test_a_split_shares_no_pixels(tmp_path, stride, share):
    numbered = np.arange(41, dtype=np.uint8).repeat(10).reshape(41, 10)
    write_tiles([save(numbered, tmp_path / "a.png")], tmp_path / "out", Cutting(8, stride, share))
    train, test = (
        {
            int(row)
            for path in (tmp_path / "out" / part).rglob("*.png")
            for row in read_image(path)[:, 0]
        }
        for part in ("train", "test")
    )
    assert max(train) < min(test)


def test_running_again_leaves_no_stale_tiles_and_keeps_the_rest(tmp_path):
    out, scans = tmp_path / "out", [save(noise(16, 16), tmp_path / f"a.{n}.png") for n in (1, 2)]
    write_tiles(scans, out, Cutting(8, split=0.5, limit=1))
    write_tiles(scans[:1], out, Cutting(16))
    assert names(out) == ["a/a.1_r0_c0.png", "test/a/a.2_r8_c8.png", "train/a/a.2_r0_c8.png"]


def test_other_files_are_not_overwritten(tmp_path):
    out, scan = tmp_path / "out", save(noise(8, 8), tmp_path / "a.png")
    theirs = save(noise(3, 3), out / "a" / "a_r0_c0.png")
    with pytest.raises(ValueError, match="--force"):
        write_tiles([scan], out, Cutting(8))
    assert read_image(theirs).shape == (3, 3)
    write_tiles([scan], out, Cutting(8), force=True)
    namesake = save(noise(8, 8, seed=1), tmp_path / "other" / "a.png")
    with pytest.raises(ValueError, match="--force"):
        write_tiles([namesake], out, Cutting(8))
    with pytest.raises(ValueError, match="same class and name"):
        write_tiles([scan, namesake], tmp_path / "new", Cutting(8))


def test_nothing_is_written_if_a_scan_is_too_small(tmp_path):
    scans = [save(noise(side, 40), tmp_path / f"{side}.png") for side in (40, 20)]
    with pytest.raises(ValueError, match=r"20\.png.*on each side of the split"):
        write_tiles(scans, tmp_path / "out", Cutting(16, split=0.5))
    assert not (tmp_path / "out").exists()


def test_too_many_tiles_are_refused():
    with pytest.raises(ValueError, match="limit of 1,000,000 tiles"):
        Cutting(8, 1).corners((10**4, 10**4))


def test_only_the_tiles_that_are_cut_count_towards_the_limit():
    parts = Cutting(8, 1, split=0.5, limit=10).corners((10**4, 10**4))
    assert [len(corners) for corners in parts.values()] == [10, 10]


def test_the_grid_is_centred_and_a_short_side_is_mirrored():
    image = np.arange(22, dtype=np.uint8).reshape(2, 11)
    first, second = centred_tiles(image, 4)
    assert first.tolist() == [[1, 2, 3, 4], [1, 2, 3, 4], [12, 13, 14, 15], [12, 13, 14, 15]]
    assert second[0].tolist() == [5, 6, 7, 8]
    with pytest.raises(ValueError, match="half the tile"):
        centred_tiles(image, 5)


@pytest.mark.parametrize("interpolation", ["nearest", "bilinear", "bicubic"])
def test_turning_and_zooming_bring_in_no_fill(interpolation):
    white = np.full((164, 171), 255, np.uint8)
    assert min(turn(white, angle, interpolation).min() for angle in range(0, 91, 5)) == 255
    assert zoom(white, 1.2, interpolation).min() == 255
    image = noise(50, 50)
    assert np.array_equal(turn(image, 90, interpolation), np.rot90(turn(image, 0)))


@pytest.mark.parametrize("out", [".", "tiles"])
def test_a_second_run_does_not_cut_its_own_output(tmp_path, out):
    for seed, name in enumerate("ab"):
        save(noise(16, 16, seed=seed), tmp_path / name / "scan.png")
    first, second = (write_tiles(tmp_path, tmp_path / out, Cutting(8)) for _ in range(2))
    assert first == second == {tmp_path / out / name: 4 for name in "ab"}


@pytest.mark.parametrize("shape", [(4, 4), (5, 5), (8, 8), (2, 5), (1, 7), (9, 3)])
def test_a_limit_spreads_over_both_axes(shape):
    corners = grid(shape, 1, 1)
    for limit in range(1, len(corners) + 1):
        kept = spread(*map(range, shape), limit)
        assert len(set(kept) & set(corners)) == len(kept) == limit
        for axis, side in enumerate(shape):
            assert len({corner[axis] for corner in kept}) == min(limit, side)


def test_four_tiles_come_from_the_four_quarters():
    corners = Cutting(8, limit=4).corners((64, 64))[""]
    assert sorted((row // 32, col // 32) for row, col in corners) == [
        (0, 0),
        (0, 1),
        (1, 0),
        (1, 1),
    ]


@pytest.fixture
def flat(tmp_path):
    names = ["1C01.png", "1C02.png", "2C01.png"]
    return [save(noise(16, 8, seed=n), tmp_path / "flat" / name) for n, name in enumerate(names)]


@pytest.mark.parametrize("given", ["flat", "flat/*.png"])
@pytest.mark.parametrize(
    "option", ["--pattern={class}C*", "--pattern='{class}C*'", "--labels=a.csv"]
)
def test_classes_from_a_pattern_or_a_table_replace_the_earlier_ones(
    cli, flat, tmp_path, given, option
):
    (tmp_path / "a.csv").write_text("1C01.png,1\n1C02.png,1\n2C01.png,2\n")
    assert cli("tiles", given, "-o", "out", "--tile", 8).status == 0
    assert cli("tiles", given, "-o", "out", "--tile", 8, option).status == 0
    counts = {path.name: len(names(path)) for path in (tmp_path / "out").iterdir()}
    assert counts == {"1": 4, "2": 2}


@pytest.mark.parametrize("label", ["../up", "a:b", ".hidden", "NUL"])
def test_a_label_that_cannot_name_a_folder_is_refused(flat, tmp_path, label):
    (tmp_path / "a.csv").write_text(f"1C01.png,{label}")
    with pytest.raises(ValueError, match="cannot name a folder"):
        write_tiles(flat, tmp_path / "out", Cutting(8), labels=tmp_path / "a.csv")


def test_a_stopped_run_leaves_a_set_that_is_refused_until_it_is_finished(
    flat, tmp_path, monkeypatch
):
    out, write = tmp_path / "out", tiles._write
    write_tiles(flat, out, Cutting(4, split=0.75))

    def stop_at_the_second(scan, *arguments):
        if scan.path == flat[1]:
            raise KeyboardInterrupt
        write(scan, *arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(tiles, "_write", stop_at_the_second)
        write_tiles(flat, out, Cutting(4, split=0.25))
    (out / "test" / "1C01" / ".texref-0.part").touch()  # As a killed run leaves.
    write_tiles(flat[:1], out, Cutting(4, split=0.25))  # This one leaves two scans undone.
    for folder in (out, out / "train", out / "test"):
        with pytest.raises(ValueError, match="unfinished"):
            labelled_images(folder)
    write_tiles(flat, out, Cutting(4, split=0.25))
    write_tiles(flat, tmp_path / "fresh", Cutting(4, split=0.25))
    assert names(out) == names(tmp_path / "fresh")
    assert [len(paths) for paths in labelled_images(out / "train").values()] == [2, 2, 2]
