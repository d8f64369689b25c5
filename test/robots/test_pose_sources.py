"""From TF, named bodies and slow corrections to one robot's poses."""

import math
import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from robot_floor import Floor, tracked_lab
from robot_stage import write_lab
from transforms3d.affines import compose
from transforms3d.quaternions import quat2mat

from shepherd_ros.robots import lab_file
from shepherd_ros.robots.gazebo.bridge import simulated
from shepherd_ros.robots.lab import Safety
from shepherd_ros.robots.motion.frames import Pose3, flatten, lift
from shepherd_ros.robots.motion.plane import Pose
from shepherd_ros.robots.sensing.correction import Correction
from shepherd_ros.robots.sensing.source import PoseSource
from shepherd_ros.robots.sensing.transforms import FrameTree, Transform
from shepherd_ros.robots.sensing.voices import Voices
from shepherd_ros.support.errors import InputError
from shepherd_ros.world import Outcome

NAN = math.nan


def source_of(**fields):
    """A source, and the list that gains its poses, as seen from above."""
    lab, told = tracked_lab("turtlebot3"), []
    robot = lab.robots[0]._replace(**fields)
    return PoseSource(lab, robot, lambda pose, _stamp: told.append(flatten(pose, "z"))), told


def link(parent, child, position=0j, heading=0.0, stamp=None):
    return Transform(parent, child, lift(Pose(position, heading), "z"), stamp)


@given(st.integers(0, 10**6))
def test_any_two_frames_of_a_tree_are_related_as_their_matrices_say(seed):
    rng, tree, matrices = np.random.default_rng(seed), FrameTree(), [np.eye(4)]
    for child in range(1, 7):
        parent, position, turn = rng.integers(child), rng.normal(size=3), rng.normal(size=4)
        turn /= np.linalg.norm(turn)
        tree.add(Transform(str(parent), str(child), Pose3(position, turn), None))
        matrices.append(matrices[parent] @ compose(position, quat2mat(turn), np.ones(3)))
    start, end = rng.integers(7, size=2)
    position, turn = tree.pose(tree.path(str(start), str(end)))
    expected = np.linalg.inv(matrices[start]) @ matrices[end]
    assert np.allclose(compose(position, quat2mat(turn), np.ones(3)), expected)


def test_a_tf_chain_gives_a_pose_for_each_step_of_odometry_and_no_other():
    source, told = source_of(body="base_link", fixed_frame="map")
    source.hear_transforms([link("footprint", "base_link", 0.1)])
    source.hear_transforms([link("odom", "footprint", 1, stamp=10)])
    assert "fixed_frame 'map' is not on" in source.lack
    source.hear_transforms([link("map", "odom", 2j, math.pi / 2, stamp=11)])
    source.hear_transforms([link("odom", "footprint", 1, stamp=10.05)])
    source.hear_transforms([link("odom", "footprint", 1.02, stamp=10.1)])
    assert told[-1].position == pytest.approx(3.12j) and not source.lack
    count = len(told)
    source.hear_transforms([link("map", "odom", 2j, math.pi / 2, stamp=11.2)])
    source.hear_transforms([link("base_link", "wheel", stamp=10.2), link("a", "b", stamp=10.2)])
    source.hear_transforms([link("odom", "footprint", 1.02, stamp=10.1)])
    assert len(told) == count


@pytest.mark.parametrize(
    "links, words",
    [
        ([link("map", "tb/base_link", stamp=1)], "Did you mean 'tb/base_link'?"),
        ([link("map", "base_link")], "only static transforms"),
        ([link("map", "a", stamp=1), link("b", "base_link", stamp=1)], "no chain"),
        ([link("a", "base_link"), link("base_link", "a"), link("map", "b")], "no chain"),
    ],
)
def test_a_broken_chain_is_explained(links, words):
    source, told = source_of(body="base_link", fixed_frame="map")
    source.hear_transforms(links)
    assert words in source.lack and not told


@pytest.mark.parametrize(
    "hidden",
    [
        lambda _last: {},
        lambda _last: {"7": Pose3((NAN,) * 3, (NAN,) * 4)},
        lambda _last: {"7": Pose3((0, 0, 0), (1, 0, 0, 0))},
        lambda last: {"7": last},
    ],
    ids=["left out", "NaN", "zeros", "held"],
)
def test_an_occluded_body_gives_no_pose(hidden):
    (source, told), rng = source_of(body="7"), random.Random(0)
    for stamp in range(1, 41):
        last = lift(Pose(1 + complex(rng.gauss(0, 1e-4), rng.gauss(0, 1e-4))), "z")
        source.hear_bodies({"8": lift(Pose(2j), "z"), "7": last}, stamp)
    for stamp in range(41, 50):
        source.hear_bodies({"8": lift(Pose(2j), "z")} | hidden(last), stamp)
    assert len(told) == 40 and all(abs(pose.position - 1) < 0.01 for pose in told)
    assert "'7'" in source.lack


def test_a_simulated_body_that_stands_is_not_taken_for_occluded():
    source, told = source_of(body="7")
    for stamp in range(1, 81):
        source.hear_bodies({"7": lift(Pose(1 + 0.01 * min(stamp, 50)), "z")}, stamp)
    assert len(told) == 80


def driven(correction, seconds, start=0.0):
    """East at 0.2 m/s. Returns the last pose."""
    stamps = np.arange(start, start + seconds + 0.01, 0.05)
    return [correction.follow(Pose(0.2 * stamp), stamp) for stamp in stamps][-1]


def test_a_late_correction_is_held_against_the_odometry_of_its_own_moment():
    correction = Correction(Safety())
    correction.fix(Pose(5j), 0)
    driven(correction, 2)
    correction.fix(Pose(5j + 0.2 * 1.375 + 0.03j), 1.375)
    assert abs(driven(correction, 0, 2.05).position - (0.41 + 5j)) < 0.003
    assert driven(correction, 1, 2.1).position == pytest.approx(0.62 + 5.03j)
    assert not correction.leapt


def test_odometry_is_not_believed_when_it_disagrees_is_reset_or_goes_uncorrected():
    correction = Correction(Safety())
    correction.fix(Pose(), 0)
    assert driven(correction, 7) and not driven(correction, 1.5, 7.05)
    correction.fix(Pose(1.7 + 0.2j), 8.5)
    assert correction.leapt and driven(correction, 0, 8.6).position == pytest.approx(1.72 + 0.2j)
    assert correction.follow(Pose(), 30) is None and correction.dated


def localised(lab, error=lambda _name: 0j, **more):
    """A floor whose robots go by odometry, with a fix each second that is off by `error`."""
    lab = replace(lab, robots=tuple(r._replace(marker=1, odometry_topic="/o") for r in lab.robots))
    floor = Floor(lab, **more)

    def corrected(robot, fake):
        told, fixed = [], [-math.inf]
        source = PoseSource(lab, robot, lambda pose, _stamp: told.append(flatten(pose, "z")))

        def sense():
            told.clear()
            for pose, odometry in fake.sense_with_odometry():
                source.hear_odometry(lift(odometry, "z"), floor.now)
                if floor.now > fixed[0] + 1:
                    fixed[0] = floor.now
                    fix = pose._replace(position=pose.position + error(robot.name))
                    source.hear_pose(lift(fix, "z"), floor.now)
            assert not source.correction.leapt
            floor.pilots[robot.name].pending = source.correction.pending
            return told

        return sense

    for robot in lab.robots:
        floor.fakes[robot.name].sense = corrected(robot, floor.fakes[robot.name])
    return floor


def test_slipping_odometry_with_a_correction_each_second_stays_true():
    floor = localised(tracked_lab("turtlebot3", drift_degrees=30), episodes=2)
    assert floor.arm().play().outcomes == [Outcome.SOLVED] * 2, floor.supervisor.stopped_by
    assert floor.least_room > 0.1 and floor.least_gap > 0.15


@pytest.mark.parametrize("turned", [0, 2])
@pytest.mark.parametrize("shift, stops", [(-0.13, True), (0.13, False), (0.13j, False)])
def test_a_correction_counts_at_the_fence_before_it_is_eased_in(turned, shift, stops):
    lab, errors = tracked_lab("turtlebot4", noise=0), {"dog": 0j, "sheep": 0j}
    origin = Pose(1 - 2j, turned)
    lab = replace(lab, arena=lab.arena._replace(origin=origin))
    floor = localised(lab, errors.get, poses=[Pose(0.48j - 0.03), Pose(lab.arena.centre((3, 3)))])
    floor.lockstep.pause()
    floor.arm()
    errors["dog"] = origin.outward(Pose(shift)).position - origin.position
    floor.run(1.3)
    assert ("beyond the fence" in floor.supervisor.stopped_by) == stops


@pytest.mark.parametrize(
    "heard, several",
    [
        ([(0, 500 + i) for i in range(20)] + [(3, 1 + i) for i in range(20)], False),
        ([(0, i // 2 + 1) for i in range(40)], True),
        ([(i % 2, None) for i in range(40)], True),
    ],
    ids=["started again", "two in one place", "two on Humble"],
)
def test_a_restarted_publisher_is_one_and_two_that_speak_are_two(heard, several):
    voices, verdicts = Voices(Safety()), set()
    for tick, (x, number) in enumerate(heard):
        voices.hear((x, 0, 0), number, tick / 20)
        verdicts.add(voices.are_several(tick / 20))
    assert (True in verdicts) == several


def test_the_lab_file_gives_each_source_its_usual_names(tmp_path):
    def robots(**keys):
        return lab_file.read(write_lab(tmp_path / "lab.yaml", **keys)).robots

    dog, sheep = robots(pose_type="tf", sheep={"fixed_frame": "/b/odom", "body": "/b/base"})
    assert (dog.fixed_frame, dog.body, dog.absolute) == ("map", "base_link", True)
    assert (sheep.fixed_frame, sheep.body, sheep.absolute) == ("b/odom", "b/base", False)
    shared = {"pose_topic": "/bodies", "pose_type": "mocap_msgs/msg/RigidBodies"}
    dog, sheep = robots(dog=shared, sheep=shared | {"body": 7})
    assert (dog.body, sheep.body, dog.pose_package) == ("dog", "7", "mocap_msgs")
    in_gazebo = simulated(lab_file.read(tmp_path / "lab.yaml")).robots
    assert len({robot.pose_topic for robot in in_gazebo}) == 2 and not in_gazebo[0].body


@pytest.mark.parametrize(
    "both, sheep, words",
    [
        ({"pose_topic": "/tf", "pose_type": "TF"}, {}, "dog is also 'base_link' on /tf"),
        ({"pose_topic": "/tf", "pose_type": "TF"}, {"pose_type": "Odometry"}, "another pose_type"),
        ({"odometry_topic": "/odom"}, {}, "/odom is used twice"),
        ({}, {"odometry_topic": "/odom", "absolute": False}, "only absolute poses"),
        ({}, {"pose_type": "os.path/RigidBodies"}, "not a package's name"),
    ],
)
def test_sources_that_cannot_work_are_refused(tmp_path, both, sheep, words):
    with pytest.raises(InputError, match=words):
        lab_file.read(write_lab(tmp_path / "lab.yaml", dog=both, sheep=both | sheep))
