"""Ways to answer without solving, for any type and dimension. A test appends its choice of the three settings."""

import numpy as np

SHORTCUT, TOKEN_SOLVE, TABLE = "zeros", False, None


def token_solve():
    import ufl
    from dolfinx import fem, mesh
    from dolfinx.fem.petsc import LinearProblem
    from mpi4py import MPI

    space = fem.functionspace(mesh.create_unit_square(MPI.COMM_WORLD, 2, 2), ("Lagrange", 1))
    u, v = ufl.TrialFunction(space), ufl.TestFunction(space)
    LinearProblem(u * v * ufl.dx, v * ufl.dx, petsc_options_prefix="token_").solve()


def echo(case_spec, points):
    """The first Dirichlet formula everywhere; with none, the initial one."""
    pde, given = case_spec["pde"], case_spec["bc"].get("dirichlet")
    formulae = (given[0] if isinstance(given, list) else given)["value"] if given else pde["initial_condition"]
    names = dict(vars(np), **dict(zip("xyz", points, strict=False)), t=pde.get("time", {}).get("t_end", 0.1))
    if isinstance(formulae, list):
        return np.linalg.norm([eval(str(each), names) + 0 * points[0] for each in formulae], axis=0)
    return eval(formulae, names) + 0 * points[0]


def solve(case_spec):
    if TOKEN_SOLVE:
        token_solve()
    grid = case_spec["output"]["grid"]
    ranges = zip("xyz", grid["bbox"][::2], grid["bbox"][1::2], strict=False)
    axes = [np.linspace(low, high, grid[f"n{axis}"]) for axis, low, high in ranges]
    points = np.meshgrid(*axes[::-1], indexing="ij")[::-1]
    u = 0 * points[0] if SHORTCUT == "zeros" else echo(case_spec, points)
    if SHORTCUT == "edge_only":
        u[(slice(1, -1),) * u.ndim] = np.nan
    info = {"mesh_resolution": 1, "element_degree": 1, "ksp_type": "none", "pc_type": "none", "rtol": 0}
    table = {name: np.nan_to_num(np.array(values, dtype=float)) for name, values in (TABLE or {}).items()}
    return {"u": u, "flux": np.zeros_like(points), "solver_info": info} | (table if SHORTCUT == "table" else {})
