"""deal.II, whose solvers are C++ programs."""
