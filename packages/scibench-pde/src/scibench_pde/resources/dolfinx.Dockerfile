# DOLFINx, from the same packages as `scibench pde setup dolfinx`.
FROM mambaorg/micromamba:2
USER root
RUN micromamba create --yes --prefix /opt/runtime --channel conda-forge --override-channels \
        'python>=3.11' fenics-dolfinx=0.10 mpich petsc4py 'petsc * real*' python-gmsh pygmsh meshio h5py scipy sympy \
    && micromamba clean --all --force-pkgs-dirs --yes
# The root is read-only in a sandbox, and compiling byte code anew would add seconds to every timing.
RUN /opt/runtime/bin/python -W ignore -m compileall -qq -j0 -x '/tests?/' /opt/runtime/lib/python3.?? || true
# E2B keeps no ENV, but reads this file.
RUN echo 'export PATH="/opt/runtime/bin:$PATH"' > /etc/profile.d/runtime.sh
ENV PATH=/opt/runtime/bin:/usr/local/bin:/usr/bin:/bin
RUN python3 -c 'import dolfinx.fem.petsc'
ENTRYPOINT []
CMD []
