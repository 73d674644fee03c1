// Each type is ∂ⁿu/∂tⁿ + A(u) = f, given by the integrand of ⟨A(u), v⟩.

// A function at a point. As an integrand, it holds what multiplies v and ∇v.
template <int dim> struct Jet {
  std::array<double, dim + 1> value{};
  std::array<Tensor<1, dim>, dim + 1> gradient{};
  double laplacian = 0;

  double divergence() const {
    double sum = 0;
    for (int c = 0; c < dim; ++c) sum += gradient[c][c];
    return sum;
  }
};

template <int dim> struct Equation {
  virtual ~Equation() = default;
  virtual std::unique_ptr<FiniteElement<dim>> element(unsigned degree) const = 0;
  virtual Jet<dim> linear_part(const Jet<dim> &u, double kappa) const = 0;
  virtual Jet<dim> nonlinear_part(const Jet<dim> &) const { return {}; }
  virtual Jet<dim> derivative(const Jet<dim> & /*u*/, const Jet<dim> & /*direction*/) const { return {}; }
  virtual bool couples(unsigned /*component*/, unsigned /*other*/) const { return true; }

  unsigned first = 0, count = 1;  // the components that are u, which the data are for
  unsigned time_order = 0;
  bool linear = true, definite = true;
  bool has_pressure = false, has_flux = false, solved_twice = false;
  Formula kappa{1};
  Tensor<1, dim> streamline;  // SUPG adds h streamline·∇v to each test function
};

// −∇·(κ∇u) + β·∇u + r₁u + r₂u² + r₃u³
template <int dim> struct Scalar : Equation<dim> {
  std::unique_ptr<FiniteElement<dim>> element(const unsigned degree) const override {
    return std::make_unique<FE_Q<dim>>(degree);
  }
  Jet<dim> linear_part(const Jet<dim> &u, const double kappa) const override {
    return {{beta * u.gradient[0] + r[0] * u.value[0]}, {kappa * u.gradient[0]}};
  }
  Jet<dim> nonlinear_part(const Jet<dim> &u) const override {
    return {{u.value[0] * u.value[0] * (r[1] + r[2] * u.value[0])}};
  }
  Jet<dim> derivative(const Jet<dim> &u, const Jet<dim> &direction) const override {
    return {{u.value[0] * (2 * r[1] + 3 * r[2] * u.value[0]) * direction.value[0]}};
  }

  Tensor<1, dim> beta;
  std::array<double, 3> r{};
};

template <int dim> struct Elasticity : Equation<dim> {
  explicit Elasticity(const json &given) {
    const double young = number(given, "E", 1), poisson = number(given, "nu", 0.3);
    const bool lame = given.contains("lambda") && given.contains("mu");
    lambda = lame ? number(given["lambda"]) : young * poisson / ((1 + poisson) * (1 - 2 * poisson));
    mu = lame ? number(given["mu"]) : young / (2 * (1 + poisson));
    this->count = dim;
  }
  std::unique_ptr<FiniteElement<dim>> element(const unsigned degree) const override {
    return std::make_unique<FESystem<dim>>(FE_Q<dim>(degree), dim);
  }
  Jet<dim> linear_part(const Jet<dim> &u, double) const override {
    Jet<dim> stress;
    for (int i = 0; i < dim; ++i) {
      for (int j = 0; j < dim; ++j) stress.gradient[i][j] = mu * (u.gradient[i][j] + u.gradient[j][i]);
      stress.gradient[i][i] += lambda * u.divergence();
    }
    return stress;
  }

  double lambda, mu;
};

// Taylor-Hood: the velocity, and then the pressure. κ is the viscosity.
template <int dim> struct Flow : Equation<dim> {
  Flow(const json &given, const bool with_inertia) {
    this->kappa = Formula(number(given, "nu", 1));
    this->count = dim;
    this->linear = !with_inertia;
    this->definite = false;
    this->has_pressure = true;
  }
  std::unique_ptr<FiniteElement<dim>> element(const unsigned degree) const override {
    return std::make_unique<FESystem<dim>>(FE_Q<dim>(degree), dim, FE_Q<dim>(degree - 1), 1);
  }
  Jet<dim> linear_part(const Jet<dim> &u, const double nu) const override {
    Jet<dim> terms;
    for (int c = 0; c < dim; ++c) {
      terms.gradient[c] = nu * u.gradient[c];
      terms.gradient[c][c] -= u.value[dim];
    }
    terms.value[dim] = -u.divergence();
    return terms;
  }
  Jet<dim> nonlinear_part(const Jet<dim> &u) const override { return advected(u, u, {}); }
  Jet<dim> derivative(const Jet<dim> &u, const Jet<dim> &direction) const override {
    return advected(u, direction, advected(direction, u, {}));
  }
  bool couples(const unsigned c, const unsigned d) const override {
    return !this->linear || c == d || c == dim || d == dim;
  }

  // sum + (wind·∇)u
  static Jet<dim> advected(const Jet<dim> &wind, const Jet<dim> &u, Jet<dim> sum) {
    for (int c = 0; c < dim; ++c)
      for (int axis = 0; axis < dim; ++axis) sum.value[c] += wind.value[axis] * u.gradient[c][axis];
    return sum;
  }
};

// The flux σ, and then u.
template <int dim> struct MixedPoisson : Equation<dim> {
  explicit MixedPoisson(const Formula &kappa) {
    this->kappa = kappa;
    this->first = dim;
    this->definite = false;
    this->has_flux = true;
  }
  std::unique_ptr<FiniteElement<dim>> element(const unsigned degree) const override {
    return std::make_unique<FESystem<dim>>(FE_RaviartThomas<dim>(degree - 1), 1, FE_DGQ<dim>(degree - 1), 1);
  }
  Jet<dim> linear_part(const Jet<dim> &u, const double kappa) const override {
    Jet<dim> terms;
    for (int c = 0; c < dim; ++c) {
      terms.value[c] = -u.value[c] / kappa;
      terms.gradient[c][c] = u.value[dim];
    }
    terms.value[dim] = u.divergence();
    return terms;
  }
};
