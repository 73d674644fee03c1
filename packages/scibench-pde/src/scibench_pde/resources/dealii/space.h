// The mesh of a box, the unknowns on it, and their constraints.

using Values = Vector<double>;
using Dof = types::global_dof_index;

template <int dim> class Space {
public:
  Space(const Problem<dim> &problem, const Equation<dim> &equation, const Settings &settings)
    : problem(problem), equation(equation), element(equation.element(settings.degree)), dofs(mesh) {
    for (int axis = 0; axis < dim; ++axis)
      cells.push_back(std::max(1., std::round((problem.high[axis] - problem.low[axis]) * settings.resolution)));
    GridGenerator::subdivided_hyper_rectangle(mesh, cells, problem.low, problem.high, /*colorize=*/true);
    dofs.distribute_dofs(*element);
    if (equation.has_pressure || equation.has_flux) {  // an incomplete factorisation needs the zero block last
      std::vector<unsigned> blocks(dim + 1, 0);
      blocks[dim] = 1;
      DoFRenumbering::component_wise(dofs, blocks);
    }
    if (!equation.has_flux) find_nodes();
    constrain(settings.published);
  }

  // Sets the boundary values of one kind, times a factor.
  void impose(Values &u, const double time, const double factor = 1, const std::string &kind = "dirichlet") const {
    for (const Condition &condition : problem.conditions)
      if (condition.kind == kind)
        for (const Node &node : boundary)
          if (condition.covers(node.point)) u[node.dof] = factor * condition.value[node.component](node.point, time);
    periodic.distribute(u);
  }

  Values interpolant(const Data &data, const double time) const {
    Values u(dofs.n_dofs());
    for (const Node &node : nodes)
      if (node.component < data.size()) u[node.dof] = data[node.component](node.point, time);
    periodic.distribute(u);
    return u;
  }

  // Each component at each point of the grid, and NaN outside the box.
  std::vector<std::vector<double>> sample(const Values &u) const {
    std::vector<std::vector<double>> sampled(element->n_components(), std::vector<double>(problem.grid.size(), NAN));
    std::vector<std::vector<std::size_t>> held(mesh.n_active_cells());
    for (std::size_t n = 0; n < problem.grid.size(); ++n)
      if (const auto place = place_of(problem.grid[n])) held[*place].push_back(n);
    for (const auto &cell : dofs.active_cell_iterators()) {
      const auto &own = held[*place_of(cell->center())];
      if (own.empty()) continue;
      std::vector<Point<dim>> points;
      for (const std::size_t n : own) points.push_back(mapping.transform_real_to_unit_cell(cell, problem.grid[n]));
      FEValues<dim> at(mapping, *element, Quadrature<dim>(points, std::vector<double>(own.size(), 1)), update_values);
      at.reinit(cell);
      std::vector<Values> found(own.size(), Values(element->n_components()));
      at.get_function_values(u, found);
      for (std::size_t n = 0; n < own.size(); ++n)
        for (unsigned c = 0; c < sampled.size(); ++c) sampled[c][own[n]] = found[n][c];
    }
    return sampled;
  }

  const Problem<dim> &problem;
  const Equation<dim> &equation;
  const std::unique_ptr<FiniteElement<dim>> element;
  const MappingCartesian<dim> mapping;
  Triangulation<dim> mesh;
  DoFHandler<dim> dofs;
  AffineConstraints<double> constraints;  // of a correction to u, so all are homogeneous

private:
  struct Node {
    Dof dof;
    unsigned component;
    Point<dim> point;
  };

  void find_nodes() {
    nodes.resize(dofs.n_dofs());
    FEValues<dim> at(mapping, *element, Quadrature<dim>(element->get_unit_support_points()), update_quadrature_points);
    std::vector<Dof> indices(element->n_dofs_per_cell());
    for (const auto &cell : dofs.active_cell_iterators()) {
      at.reinit(cell);
      cell->get_dof_indices(indices);
      for (unsigned i = 0; i < indices.size(); ++i)
        nodes[indices[i]] = {indices[i], element->system_to_component_index(i).first, at.quadrature_point(i)};
    }
    for (const Node &node : nodes) {
      bool on_boundary = false;
      for (int axis = 0; axis < dim; ++axis) on_boundary |= at_an_end(node.point, axis);
      if (on_boundary && node.component < equation.count) boundary.push_back(node);
    }
  }

  void constrain(const bool pin_origin) {
    for (const unsigned axis : problem.periodic_axes)
      DoFTools::make_periodicity_constraints(dofs, 2 * axis, 2 * axis + 1, axis, periodic);
    constraints.merge(periodic);
    periodic.close();
    bool enclosed = true;
    for (const Node &node : boundary) {
      bool held = false;
      for (const Condition &condition : problem.conditions)
        held |= condition.kind == "dirichlet" && condition.covers(node.point);
      if (held && !constraints.is_constrained(node.dof)) constraints.add_line(node.dof);
      for (const unsigned axis : problem.periodic_axes) held |= at_an_end(node.point, axis);
      enclosed &= held;
    }
    if (equation.has_pressure) {
      const Node *nearest = nullptr;
      for (const Node &node : nodes)
        if (node.component == dim && (!nearest || node.point.norm() < nearest->point.norm())) nearest = &node;
      const auto *copied = periodic.get_constraint_entries(nearest->dof);
      if (enclosed || (pin_origin && nearest->point.norm() < on_side))
        constraints.add_line(copied ? copied->front().first : nearest->dof);
    }
    constraints.close();
  }

  bool at_an_end(const Point<dim> &point, const unsigned axis) const {
    return std::min(point[axis] - problem.low[axis], problem.high[axis] - point[axis]) < on_side;
  }

  // A number for the cell that holds the point.
  std::optional<std::size_t> place_of(const Point<dim> &point) const {
    std::size_t place = 0;
    for (int axis = 0; axis < dim; ++axis) {
      const double share = (point[axis] - problem.low[axis]) / (problem.high[axis] - problem.low[axis]);
      if (share < -on_side || share > 1 + on_side) return std::nullopt;
      place = place * cells[axis] + std::size_t(std::clamp(share * cells[axis], 0., cells[axis] - 1.));
    }
    return place;
  }

  std::vector<unsigned> cells;  // along each axis
  std::vector<Node> nodes, boundary;
  AffineConstraints<double> periodic;
};
