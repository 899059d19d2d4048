import pytest
from browsers import BROWSERS
from students import Student


@pytest.fixture(scope="module", params=list(BROWSERS))
def _student(request, tmp_path_factory):
    with Student(request.param, tmp_path_factory.mktemp("downloads")) as student:
        yield student


@pytest.fixture
def student(_student):
    """In each browser. A script's error or a network request fails the test."""
    yield _student
    _student.check_faults()
