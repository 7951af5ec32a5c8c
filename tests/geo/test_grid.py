import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tocsin.errors import InputError
from tocsin.geo.grid import Grid

GRID = Grid()
points = st.tuples(st.floats(-90, 90), st.floats(-180, 180))


def test_half_degree_cells_are_prio_grid_ids():
    assert Grid(0.5).cell(34.531094, 69.162796) == 179779


@given(points)
def test_a_point_is_within_half_a_cell_of_its_cells_centre(point):
    centre = GRID.centre(GRID.cell(*point))
    assert centre == pytest.approx(point, abs=0.025 + 1e-8)
    assert GRID.cell(*centre) == GRID.cell(*point)


@given(points)
def test_cells_nest_in_prio_grid(point):
    row, column = GRID.position(GRID.cell(*point))
    assert Grid(0.5).position(Grid(0.5).cell(*point)) == (row // 10, column // 10)


def test_every_cell_owns_its_south_edge():
    assert [GRID.position(GRID.cell(round(row * 0.05 - 90, 2), 0))[0] for row in range(3600)] == list(range(3600))


def test_the_corners_of_the_globe():
    assert (GRID.cell(-90, -180), GRID.cell(90, 180)) == (1, 7200 * 3600)


@pytest.mark.parametrize("point", [(90.01, 0), (0, -180.01), (math.nan, 0)])
def test_a_point_off_the_globe_has_no_cell(point):
    with pytest.raises(ValueError, match="off the globe"):
        GRID.cell(*point)


@pytest.mark.parametrize("size", [0, 0.03, 1, math.nan])
def test_a_size_that_does_not_nest_is_refused(size):
    with pytest.raises(InputError, match="TOCSIN_CELL_DEG"):
        Grid(size)
