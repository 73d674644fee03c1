// Linear and nonlinear systems. A failure is never silent.

struct NotConverged : std::runtime_error {
  explicit NotConverged(const std::string &why) : std::runtime_error("The solver did not converge: " + why + ".") {}
};

// Applies a matrix's inverse: by factorisation in the plane, and in three dimensions by iteration while that works.
class Inverse {
public:
  Inverse(Matrix &matrix, const int dimension, const bool definite, const double tolerance)
    : matrix(matrix), tolerance(tolerance), method(dimension == 2 ? direct : definite ? cg : gmres) {}

  Values operator()(const Values &right) {
    Values solution(right.size());
    const double size = right.l2_norm();
    if (size == 0 || !std::isfinite(size)) return right;
    while (!solves(right, size, solution)) {
      if (method == direct) throw NotConverged("the matrix is singular, or not finite");
      method = Method(method + 1);
      ready = false;
    }
    return solution;
  }

  json description() const {
    static const char *const names[][2] = {{"cg", "ssor"}, {"gmres", "ilu"}, {"preonly", "lu"}};
    return {{"ksp_type", names[method][0]}, {"pc_type", names[method][1]}, {"rtol", method == direct ? 0 : tolerance}};
  }

private:
  enum Method { cg, gmres, direct };  // each falls back on the next

  bool solves(const Values &right, const double size, Values &solution) {
    SolverControl control(3000, tolerance * size, false, false);
    solution = 0;
    try {
      if (method == cg) {
        if (!ready) ssor.initialize(matrix, 1.2);
        SolverCG<Values>(control).solve(matrix, solution, right, ssor);
      } else if (method == gmres) {
        if (!ready) ilu.initialize(matrix);
        SolverGMRES<Values>(control, SolverGMRES<Values>::AdditionalData(200, /*right_preconditioning=*/true))
          .solve(matrix, solution, right, ilu);
      } else {
        if (!ready) factorise();
        factors.vmult(solution, right);
      }
    } catch (const ExceptionBase &failure) {
      failure.print_info(std::cerr);
      return false;
    }
    ready = true;
    Values residual(right.size());
    return matrix.residual(residual, solution, right) <= std::max(1e-6, 10 * tolerance) * size;
  }

  // A zero diagonal makes UMFPACK order the columns alone, which on a saddle point is slow and unstable.
  void factorise() {
    for (Dof row = 0; row < matrix.m(); ++row)
      if (matrix.diag_element(row) == 0) matrix.diag_element(row) = -1e-100;
    factors.initialize(matrix);
  }

  Matrix &matrix;
  const double tolerance;
  Method method;
  bool ready = false;
  PreconditionSSOR<Matrix> ssor;
  SparseILU<double> ilu;
  SparseDirectUMFPACK factors;
};

// Newton's method, damped by the natural monotonicity test (Deuflhard, Newton Methods for Nonlinear Problems, 3.3).
// `correction` uses the last Jacobian, and a new one after `forget_jacobian`. `fresh` says that there is none yet.
void newton(Values &u, const std::function<Values()> &correction, const std::function<void()> &forget_jacobian, bool fresh) {
  constexpr double tolerance = 1e-9, least_damping = 1. / 64;
  constexpr double slow = 0.3;  // while steps shrink faster than this, an old factorisation is cheaper than a new one
  Values step = correction();
  double ratio = 1, damping = 1;
  for (int count = 0; count < 100; ++count) {
    const double length = step.l2_norm();
    const Values start = u;
    u.add(-damping, step);
    if (length * ratio <= tolerance * start.l2_norm()) return;
    const Values following = correction();
    const double contraction = following.l2_norm() / length;
    if (contraction < slow) {
      fresh = false, step = following, ratio = contraction, damping = 1;
      continue;
    }
    if (!(contraction < 1)) {
      u = start;
      if (fresh && (damping /= 2) >= least_damping) continue;
      if (fresh) break;
    }
    forget_jacobian();
    fresh = true, step = correction(), ratio = damping = 1;
  }
  throw NotConverged("Newton's method stalled");
}
