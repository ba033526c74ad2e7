import pytest

from msviewer.review.editor import Editor
from msviewer.review.store import Store
from tests.review import phantom


@pytest.fixture
def stack():
    return phantom.stack()


@pytest.fixture
def open_editor(stack, tmp_path):
    """Each call is another window on the same scan, with the model's findings."""

    def opened():
        editor = Editor(stack, Store(tmp_path))
        editor.use(phantom.basis(stack))
        return editor

    return opened


@pytest.fixture
def editor(open_editor):
    return open_editor()
