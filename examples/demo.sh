#!/bin/sh
# Grades references and example submissions, with no key. `make demo` runs this.
set -eu
examples=$(dirname "$0")
runs=${1:-runs/demo}
for run in pde-references pde-published pde-strict power physci; do rm -rf "${runs:?}/$run"; done

printf '\n== Our own solver, on the first bundled PDE cases\n\n'
scibench run pde --agent reference --limit 4 --output "$runs/pde-references"

for protocol in published strict; do
    printf '\n== Three submissions, under the %s protocol\n\n' "$protocol"
    for solver in finite_elements copies_the_boundary outdated_api; do
        scibench score pde --submissions "$examples/pde/$solver.py" --data "$examples/pde/cases.jsonl" \
            --cases warm_plate --protocol "$protocol" --output "$runs/pde-$protocol" >/dev/null
    done
    scibench results "$runs/pde-$protocol"
done

printf '\n== Reference designs of power converters, simulated\n\n'
scibench run power --agent reference --limit 3 --output "$runs/power"

printf '\n== Saved answers to physics and chemistry questions\n\n'
scibench score physci --data "$examples/physci/questions.json" --predictions "$examples/physci/predictions.jsonl" \
    --output "$runs/physci"
