"""The install with pip. colcon uses CMakeLists.txt instead."""

import runpy
import shutil
from pathlib import Path

from setuptools import find_packages, setup
from setuptools.command.build_py import build_py

SHARED = ("config", "examples", "launch", "msg", "srv", "CMakeLists.txt", "package.xml")

# ROS 2 Jazzy as built by the ros-python-wheels project. These pin the rest to their minor version.
ROS_WHEELS = {
    "rclpy": "7.1.6",
    "rmw-fastrtps-cpp": "8.4.3",
    **dict.fromkeys(
        ["std-msgs", "std-srvs", "geometry-msgs", "nav-msgs", "visualization-msgs"], "5.3.6"
    ),
    # What it takes to build our messages.
    **dict.fromkeys(
        [
            "ament-cmake",
            "ament-cmake-gmock",
            "ament-cmake-gtest",
            "ament-cmake-include-directories",
            "ament-cmake-pytest",
        ],
        "2.5.4",
    ),
    "ament-cmake-ros": "0.12.0",
    "ament-package": "0.16.4",
    "fastcdr": "2.2.5",
    "fastrtps-cmake-module": "3.6.2",
    "python-cmake-module": "0.11.1",
    **dict.fromkeys(["rosidl-core-generators", "rosidl-core-runtime"], "0.2.0"),
    **dict.fromkeys(["rosidl-default-generators", "rosidl-default-runtime"], "1.6.0"),
    "rosidl-generator-py": "0.22.2",
    **dict.fromkeys(
        [
            "rosidl-cmake",
            "rosidl-generator-c",
            "rosidl-generator-cpp",
            "rosidl-generator-type-description",
            "rosidl-typesupport-introspection-c",
            "rosidl-typesupport-introspection-cpp",
        ],
        "4.6.6",
    ),
    **dict.fromkeys(["rosidl-typesupport-c", "rosidl-typesupport-cpp"], "3.2.2"),
    **dict.fromkeys(["rosidl-typesupport-fastrtps-c", "rosidl-typesupport-fastrtps-cpp"], "3.6.2"),
}
ROS = [f"ros-jazzy-{name}=={version}" for name, version in ROS_WHEELS.items()]
ROS += ["catkin-pkg", "cmake>=3.22", "ninja"]
RL = ["gymnasium>=1.1", "pettingzoo>=1.25"]
CLUSTER = ["distributed>=2022.10"]
DEV = [
    *RL,
    *CLUSTER,
    "build",
    "hypothesis",
    "import-linter~=2.18",
    "mcap-ros2-support",
    "mypy~=2.5.0",
    "pytest>=7,<9",  # the launch plug-ins of ROS do not load in 9
    "pytest-timeout",
    "pytest-xdist",
    "ruff~=0.17.8",
    "scikit-learn",
    "setuptools>=70.1",
    "types-psutil",
    "types-PyYAML",
    "types-tabulate",
    "types-tqdm",
]


class BuildWithShare(build_py):
    """Put what ROS users look for at the top of the checkout into the package as well."""

    def run(self):
        super().run()
        if self.editable_mode:
            return
        share = Path(self.build_lib, "shepherd_ros", "share")
        shutil.rmtree(share, ignore_errors=True)
        share.mkdir()
        for name in SHARED:
            if Path(name).is_dir():
                shutil.copytree(name, share / name, ignore=shutil.ignore_patterns("__pycache__"))
            else:
                shutil.copyfile(name, share / name)


setup(
    version=runpy.run_path("shepherd_ros/version.py")["VERSION"],
    packages=find_packages(include=["shepherd_ros*"]),
    package_data={"shepherd_ros": ["py.typed"]},
    cmdclass={"build_py": BuildWithShare},
    extras_require={
        "ros": [f"{requirement}; sys_platform == 'linux'" for requirement in ROS],
        "rl": RL,
        "cluster": CLUSTER,
        "dev": DEV,
    },
)
