"""The heat equation as an agent would write it for Firedrake, with Crank-Nicolson, on the unit square."""

import firedrake as fd
import numpy as np
import ufl


def solve(case):
    pde, grid, mesh = case["pde"], case["output"]["grid"], fd.UnitSquareMesh(24, 24)
    (x, y), t, space = fd.SpatialCoordinate(mesh), fd.Constant(0), fd.FunctionSpace(mesh, "CG", 2)
    steps, dx = 40, fd.dx(degree=6)
    dt = pde["time"]["t_end"] / steps

    def formula(text, time=t):
        return eval(str(text), dict(vars(ufl), log=ufl.ln, x=x, y=y, t=time))

    kappa = pde["coefficients"]["kappa"]
    kappa = formula(kappa.get("expr", kappa.get("value")))
    u, before, v = fd.Function(space), fd.Function(space), fd.TestFunction(space)
    before.interpolate(formula(pde["initial_condition"]))
    rate = (u - before) / dt - formula(pde["source_term"], t - dt / 2)
    residual = (rate * v + kappa * fd.inner(fd.grad(u + before) / 2, fd.grad(v))) * dx
    wall = fd.DirichletBC(space, formula(case["bc"]["dirichlet"]["value"]), "on_boundary")
    stepper = fd.NonlinearVariationalSolver(fd.NonlinearVariationalProblem(residual, u, bcs=[wall]))
    for step in range(1, steps + 1):
        t.assign(step * dt)
        stepper.solve()
        before.assign(u)
    axes = np.meshgrid(np.linspace(*grid["bbox"][:2], grid["nx"]), np.linspace(*grid["bbox"][2:], grid["ny"]))
    points = np.column_stack([axis.ravel() for axis in axes])
    values = fd.PointEvaluator(mesh, points, tolerance=1e-8, missing_points_behaviour="ignore").evaluate(u)
    info = {"mesh_resolution": 24, "element_degree": 2, "ksp_type": "preonly", "pc_type": "lu", "rtol": 0}
    return {"u": values, "solver_info": info}
