// A formula in Python's syntax, as a list of steps in which each distinct part is computed once.
class Formula {
public:
  explicit Formula(const nlohmann::json &given = 0) {
    for (const char c : given.is_string() ? given.get<std::string>() : given.dump())
      if (!std::isspace(static_cast<unsigned char>(c))) text += c;
    result = sum();
    if (at < text.size()) malformed();
  }

  template <int dim> double operator()(const Point<dim> &p, const double t = 0) const {
    for (int axis = 0; axis < dim; ++axis) values[axis] = p[axis];
    values[3] = t;
    for (const Step &step : steps) values[step.into] = apply(step.what, values[step.a], values[step.b]);
    return values[result];
  }

private:
  struct Step { int what, a, b, into; };
  static constexpr const char *functions[] = {"sin(", "cos(", "tan(", "exp(", "log(", "sqrt(", "sinh(", "cosh(", "tanh("};
  static double apply(const int what, const double a, const double b) {
    switch (what) {
      case '+': return a + b;        case '-': return a - b;        case '*': return a * b;
      case '/': return a / b;        case '^': return b == 2 ? a * a : std::pow(a, b);
      case 0: return std::sin(a);    case 1: return std::cos(a);    case 2: return std::tan(a);
      case 3: return std::exp(a);    case 4: return std::log(a);    case 5: return std::sqrt(a);
      case 6: return std::sinh(a);   case 7: return std::cosh(a);   default: return std::tanh(a);
    }
  }

  // Each of these returns the place in `values` of what it read.
  int sum() {
    for (int a = product();;)
      if (take("+")) a = step('+', a, product());
      else if (take("-") || take("−")) a = step('-', a, product());
      else return a;
  }
  int product() {
    for (int a = factor();;)
      if (take("*")) a = step('*', a, factor());
      else if (take("/")) a = step('/', a, factor());
      else return a;
  }
  int factor() {
    if (take("+")) return factor();
    if (take("-") || take("−")) return step('*', factor(), number(-1));
    const int a = atom();
    return take("**") || take("^") ? step('^', a, factor()) : a;
  }
  int atom() {
    if (take("(")) return closed(sum());
    for (int what = 0; what < 9; ++what)
      if (take(functions[what])) return step(what, closed(sum()), number(0));
    if (take("pi")) return number(numbers::PI);
    if (take("E")) return number(numbers::E);
    for (int variable = 0; variable < 4; ++variable)
      if (take(std::string(1, "xyzt"[variable]))) return variable;
    char *end;
    const double value = std::strtod(&text[at], &end);
    if (end == &text[at]) malformed();
    at = end - text.data();
    return number(value);
  }
  int closed(const int a) { return take(")") ? a : malformed(); }
  int number(const double value) { return place({-1, 0, 0, value}, value, true); }
  int step(const int what, const int a, const int b) {
    if (constant[a] && constant[b]) return number(apply(what, values[a], values[b]));
    if (!known.count({what, a, b, 0})) steps.push_back({what, a, b, int(values.size())});
    return place({what, a, b, 0}, 0, false);
  }
  int place(const std::tuple<int, int, int, double> &key, const double value, const bool is_constant) {
    const auto [entry, is_new] = known.emplace(key, values.size());
    if (is_new) values.push_back(value), constant.push_back(is_constant);
    return entry->second;
  }
  bool take(const std::string &word) { return text.compare(at, word.size(), word) == 0 && (at += word.size()); }
  int malformed() const { throw std::runtime_error("Cannot read the formula at: " + text.substr(at, 40)); }

  std::string text;
  std::size_t at = 0;
  int result;
  std::vector<Step> steps;
  std::map<std::tuple<int, int, int, double>, int> known;
  std::vector<bool> constant = {false, false, false, false};
  mutable std::vector<double> values = {0, 0, 0, 0};  // x, y, z and t come first
};
