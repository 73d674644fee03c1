// Takes a problem to its solution. Every stage solves: weight M u + share K u + N(u) = load.

template <int dim> class Scheme {
public:
  Scheme(const Space<dim> &space, const Settings &settings)
    : u(space.dofs.n_dofs()), space(space), equation(space.equation), settings(settings), assembly(space, settings),
      stiffness(assembly.pattern), jacobian(assembly.pattern) {
    assembly.add_linear_part(stiffness);
    if (equation.time_order || equation.solved_twice) {
      mass.reinit(assembly.pattern);
      assembly.add_mass(mass);
    }
    if (equation.time_order) evolve();
    else if (equation.solved_twice) twice();
    else steady();
  }

  Values u;
  json info = json::object();

private:
  // Where Newton's method cannot take the whole of the data at once, it takes them in steps.
  void steady() {
    const Values whole = assembly.load(0);
    for (double reached = 0, stride = 1; reached < 1;) {
      const Values before = u;
      const double goal = std::min(1., reached + stride);
      const Values load = scaled(goal, whole);
      try {
        if (reached > 0) {
          u *= goal / reached;
        } else {
          space.impose(u, 0, goal);
          if (!equation.linear) u -= correction(load, /*linear_part_alone=*/true);
        }
        solve(load);
        reached = goal;
      } catch (const NotConverged &) {
        if (equation.linear || (stride /= 2) < 1. / 256) throw;
        u = before;
        inverse.reset();
      }
    }
  }

  // −Δw = f with w = −Δu on the boundary, then −Δu = w.
  void twice() {
    space.impose(u, 0, -1, "laplacian");
    solve(assembly.load(0));
    Values load(u.size());
    mass.vmult(load, u);
    u = 0;
    space.impose(u, 0);
    solve(load);
  }

  void evolve() {
    const json &time = space.problem.time;
    const double start = number(time, "t0", 0), duration = number(time.at("t_end")) - start;
    const double wanted = settings.time_step > 0 ? settings.time_step : number(time.at("dt"));
    const int steps = std::max(1., std::ceil(duration / wanted - 1e-6));
    u = space.interpolant(space.problem.initial, start);
    if (equation.time_order == 1) backward_differences(start, duration / steps, steps);
    else three_levels(start, duration / steps, steps);
    info.update(json{{"dt", duration / steps}, {"n_steps", steps}});
  }

  // BDF2 after one step of backward Euler; the published scheme is backward Euler throughout.
  void backward_differences(const double start, const double step, const int steps) {
    Values older = u;
    for (int n = 1; n <= steps; ++n) {
      const bool second_order = n > 1 && !settings.published;
      weigh((second_order ? 1.5 : 1) / step, 1);
      Values load = assembly.load(start + n * step);
      mass.vmult_add(load, second_order ? combined(2 / step, u, -0.5 / step, older) : scaled(1 / step, u));
      older = std::exchange(u, combined(2, u, -1, older));  // the first guess
      space.impose(u, start + n * step);
      solve(load);
    }
  }

  // Newmark's average acceleration: K at the weights ¼, ½, ¼, and the load at the middle level.
  void three_levels(const double start, const double step, const int steps) {
    const Values rate = space.interpolant(space.problem.initial_rate, start);
    Values older = combined(1, u, -step, rate);
    for (int n = 0; n < steps; ++n) {
      const bool mirrored = n == 0 && !settings.published;  // the level before the start is u₁ − 2 step rate
      weigh((mirrored ? 2 : 1) / (step * step), mirrored ? 0.5 : 0.25);
      Values load = assembly.load(start + n * step);
      mass.vmult_add(load, combined(2 * weight, u, -weight, older));
      stiffness.vmult_add(load, mirrored ? scaled(-0.5, older) : combined(-0.5, u, -0.25, older));
      older = u;
      space.impose(u, start + (n + 1) * step);
      solve(load);
    }
  }

  void weigh(const double new_weight, const double new_share) {
    if (new_weight != weight || new_share != share) inverse.reset();
    weight = new_weight, share = new_share;
  }

  // From the present u, which must meet the constraints.
  void solve(const Values &load) {
    if (equation.linear) u -= correction(load, true);
    else newton(u, [&] { return correction(load, false); }, [&] { inverse.reset(); }, !inverse);
    if (!std::isfinite(u.l2_norm())) throw NotConverged("the solution is not finite");
    info.update(inverse->description());
  }

  Values correction(const Values &load, const bool linear_part_alone) {
    if (!inverse) {
      jacobian = 0;
      jacobian.add(share, stiffness);
      if (weight != 0) jacobian.add(weight, mass);
      if (!linear_part_alone) assembly.add_derivative(u, jacobian);
      space.constraints.condense(jacobian);
      inverse.emplace(jacobian, dim, equation.definite, equation.linear ? 1e-10 : 1e-4);  // Newton's method refines
    }
    Values residual = scaled(-1, load);
    stiffness.vmult_add(residual, scaled(share, u));
    if (weight != 0) mass.vmult_add(residual, scaled(weight, u));
    if (!linear_part_alone) assembly.add_nonlinear_part(u, residual);
    space.constraints.condense(residual);
    Values step = (*inverse)(residual);
    space.constraints.distribute(step);
    return step;
  }

  static Values scaled(const double a, Values x) { return x *= a; }

  static Values combined(const double a, Values x, const double b, const Values &y) {
    x.sadd(a, b, y);
    return x;
  }

  const Space<dim> &space;
  const Equation<dim> &equation;
  const Settings &settings;
  Assembly<dim> assembly;
  Matrix stiffness, mass, jacobian;
  std::optional<Inverse> inverse;
  double weight = 0, share = 1;
};
