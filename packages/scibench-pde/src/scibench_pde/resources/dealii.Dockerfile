# deal.II 9.4, as Debian 12 has it. Python times the commands, and lets an agent look at its results.
FROM debian:12-slim
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        libdeal.ii-dev nlohmann-json3-dev cmake g++ make python3 python3-numpy python-is-python3 \
    && rm -rf /var/lib/apt/lists/*
