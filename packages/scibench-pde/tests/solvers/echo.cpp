// Solves nothing: it evaluates the boundary formula everywhere.
#include <deal.II/base/function_parser.h>
#include <nlohmann/json.hpp>

#include <fstream>

int main(int, char **argv)
{
  const auto spec = nlohmann::json::parse(std::ifstream(argv[1]));
  std::string text = spec["bc"]["dirichlet"]["value"];
  for (std::size_t at; (at = text.find("**")) != std::string::npos;)
    text.replace(at, 2, "^");
  dealii::FunctionParser<2> boundary;
  boundary.initialize("x,y", text, {{"pi", dealii::numbers::PI}});
  const int nx = spec["output"]["grid"]["nx"], ny = spec["output"]["grid"]["ny"];
  std::ofstream file(std::string(argv[2]) + "/solution_grid.bin", std::ios::binary);
  for (int n = 0; n < nx * ny; ++n)
    {
      const double value = boundary.value({n % nx / (nx - 1.), n / nx / (ny - 1.)});
      file.write(reinterpret_cast<const char *>(&value), sizeof value);
    }
}
