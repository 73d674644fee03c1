# Firedrake, from the same packages as `scibench pde setup firedrake`.
FROM mambaorg/micromamba:2
USER root
RUN micromamba create --yes --prefix /opt/runtime --channel conda-forge --override-channels \
        python=3.12 'petsc 3.26.0.* real*' petsc4py=3.26.0 openmpi mpi4py h5py numpy scipy sympy python-gmsh meshio \
        'occt * novtk*' cython pip setuptools wheel pkg-config gcc gxx gfortran cmake ninja \
    && micromamba clean --all --force-pkgs-dirs --yes
# E2B keeps no ENV, but reads this file.
RUN echo 'export PATH="/opt/runtime/bin:$PATH"' > /etc/profile.d/runtime.sh
ENV PATH=/opt/runtime/bin:/usr/local/bin:/usr/bin:/bin
RUN export PETSC_DIR=/opt/runtime PIP_NO_CACHE_DIR=1 \
    && python3 -m pip install firedrake-rtree libsupermesh petsctools pkgconfig pybind11 rtree \
    && python3 -m pip install cachetools 'decorator<=4.4.2' fenics-ufl==2026.2 firedrake-fiat==2026.10 immutabledict \
        'loopy>2024.1' progress 'pyadjoint-ad>=2026.10' pycparser 'pytools[siphash]' requests 'islpy<2026.2' \
    && python3 -m pip install --no-build-isolation firedrake==2026.10.0 \
    && python3 -m pip install --no-deps pygmsh
# The root is read-only in a sandbox, and compiling byte code anew would add seconds to every timing.
RUN python3 -W ignore -m compileall -qq -j0 -x '/tests?/' /opt/runtime/lib/python3.?? || true
ENTRYPOINT []
CMD []
