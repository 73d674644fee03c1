"""Written for an older DOLFINx, as many a model's first try is."""

from dolfinx import fem, mesh
from mpi4py import MPI


def solve(case_spec):
    return fem.VectorFunctionSpace(mesh.create_unit_square(MPI.COMM_WORLD, 8, 8), ("Lagrange", 1))
