import numpy as np
import pytest
import rasterio
from rasterio.transform import Affine


@pytest.fixture
def raster(tmp_path):
    """Writes a GeoTIFF from its top left corner and the size of its pixels."""

    def written(values, left, top, size, crs="EPSG:4326", name="raster.tif", **options):
        values = np.zeros(values, np.float32) if isinstance(values, tuple) else np.array(values, np.float32)
        transform = Affine(size, 0, left, 0, -size, top)
        with rasterio.open(
            tmp_path / name, "w", "GTiff", *values.shape[::-1], 1, crs, transform, "float32", **options
        ) as image:
            image.write(values, 1)
        return tmp_path / name

    return written
