#!/bin/sh
# Grades references and example submissions, with no key. `make demo` runs this.
set -eu
examples=$(dirname "$0")
runs=${1:-runs/demo}
rm -rf "$runs/pde-references" "$runs/pde-published" "$runs/pde-strict"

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
