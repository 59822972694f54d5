cmake_minimum_required(VERSION 3.22)
project(go2_controller LANGUAGES CXX)

option(GO2_PYTHON "Build the extension modules" ON)
option(GO2_TESTS "Build the C++ tests" OFF)
set(GO2_SANITIZE "address,undefined,float-cast-overflow" CACHE STRING "The tests' sanitizers")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Each target compiles as one unit, since reading the headers again is most of what a file costs.
# So two files of a folder cannot use the same private name.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
# Without fused multiply-adds, x86 and Arm round alike.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off)
if(GO2_TESTS)
  add_compile_options(-fsanitize=${GO2_SANITIZE} -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS -Werror -Wno-psabi)
  add_link_options(-fsanitize=${GO2_SANITIZE})
endif()
find_package(Threads REQUIRED)
# The cmeel-eigen wheel's, where Python has it, and otherwise the system's.
find_package(Python COMPONENTS Interpreter)
execute_process(COMMAND ${Python_EXECUTABLE} -c "import sys; print(*(p + '/cmeel.prefix' for p in sys.path), sep=';', end='')"
                OUTPUT_VARIABLE wheel_prefixes)
find_package(Eigen3 REQUIRED NO_MODULE HINTS ${wheel_prefixes})

# Each folder is a library. It may include and link only what it `USES`, and what those use. What a folder
# `KEEPS_TO_ITSELF` is not passed on, so the supervisor and the live loop cannot come to know the Go2's body.
include(cmake/folders.cmake)
add_folder(common LINKS Threads::Threads ${CMAKE_DL_LIBS} Eigen3::Eigen)
add_folder(robots USES common)
add_folder(robots/go2/body USES robots)
add_folder(estimation USES robots KEEPS_TO_ITSELF robots/go2/body LINKS Eigen3::Eigen)
add_folder(mapping USES robots KEEPS_TO_ITSELF robots/go2/body)
add_folder(controllers USES mapping)
add_folder(controllers/policy USES controllers KEEPS_TO_ITSELF robots/go2/body)
add_folder(controllers/mpc USES controllers)
add_folder(controllers/lineup USES controllers/policy controllers/mpc)
add_folder(supervisor USES estimation controllers)
add_folder(recording USES supervisor controllers/lineup)
add_folder(sim/messages USES robots)
add_folder(transport/dds USES mapping)
add_folder(transport/udp USES supervisor sim/messages)
add_folder(live USES recording transport/dds transport/udp)
add_folder(robots/go2 USES robots/go2/body estimation transport/dds)
add_folder(robots/g1 USES estimation transport/dds)
add_folder(robots/catalogue USES robots/go2 robots/g1)
# Only `_sim` links MuJoCo, so it compiles the files that need it.
set(mujoco_sources sim/plant.cpp sim/scorer.cpp sim/lockstep.cpp sim/movers.cpp sim/robot_shape.cpp)
add_folder(sim USES robots/go2/body recording sim/messages transport/dds WITHOUT ${mujoco_sources})
add_folder(bench USES live robots/go2)
check_includes()

# See common/allocations.cpp.
target_link_options(common INTERFACE LINKER:--wrap=_Znwm,--wrap=_Znam,--undefined=__wrap__Znwm)
# Lets the comparisons in its loops be vectorised.
set_source_files_properties(sim/ray_fan.cpp PROPERTIES COMPILE_OPTIONS -fno-trapping-math)
# Unoptimised, Eigen would make the tests a hundred times slower. Without its own SIMD, x86 and Arm round alike.
# The sanitisers take minutes to instrument it, for matrices whose sizes are all fixed.
set_source_files_properties(estimation/odometry_filter.cpp estimation/footprints.cpp common/spatial.cpp
                            PROPERTIES COMPILE_OPTIONS "-O3;-fno-sanitize=all" COMPILE_DEFINITIONS EIGEN_DONT_VECTORIZE)

if(GO2_PYTHON)
  find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
  function(find_python_package name variable)
    execute_process(
      COMMAND ${Python_EXECUTABLE} -c "import importlib.util as u; print(u.find_spec('${name}').submodule_search_locations[0])"
      OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    set(${variable} ${folder} PARENT_SCOPE)
  endfunction()
  find_python_package(pybind11 pybind11_folder)
  find_python_package(mujoco mujoco_folder)
  set(pybind11_DIR ${pybind11_folder}/share/cmake/pybind11)
  find_package(pybind11 CONFIG REQUIRED)

  set(core_bindings bindings/core_module.cpp bindings/types.cpp bindings/policy.cpp bindings/mpc.cpp
                    bindings/recording.cpp
                    bindings/emulated_robot.cpp bindings/services.cpp bindings/listeners.cpp bindings/real_map.cpp)
  pybind11_add_module(_core NO_EXTRAS ${core_bindings})
  target_link_libraries(_core PRIVATE live bench robots_catalogue)
  # These only convert arguments, and optimising them further would slow the build.
  target_compile_options(_core PRIVATE -Og)
  set_source_files_properties(bindings/sim_module.cpp PROPERTIES COMPILE_OPTIONS -Og)

  # MuJoCo is not searched for at run time: importing its Python package has loaded it.
  file(GLOB mujoco_library ${mujoco_folder}/libmujoco.so.*)
  pybind11_add_module(_sim NO_EXTRAS bindings/sim_module.cpp bindings/training.cpp bindings/policy_batch.cpp
                      ${mujoco_sources})
  target_include_directories(_sim SYSTEM PRIVATE ${mujoco_folder}/include)
  target_link_libraries(_sim PRIVATE sim robots_catalogue ${mujoco_library})
  set_target_properties(_sim PROPERTIES SKIP_BUILD_RPATH ON)
  target_link_options(_core PRIVATE -s)
  target_link_options(_sim PRIVATE -s)
endif()

add_executable(stop_rule EXCLUDE_FROM_ALL tests/stop_rule.cpp)
target_link_libraries(stop_rule PRIVATE live robots_go2)

if(GO2_TESTS)
  find_package(doctest REQUIRED)
  file(GLOB test_sources CONFIGURE_DEPENDS tests/test_*.cpp)
  add_executable(controller_tests tests/main.cpp ${test_sources})
  set_source_files_properties(tests/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(controller_tests PRIVATE live robots_catalogue sim doctest::doctest)
  add_executable(run_model tests/run_model.cpp)
  target_link_libraries(run_model PRIVATE controllers_policy)
  add_executable(live_threads tests/live_threads.cpp)
  target_link_libraries(live_threads PRIVATE live robots_go2)
endif()
