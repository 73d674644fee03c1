import pytest


@pytest.fixture(autouse=True, scope="session")
def _apart_from_this_machines_services(tmp_path_factory):
    """`doctor`, and a suite that prefers containers, would otherwise call on the user's own engine or cluster."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DOCKER_HOST", f"unix://{tmp_path_factory.getbasetemp()}/none")
        for name in ("DOCKER_TLS_VERIFY", "DOCKER_CERT_PATH", "DASK_SCHEDULER_ADDRESS", "E2B_API_KEY"):
            patch.delenv(name, raising=False)
        yield
