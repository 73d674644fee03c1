// scibench's own solver for deal.II. Its last line sets it up for one case.
#include <deal.II/base/function.h>
#include <deal.II/base/multithread_info.h>
#include <deal.II/base/quadrature_lib.h>
#include <deal.II/dofs/dof_handler.h>
#include <deal.II/dofs/dof_renumbering.h>
#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_dgq.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/fe_raviart_thomas.h>
#include <deal.II/fe/fe_system.h>
#include <deal.II/fe/fe_values.h>
#include <deal.II/fe/mapping_cartesian.h>
#include <deal.II/grid/grid_generator.h>
#include <deal.II/grid/tria.h>
#include <deal.II/lac/affine_constraints.h>
#include <deal.II/lac/dynamic_sparsity_pattern.h>
#include <deal.II/lac/full_matrix.h>
#include <deal.II/lac/precondition.h>
#include <deal.II/lac/solver_cg.h>
#include <deal.II/lac/solver_gmres.h>
#include <deal.II/lac/sparse_direct.h>
#include <deal.II/lac/sparse_ilu.h>
#include <deal.II/lac/sparse_matrix.h>
#include <deal.II/lac/vector.h>
#include <deal.II/numerics/vector_tools.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#pragma GCC diagnostic ignored "-Wmissing-braces"

extern const char *const own_setup;

namespace baseline {
using namespace dealii;
using nlohmann::json;

#include "formula.h"

#include "problem.h"

#include "equations.h"

#include "types.h"

#include "space.h"

#include "assembly.h"

#include "algebra.h"

#include "schemes.h"

void write(const std::string &path, const std::vector<std::vector<double>> &arrays) {
  std::ofstream file(path, std::ios::binary);
  for (const auto &array : arrays) file.write(reinterpret_cast<const char *>(array.data()), sizeof(double) * array.size());
  if (!file.flush()) throw std::runtime_error("Cannot write " + path + ".");
}

template <int dim> void solve(const json &spec, const Settings &settings, const std::string &folder) {
  const auto equation = read_equation<dim>(spec.at("pde"), settings);
  const Problem<dim> problem(spec, equation->count);
  const Space<dim> space(problem, *equation, settings);
  const Scheme<dim> scheme(space, settings);

  const auto components = space.sample(scheme.u);
  std::vector<double> scored = components[equation->first];
  for (unsigned c = 1; c < equation->count; ++c)
    for (std::size_t n = 0; n < scored.size(); ++n) scored[n] = std::hypot(scored[n], components[c][n]);
  write(folder + "/solution_grid.bin", {scored});
  if (equation->has_flux) write(folder + "/flux_grid.bin", {components.begin(), components.begin() + dim});

  json info = scheme.info;
  info["mesh_resolution"] = settings.resolution;
  info["element_degree"] = settings.degree;
  if (equation->streamline.norm() > 0) info["stabilization"] = "supg";
  std::ofstream(folder + "/meta.json") << json{{"solver_info", info}};
}
}  // namespace baseline

// A third argument names a file that stands in for the last line, so that one binary can serve every case.
int main(const int argc, char **argv) try {
  using nlohmann::json;
  dealii::MultithreadInfo::set_thread_limit(1);
  const json setup = argc > 3 ? json::parse(std::ifstream(argv[3])) : json::parse(own_setup);
  json spec = json::parse(std::ifstream(argv[1]));
  spec.update(setup.at("corrections"));  // where the problem to solve is not quite the one that the case states
  const auto solve = spec.at("domain").at("type") == "unit_cube" ? baseline::solve<3> : baseline::solve<2>;
  solve(spec, baseline::Settings(setup.at("settings")), argv[2]);
} catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
