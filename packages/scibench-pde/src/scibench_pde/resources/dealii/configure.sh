# Asks CMake how a Release build compiles and links a solver. It runs in an empty folder, on a machine or in an image.
# $1, if given, is the only installation to consider. Each line of the answer is KEY = VALUE.
set -e
: > solver.cpp
cat > CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.13.4)
if(NAMED)
  find_package(deal.II 9.3 QUIET PATHS "${NAMED}" NO_DEFAULT_PATH)
else()
  find_package(deal.II 9.3 QUIET HINTS $ENV{DEAL_II_DIR})
endif()
if(NOT deal.II_FOUND)
  message(FATAL_ERROR "MISSING deal.II 9.3 or later")
endif()
deal_ii_initialize_cached_variables()
project(solver CXX C)
find_path(JSON nlohmann/json.hpp HINTS "${DEAL_II_PATH}/include")
if(NOT JSON)
  message(FATAL_ERROR "MISSING nlohmann/json.hpp")
endif()
set(CMAKE_LINK_DEPENDS_USE_LINKER OFF)
add_executable(solver solver.cpp)
deal_ii_setup_target(solver)
target_compile_features(solver PRIVATE cxx_std_17)
target_include_directories(solver SYSTEM PRIVATE "${JSON}")

find_file(CONFIG deal.II/base/config.h HINTS ${DEAL_II_INCLUDE_DIRS} "${DEAL_II_PATH}/include" NO_DEFAULT_PATH)
file(SHA256 "${CONFIG}" CONFIG_HASH)
file(SHA256 "${JSON}/nlohmann/json.hpp" JSON_HASH)
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" --version OUTPUT_VARIABLE COMPILER_VERSION)
string(SHA256 BUILD "${CMAKE_SYSTEM_PROCESSOR} ${COMPILER_VERSION} ${CONFIG_HASH} ${JSON_HASH}")
file(WRITE found.txt
  "VERSION = ${DEAL_II_PACKAGE_VERSION}\nPREFIX = ${DEAL_II_PATH}\nCOMPILER = ${CMAKE_CXX_COMPILER}\nBUILD = ${BUILD}\n")
END
for program in cmake make; do
  command -v $program > /dev/null || { echo "MISSING $program" >&2; exit 1; }
done
cmake -S . -B build -G "Unix Makefiles" -DCMAKE_BUILD_TYPE=Release -DNAMED="$1" > /dev/null
cat found.txt build/CMakeFiles/solver.dir/flags.make
echo "LINK = $(cat build/CMakeFiles/solver.dir/link.txt)"
