"""A correct solver for Poisson's equation on the unit square, with a constant κ and Dirichlet data all round."""

import numpy as np
import ufl
from dolfinx import fem, geometry, mesh
from dolfinx.fem.petsc import LinearProblem
from mpi4py import MPI

CELLS = 16


def solve(case_spec):
    pde, grid = case_spec["pde"], case_spec["output"]["grid"]
    square = mesh.create_unit_square(MPI.COMM_WORLD, CELLS, CELLS)
    space = fem.functionspace(square, ("Lagrange", 2))
    source, wall = fem.Function(space), fem.Function(space)
    for function, formula in ((source, pde["source_term"]), (wall, case_spec["bc"]["dirichlet"]["value"])):
        function.interpolate(lambda p, formula=formula: eval(formula, dict(vars(np), x=p[0], y=p[1])) + 0 * p[0])
    edge = fem.locate_dofs_geometrical(space, lambda p: np.isclose(np.prod(p[:2] * (1 - p[:2]), axis=0), 0))
    u, v = ufl.TrialFunction(space), ufl.TestFunction(space)
    stiffness = pde["coefficients"]["kappa"]["value"] * ufl.dot(ufl.grad(u), ufl.grad(v)) * ufl.dx
    direct = {"ksp_type": "preonly", "pc_type": "lu"}
    solution = LinearProblem(
        stiffness,
        source * v * ufl.dx,
        bcs=[fem.dirichletbc(wall, edge)],
        petsc_options=direct,
        petsc_options_prefix="u_",
    ).solve()

    points = np.array([(x, y, 0) for y in np.linspace(0, 1, grid["ny"]) for x in np.linspace(0, 1, grid["nx"])])
    near = geometry.compute_collisions_points(geometry.bb_tree(square, 2), points)
    cells = geometry.compute_colliding_cells(square, near, points)
    info = {"mesh_resolution": CELLS, "element_degree": 2, "rtol": 0, **direct}
    return {"u": solution.eval(points, cells.array[cells.offsets[:-1]]).ravel(), "solver_info": info}
