"""GeoTIFF files as GDAL writes them, read through `terrane split`."""

import numpy as np
import pytest
from exported import gdal, manifest_of, no_server, raw
from harness import run
from osgeo import osr
from pytest import approx

SURVEY_FOOT = 1200 / 3937
STORED = np.add.outer(100 * np.arange(33), np.arange(33)).astype("i2")
STORED[:16] = 0


@pytest.fixture
def read(tmp_path):
    """read(system, *GDAL's options) gives the north-west quarter's heights, a pixel's metres, and the warnings."""

    def write_and_split(system, *creation, pixel=1, north=0, scale=1, offset=0, no_data=None, options=()):
        tiff = gdal.GetDriverByName("GTiff").Create(str(tmp_path / "in.tif"), 33, 33, 1, gdal.GDT_Int16, creation)
        reference = osr.SpatialReference()
        reference.SetFromUserInput(system)
        tiff.SetSpatialRef(reference)
        tiff.SetGeoTransform([0, pixel, 0, north + 16.5 * pixel, 0, -pixel])
        band = tiff.GetRasterBand(1)
        band.SetScale(scale)
        band.SetOffset(offset)
        if no_data is not None:
            band.SetNoDataValue(no_data)
        band.WriteArray(STORED)
        del band, tiff
        folder = tmp_path / "tiles"
        with no_server(tmp_path / "temporary") as environment:
            manifest = manifest_of(run("terrane", "split", tmp_path / "in.tif", "--grid", "2", "--no-nav", "--format",
                                       "r32", "-o", folder, "--json", *options, env=environment), folder)
        return raw(folder / "in_x0_z0.r32", 17, kind="Float32"), np.array(manifest["size"]) / 32, manifest["warnings"]

    return write_and_split


@pytest.mark.parametrize("system, across, upwards", [
    ("EPSG:26911", 1, 1), ("EPSG:26911+5703", 1, 1), ("EPSG:26911+8050", 1, 0.3048),
    ("EPSG:26911+6360", 1, SURVEY_FOOT), ("EPSG:2229+6360", SURVEY_FOOT, SURVEY_FOOT),
    ("EPSG:2222+5703", 0.3048, 1), ("+proj=utm +zone=11 +to_meter=0.5", 0.5, 1)])
def test_units_scale_and_offset_become_metres(read, system, across, upwards):
    in_doubt = ["--scale", 1] if "to_meter" in system else []
    heights, pixel, warnings = read(system, scale=0.25, offset=-40, options=in_doubt)
    assert heights == approx((0.25 * STORED[:17, :17] - 40) * upwards)
    assert pixel == approx([across, across], rel=1e-7) and warnings == []


@pytest.mark.parametrize("system, creation, metres", [
    ("EPSG:2229", ["GEOTIFF_VERSION=1.1"], SURVEY_FOOT), ("EPSG:26745+5702", [], SURVEY_FOOT),
    ("EPSG:2314", [], 0.3047972654)])
def test_a_map_unit_that_only_the_systems_code_gives_is_looked_up(read, system, creation, metres):
    _, pixel, warnings = read(system, *creation, options=["--scale", 1])
    assert pixel == approx([metres, metres], rel=1e-7) and warnings == []


def test_cell_units_overrule_the_file(read):
    _, pixel, warnings = read("EPSG:26745+5702", options=["--cell-units", "feet"])
    assert pixel == approx([0.3048, 0.3048]) and warnings == []


@pytest.mark.parametrize("system, creation, per_degree", [
    ("EPSG:4326", [], 1), ("EPSG:4326", ["GEOTIFF_KEYS_FLAVOR=ESRI_PE"], 1), ("EPSG:4807", [], 400 / 360)])
def test_a_thousandth_of_a_degree_at_60_north(read, system, creation, per_degree):
    _, pixel, warnings = read(system, *creation, pixel=0.001 * per_degree, north=60 * per_degree)
    assert pixel == approx([55.800, 111.412], abs=0.001) and warnings == []


@pytest.mark.parametrize("no_data, left_out", [(None, 0), (0, np.nan)])
def test_a_strip_that_is_left_out_is_zero_or_no_data(read, tmp_path, no_data, left_out):
    heights, _, _ = read("EPSG:32611", "SPARSE_OK=YES", "BLOCKYSIZE=16", no_data=no_data)
    tiff = gdal.Open(str(tmp_path / "in.tif"))
    assert tiff.GetRasterBand(1).GetMetadataItem("BLOCK_OFFSET_0_0", "TIFF") is None
    assert np.array_equal(heights[:16], np.full((16, 17), left_out), equal_nan=True)
    assert (heights[16] == STORED[16, :17]).all()
