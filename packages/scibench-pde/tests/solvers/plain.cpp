// Poisson and heat in the style of deal.II's tutorials, as an agent would write them. It shares nothing with the baseline.
#include <deal.II/base/function_parser.h>
#include <deal.II/base/quadrature_lib.h>
#include <deal.II/dofs/dof_handler.h>
#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/fe_values.h>
#include <deal.II/grid/grid_generator.h>
#include <deal.II/grid/tria.h>
#include <deal.II/lac/affine_constraints.h>
#include <deal.II/lac/dynamic_sparsity_pattern.h>
#include <deal.II/lac/full_matrix.h>
#include <deal.II/lac/precondition.h>
#include <deal.II/lac/solver_cg.h>
#include <deal.II/lac/sparse_matrix.h>
#include <deal.II/numerics/fe_field_function.h>
#include <deal.II/numerics/matrix_tools.h>
#include <deal.II/numerics/vector_tools.h>
#include <nlohmann/json.hpp>

#include <fstream>

using namespace dealii;
using json = nlohmann::json;

template <int dim>
void parse(FunctionParser<dim> &function, const json &formula)
{
  std::string text = formula.is_string() ? formula.get<std::string>() : formula.dump();
  for (std::size_t at; (at = text.find("**")) != std::string::npos;)
    text.replace(at, 2, "^");
  function.initialize(dim == 2 ? "x,y,t" : "x,y,z,t", text, {{"pi", numbers::PI}}, true);
}

template <int dim>
void run(const json &spec, const std::string &folder, const unsigned int cells)
{
  const json &pde = spec["pde"], &given = pde["coefficients"]["kappa"];
  FunctionParser<dim> kappa, source, boundary, initial;
  parse(kappa, given.contains("expr") ? given["expr"] : given["value"]);
  parse(source, pde["source_term"]);
  parse(boundary, spec["bc"]["dirichlet"]["value"]);
  parse(initial, pde.value("initial_condition", json(0)));

  Triangulation<dim> triangulation;
  GridGenerator::subdivided_hyper_cube(triangulation, cells);
  const FE_Q<dim> fe(2);
  const QGauss<dim> quadrature(3);
  DoFHandler<dim> dof_handler(triangulation);
  dof_handler.distribute_dofs(fe);
  DynamicSparsityPattern dsp(dof_handler.n_dofs());
  DoFTools::make_sparsity_pattern(dof_handler, dsp);
  SparsityPattern sparsity;
  sparsity.copy_from(dsp);
  SparseMatrix<double> mass(sparsity), laplace(sparsity), system(sparsity);
  MatrixCreator::create_mass_matrix(dof_handler, quadrature, mass);
  MatrixCreator::create_laplace_matrix(dof_handler, quadrature, laplace, static_cast<const Function<dim> *>(&kappa));
  Vector<double> u(dof_handler.n_dofs()), rhs(u), part(u);
  VectorTools::interpolate(dof_handler, initial, u);

  // Crank-Nicolson. A steady problem is one fully implicit step of infinite length.
  const bool transient = pde.contains("time");
  const double end = transient ? pde["time"]["t_end"].get<double>() : 0, theta = transient ? 0.5 : 1;
  const int steps = transient ? std::lround(end / pde["time"]["dt"].get<double>()) : 1;
  const double rate = transient ? steps / end : 0;
  for (int n = 0; n < steps; ++n)
    {
      source.set_time(end * (n + theta) / steps);
      boundary.set_time(end * (n + 1) / steps);
      VectorTools::create_right_hand_side(dof_handler, quadrature, source, rhs);
      mass.vmult(part, u);
      rhs.add(rate, part);
      laplace.vmult(part, u);
      rhs.add(theta - 1, part);
      system = 0;
      system.add(rate, mass);
      system.add(theta, laplace);
      std::map<types::global_dof_index, double> values;
      VectorTools::interpolate_boundary_values(dof_handler, 0, boundary, values);
      MatrixTools::apply_boundary_values(values, system, u, rhs);
      SolverControl control(5000, 1e-10 * rhs.l2_norm());
      PreconditionSSOR<SparseMatrix<double>> preconditioner;
      preconditioner.initialize(system, 1.2);
      SolverCG<Vector<double>>(control).solve(system, u, rhs, preconditioner);
    }

  const json &grid = spec["output"]["grid"];
  const std::vector<double> box = grid["bbox"];
  const int counts[] = {grid["nx"], grid["ny"], grid.value("nz", 1)};
  std::vector<Point<dim>> points(counts[0] * counts[1] * counts[2]);
  for (std::size_t n = 0; n < points.size(); ++n)
    for (int axis = 0, rest = n; axis < dim; rest /= counts[axis++])
      points[n][axis] = box[2 * axis] + (box[2 * axis + 1] - box[2 * axis]) * (rest % counts[axis]) / (counts[axis] - 1);
  std::vector<double> sampled(points.size());
  Functions::FEFieldFunction<dim>(dof_handler, u).value_list(points, sampled);
  std::ofstream(folder + "/solution_grid.bin", std::ios::binary)
    .write(reinterpret_cast<const char *>(sampled.data()), sampled.size() * sizeof(double));
  std::ofstream(folder + "/meta.json") << json{{"solver_info", {{"mesh_resolution", cells}, {"element_degree", 2}}}};
}

int main(int, char **argv)
{
  const json spec = json::parse(std::ifstream(argv[1]));
  if (spec["domain"]["type"] == "unit_cube")
    run<3>(spec, argv[2], 6);
  else
    run<2>(spec, argv[2], 20);
}
