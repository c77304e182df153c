"""The default number of threads, on made-up /proc and cgroup folders."""

import os

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import tfless
from tfless.resources import cores
from tfless.runtime import engine

V2 = "30 25 0:26 {root} {top}/v2 rw,nosuid shared:4 - cgroup2 cgroup2 rw"
V1 = "31 25 0:27 {root} {top}/v1 rw - cgroup cgroup rw,cpu,cpuacct"
CPUSET = "32 25 0:28 {root} {top}/cpuset rw - cgroup cgroup rw,cpuset"
NO_SOURCE = "33 25 0:29 / /run rw - tmpfs  rw"


def v1_files(folder, quota):
    return {f"{folder}/cpu.cfs_quota_us": quota, f"{folder}/cpu.cfs_period_us": 100_000}


@pytest.mark.parametrize(
    ("cgroup", "root", "files", "want"),
    [
        ("0::/", "/", {"v2/cpu.max": "200000 100000"}, 2),
        ("0::/", "/", {"v2/cpu.max": "max 100000"}, None),
        ("0::/", "/", {"v2/cpu.max": "1000 100000"}, 1),
        ("0::/pod/a:b", "/", {"v2/pod/a:b/cpu.max": "125000 50000"}, 3),
        ("0::/pod/a", "/", {"v2/pod/a/cpu.max": "800000 100000", "v2/pod/cpu.max": "400000 100000"}, 4),
        ("0::/pod/a", "/", {"v2/pod/b/cpu.max": "100000 100000"}, None),
        ("3:cpuset:/x\n2:cpu,cpuacct:/docker/id\n0::/", "/docker/id", v1_files("v1", 150_000), 2),
        ("2:cpu,cpuacct:/docker/id", "/", v1_files("v1/docker/id", 300_000) | v1_files("v1", -1), 3),
        ("2:cpu,cpuacct:/", "/docker/id", v1_files("v1", 500_000), 5),
        ("2:cpu,cpuacct:/", "/", v1_files("v1", -1) | v1_files("cpuset", 100_000), None),
    ],
)
def test_the_quota_is_read_from_either_kind_of_cgroup(tmp_path, cgroup, root, files, want):
    mounts = "\n".join([NO_SOURCE, V2, V1, CPUSET]).format(root=root, top=tmp_path)
    for name, text in {"cgroup": cgroup, "mountinfo": mounts, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert cores.cpu_quota(tmp_path) == want


def test_a_system_without_cgroups_has_no_quota(tmp_path):
    assert cores.cpu_quota(tmp_path) is None


@pytest.mark.parametrize(("quota", "want"), [(None, 64), (3, 3), (100, 64)])
def test_the_cores_are_the_lesser_of_quota_and_affinity(monkeypatch, quota, want):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)), raising=False)
    monkeypatch.setattr(cores, "cpu_quota", lambda: quota)
    assert cores.available_cores() == want


@pytest.mark.parametrize(("quota", "before"), [(1, 2), (2, 1)])
def test_a_session_holds_blas_to_the_quota_and_never_raises_its_limit(monkeypatch, quota, before):
    monkeypatch.setattr(engine, "cpu_quota", lambda: quota)
    engine._hold_blas_to.cache_clear()
    with threadpool_limits(before, user_api="blas"), tfless.Session(tfless.Graph()):
        assert all(x["num_threads"] == 1 for x in threadpool_info() if x["user_api"] == "blas")
