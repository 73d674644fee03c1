#!/bin/sh
# Makes deal.II ready for the tests, with Debian's or Ubuntu's packages if the machine has none.
set -eu
scibench pde setup dealii && exit
sudo=$([ "$(id -u)" = 0 ] || echo sudo)
$sudo apt-get update -qq
$sudo apt-get install -y -qq --no-install-recommends libdeal.ii-dev nlohmann-json3-dev cmake g++ make
scibench pde setup dealii
