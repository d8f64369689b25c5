cmake_minimum_required(VERSION 3.22)
project(shepherd_ros)

option(MESSAGES_ONLY "Build the messages alone, for an install made with pip" OFF)

find_package(ament_cmake REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(rosidl_default_generators REQUIRED)

if(MESSAGES_ONLY)
  # Python needs none of the C++ code, which is most of the time that a build takes.
  list(FILTER AMENT_EXTENSIONS_rosidl_generate_idl_interfaces EXCLUDE REGEX "^[a-z_]+_cpp:")
  # The compiler then reads each library's headers once, and not once for each message. That
  # takes generated files whose private names differ, which is known of Jazzy's.
  if(rosidl_generator_c_VERSION MATCHES "^4\\.6\\.")
    set(CMAKE_UNITY_BUILD ON)
    set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
  endif()
endif()

file(GLOB interfaces RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS msg/*.msg srv/*.srv)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES builtin_interfaces)
ament_export_dependencies(rosidl_default_runtime)

if(CMAKE_UNITY_BUILD)
  # These alone do share such names.
  get_target_property(descriptions ${PROJECT_NAME}__rosidl_generator_c SOURCES)
  list(FILTER descriptions INCLUDE REGEX "__description\\.c$")
  set_source_files_properties(${descriptions} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()

# The ROS wheels name include folders of the machine that built them, and CMake refuses a
# folder that does not exist. The generator adds this machine's own.
get_directory_property(imported IMPORTED_TARGETS)
list(FILTER imported INCLUDE REGEX "__rosidl_generator_py$")
foreach(target IN LISTS imported)
  get_target_property(folders ${target} INTERFACE_INCLUDE_DIRECTORIES)
  if(folders)
    list(FILTER folders EXCLUDE REGEX "^/opt/python/cp")
    set_target_properties(${target} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${folders}")
  endif()
endforeach()

if(NOT MESSAGES_ONLY)
  # ament_python_install_package clashes with the generated package of the same name, so the
  # sources go into that package, file by file. Its __init__.py, msg and srv replace ours.
  find_package(ament_cmake_python REQUIRED)
  ament_get_python_install_dir(site_packages)
  file(GLOB_RECURSE sources RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS
    "${PROJECT_NAME}/*.py")
  list(FILTER sources EXCLUDE REGEX "^${PROJECT_NAME}/(__init__|msg|srv)\\.py$")
  foreach(source IN LISTS sources)
    get_filename_component(folder "${source}" DIRECTORY)
    install(FILES "${source}" DESTINATION "${site_packages}/${folder}")
  endforeach()
  install(DIRECTORY config examples msg srv DESTINATION "${site_packages}/${PROJECT_NAME}/share"
    PATTERN "__pycache__" EXCLUDE)
  install(DIRECTORY config launch DESTINATION "share/${PROJECT_NAME}"
    PATTERN "__pycache__" EXCLUDE)

  # One script serves `shepherd` and, under each node's name, `ros2 run`.
  file(GLOB nodes CONFIGURE_DEPENDS "${PROJECT_NAME}/ros/nodes/[a-z]*.py")
  foreach(node IN LISTS nodes)
    get_filename_component(name "${node}" NAME_WE)
    install(PROGRAMS scripts/shepherd DESTINATION "lib/${PROJECT_NAME}" RENAME "${name}")
  endforeach()
  install(PROGRAMS scripts/shepherd DESTINATION bin)

  install(PROGRAMS scripts/add_extras DESTINATION "lib/${PROJECT_NAME}")
  install(FILES env-hooks/sitecustomize.py DESTINATION "${site_packages}")
  ament_environment_hooks(env-hooks/extras.sh)

  if(BUILD_TESTING)
    find_package(ament_cmake_pytest REQUIRED)
    # Not run from the checkout, whose sources would hide the installed package.
    ament_add_pytest_test(pytest test TIMEOUT 2400 WORKING_DIRECTORY "${CMAKE_BINARY_DIR}")
  endif()
endif()

ament_package()
