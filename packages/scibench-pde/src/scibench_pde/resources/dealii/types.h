// From a case's type and parameters to its equation.

// The coefficients of u, u² and u³.
std::array<double, 3> read_reaction(const json &given) {
  const std::string kind = word(given.value("type", "linear"));
  const double alpha = number(given, "alpha", 0), rho = number(given, "rho", 1);
  const double well = number(given, "lambda", number(given, "lam", 1));
  if (kind == "linear") return {alpha, 0, 0};
  if (kind == "cubic" || kind == "poly3") return {alpha, 0, number(given, "beta", 1)};
  if (kind == "allen_cahn" || kind == "allen-cahn") return {-well, 0, well};
  if (kind == "logistic" || kind == "fisher_kpp" || kind == "fisher-kpp") return {rho, -rho, 0};
  throw std::runtime_error("There is no baseline for the reaction " + kind + ".");
}

template <int dim> std::unique_ptr<Equation<dim>> read_equation(const json &pde, const Settings &settings) {
  const std::string type = pde.at("type");
  json given = block(pde, "pde_params");
  const json coefficients = block(pde, "coefficients");
  for (const auto &each : coefficients.items())
    given[each.key()] = each.value().value("expr", each.value().value("value", json()));
  const Formula kappa(given.value("kappa", json(1)));

  if (type == "linear_elasticity") return std::make_unique<Elasticity<dim>>(given);
  if (type == "stokes" || type == "navier_stokes") return std::make_unique<Flow<dim>>(given, type != "stokes");
  if (type == "mixed_poisson") return std::make_unique<MixedPoisson<dim>>(kappa);

  auto scalar = std::make_unique<Scalar<dim>>();
  if (type == "poisson" || type == "heat") {
    scalar->kappa = kappa;
    scalar->time_order = type == "heat";
  } else if (type == "wave") {
    scalar->kappa = Formula(std::pow(number(given, "c", 1), 2));
    scalar->time_order = 2;
  } else if (type == "helmholtz") {
    scalar->r[0] = -std::pow(number(given, "k", number(given, "wave_number", 10)), 2);
    scalar->definite = false;
  } else if (type == "biharmonic") {
    scalar->solved_twice = true;
  } else if (type == "reaction_diffusion") {
    scalar->kappa = Formula(number(given, "epsilon", 0.1));
    scalar->r = read_reaction(block(given, "reaction"));
    scalar->linear = scalar->r[1] == 0 && scalar->r[2] == 0;
    scalar->time_order = pde.contains("time");
  } else if (type == "convection_diffusion") {
    scalar->kappa = Formula(number(given, "epsilon", 0.01));
    double speed = 0;
    int axis = 0;
    for (const json &component : given.value("beta", json{1, 0})) {
      speed = std::hypot(speed, number(component));
      if (axis < dim) scalar->beta[axis++] = number(component);
    }
    scalar->streamline = settings.upwinding / (2 * (speed + 1e-12)) * scalar->beta;  // Brooks and Hughes (1982)
    scalar->definite = false;
    scalar->time_order = pde.contains("time");
  } else {
    throw std::runtime_error("There is no baseline for the type " + type + ".");
  }
  return scalar;
}
