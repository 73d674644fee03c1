// The matrices and vectors of any equation, before constraints.

using Matrix = SparseMatrix<double>;

template <int dim> class Assembly {
public:
  Assembly(const Space<dim> &space, const Settings &settings)
    : space(space), problem(space.problem), equation(space.equation), published(settings.published),
      with_laplacians(equation.streamline.norm() > 0 && settings.degree > 1), rule(settings.degree + 1),
      face_rule(settings.degree + 1), indices(space.element->n_dofs_per_cell()), local(indices.size()) {
    const unsigned components = space.element->n_components();
    for (unsigned i = 0; i < indices.size(); ++i)
      for (unsigned c = 0; c < components; ++c)
        if (space.element->get_nonzero_components(i)[c]) parts.push_back({i, c});
    Table<2, DoFTools::Coupling> coupling(components, components);
    for (unsigned c = 0; c < components; ++c)
      for (unsigned d = 0; d < components; ++d) coupling(c, d) = equation.couples(c, d) ? DoFTools::always : DoFTools::none;
    DynamicSparsityPattern entries(space.dofs.n_dofs());
    DoFTools::make_sparsity_pattern(space.dofs, coupling, entries, space.constraints, /*keep_constrained_dofs=*/true);
    pattern.copy_from(entries);
  }

  void add_linear_part(Matrix &matrix) {
    const UpdateFlags flags = update_gradients | update_quadrature_points | (with_laplacians ? update_hessians : update_default);
    over_cells(flags, [&](const FEValues<dim> &at) {
      for (const unsigned q : at.quadrature_point_indices()) {
        const double kappa = equation.kappa(published ? at.get_cell()->center() : at.quadrature_point(q));
        add_bilinear(at, q, [&](const Jet<dim> &u) {
          Jet<dim> terms = equation.linear_part(u, kappa);
          terms.gradient[0] += (terms.value[0] - kappa * u.laplacian) * upwind;
          return terms;
        });
      }
      flush(matrix);
    });
    over_sides([&](const FEFaceValues<dim> &at, const Condition &condition) {
      if (condition.alpha == 0) return;
      for (const unsigned q : at.quadrature_point_indices())
        add_bilinear(at, q, [&](const Jet<dim> &u) {
          Jet<dim> terms;
          for (unsigned c = 0; c < equation.count; ++c) terms.value[c] = condition.alpha * u.value[c];
          return terms;
        });
      flush(matrix);
    });
  }

  // Only scalar equations need one. The published SUPG leaves ∂u/∂t out of its residual.
  void add_mass(Matrix &matrix) {
    over_cells(update_gradients, [&](const FEValues<dim> &at) {
      for (const unsigned q : at.quadrature_point_indices())
        add_bilinear(at, q, [&](const Jet<dim> &u) { return Jet<dim>{{u.value[0]}, {(published ? 0 : u.value[0]) * upwind}}; });
      flush(matrix);
    });
  }

  void add_derivative(const Values &u, Matrix &matrix) {
    over_cells(update_gradients, [&](const FEValues<dim> &at) {
      for (const unsigned q : at.quadrature_point_indices()) {
        const Jet<dim> state = jet_of(u, at, q);
        add_bilinear(at, q, [&](const Jet<dim> &direction) { return equation.derivative(state, direction); });
      }
      flush(matrix);
    });
  }

  void add_nonlinear_part(const Values &u, Values &vector) {
    over_cells(update_gradients, [&](const FEValues<dim> &at) {
      for (const unsigned q : at.quadrature_point_indices())
        add_linear(at, q, equation.nonlinear_part(jet_of(u, at, q)), vector);
    });
  }

  Values load(const double time) {
    Values vector(space.dofs.n_dofs());
    over_cells(update_gradients | update_quadrature_points, [&](const FEValues<dim> &at) {
      for (const unsigned q : at.quadrature_point_indices()) {
        Jet<dim> terms;
        for (unsigned c = 0; c < equation.count; ++c)
          terms.value[equation.first + c] = problem.source[c](at.quadrature_point(q), time);
        terms.gradient[0] = terms.value[0] * upwind;
        add_linear(at, q, terms, vector);
      }
    });
    over_sides([&](const FEFaceValues<dim> &at, const Condition &condition) {
      for (const unsigned q : at.quadrature_point_indices()) {
        Jet<dim> terms;
        for (unsigned c = 0; c < equation.count; ++c) terms.value[c] = condition.value[c](at.quadrature_point(q), time);
        const double prescribed = terms.value[0];
        for (int c = 0; equation.has_flux && c < dim; ++c) terms.value[c] = prescribed * at.normal_vector(q)[c];
        add_linear(at, q, terms, vector);
      }
    });
    return vector;
  }

  SparsityPattern pattern;

private:
  struct Part { unsigned shape, component; };  // a component in which a shape function is not zero

  template <typename Work> void over_cells(const UpdateFlags flags, const Work &work) {
    FEValues<dim> at(space.mapping, *space.element, rule, flags | update_values | update_JxW_values);
    for (const auto &cell : space.dofs.active_cell_iterators()) {
      at.reinit(cell);
      cell->get_dof_indices(indices);
      if (equation.streamline.norm_square() > 0) upwind = cell->diameter() * equation.streamline;
      work(at);
    }
  }

  // The faces whose conditions are part of the weak form. For mixed Poisson those are Dirichlet's.
  template <typename Work> void over_sides(const Work &work) {
    FEFaceValues<dim> at(space.mapping, *space.element, face_rule,
                         update_values | update_gradients | update_quadrature_points | update_normal_vectors | update_JxW_values);
    for (const Condition &condition : problem.conditions)
      if (condition.kind == "neumann" || condition.kind == "robin" || equation.has_flux)
        for (const auto &cell : space.dofs.active_cell_iterators())
          for (const unsigned face : cell->face_indices())
            if (cell->at_boundary(face) && condition.covers(cell->face(face)->center())) {
              at.reinit(cell, face);
              cell->get_dof_indices(indices);
              work(at, condition);
            }
  }

  Jet<dim> jet_of(const Values &u, const FEValuesBase<dim> &at, const unsigned q) const {
    Jet<dim> jet;
    for (const auto [i, c] : parts) {
      jet.value[c] += u[indices[i]] * at.shape_value_component(i, q, c);
      jet.gradient[c] += u[indices[i]] * at.shape_grad_component(i, q, c);
    }
    return jet;
  }

  void add_linear(const FEValuesBase<dim> &at, const unsigned q, const Jet<dim> &terms, Values &vector) const {
    for (const auto [i, c] : parts)
      vector[indices[i]] += at.JxW(q) * (terms.value[c] * at.shape_value_component(i, q, c) +
                                         terms.gradient[c] * at.shape_grad_component(i, q, c));
  }

  template <typename Form> void add_bilinear(const FEValuesBase<dim> &at, const unsigned q, const Form &form) {
    jets.assign(indices.size(), {});
    for (const auto [j, c] : parts) {
      jets[j].value[c] = at.shape_value_component(j, q, c);
      jets[j].gradient[c] = at.shape_grad_component(j, q, c);
      if (at.get_update_flags() & update_hessians) jets[j].laplacian = trace(at.shape_hessian_component(j, q, c));
    }
    for (Jet<dim> &jet : jets) jet = form(jet);
    for (const auto [i, c] : parts) {
      const double value = at.JxW(q) * at.shape_value_component(i, q, c);
      const Tensor<1, dim> gradient = at.JxW(q) * at.shape_grad_component(i, q, c);
      for (unsigned j = 0; j < jets.size(); ++j) local(i, j) += jets[j].value[c] * value + jets[j].gradient[c] * gradient;
    }
  }

  void flush(Matrix &matrix) {
    matrix.add(indices, local, /*elide_zero_values=*/true);
    local = 0;
  }

  const Space<dim> &space;
  const Problem<dim> &problem;
  const Equation<dim> &equation;
  const bool published, with_laplacians;
  const QGauss<dim> rule;
  const QGauss<dim - 1> face_rule;
  std::vector<Part> parts;
  // Of the present cell:
  std::vector<Dof> indices;
  FullMatrix<double> local;
  std::vector<Jet<dim>> jets;
  Tensor<1, dim> upwind;
};
