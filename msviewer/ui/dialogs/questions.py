"""Short questions."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QListWidget, QListWidgetItem, QWidget

from msviewer.methods.vgg16_weights import DOWNLOAD_MB, FILE_NAME, REPOSITORY
from msviewer.ui.state.session import Session
from msviewer.ui.widgets import column, label

_WIDTH = 440


class Question(QDialog):
    """A button for each of `answers`, by its title, and Cancel, which `Enter` and `Esc` both choose."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        text: str,
        answers: Mapping[str, Callable[[], object]],
        *parts: QWidget,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        box.rejected.connect(self.reject)
        self.buttons = {name: box.addButton(name, QDialogButtonBox.ButtonRole.ActionRole) for name in answers}
        for name, answer in self.buttons.items():
            answer.setAutoDefault(False)
            answer.clicked.connect(self.accept)
            answer.clicked.connect(lambda _=False, name=name: answers[name]())
        box.button(QDialogButtonBox.StandardButton.Cancel).setDefault(True)
        self.setLayout(
            column(label(title, bold=True), label(text, wrap=True), *parts, box, margin=16, spacing=12)
        )
        self.setFixedWidth(_WIDTH)
        self.open()


def ask_for_labels(parent: QWidget, session: Session) -> None:
    path, names = session.reviewer.labels_wanted
    choices, scan = QListWidget(), session.library.current
    choices.setAccessibleName("Structures in the mask")
    items = {value: QListWidgetItem(name, choices) for value, name in names.items()}
    for value, item in items.items():
        item.setCheckState(
            Qt.CheckState.Checked if "lesion" in names[value].lower() else Qt.CheckState.Unchecked
        )

    def load() -> None:
        chosen = [value for value, item in items.items() if item.checkState() == Qt.CheckState.Checked]
        if scan is session.library.current:
            session.reviewer.import_mask(path, chosen)

    text = "This mask holds several structures. Tick those that are lesions."
    Question(parent, "Load a lesion mask", text, {"Load": load}, choices)


def ask_for_weights(parent: QWidget, session: Session) -> None:
    def choose() -> None:
        if folder := QFileDialog.getExistingDirectory(parent, f"The folder that holds {FILE_NAME}"):
            session.opinions.use_weights(folder)

    problem = next((each.problem for each in session.opinions.all if each.lacks_weights), "")
    text = (
        f"{problem}\n\nThey are downloaded once, from {REPOSITORY} on huggingface.co. Nothing about a scan "
        f"is sent. Without a network, name a folder that holds its {FILE_NAME}."
    )
    answers = {f"Download {DOWNLOAD_MB} MB": session.opinions.download_weights, "Use a folder…": choose}
    Question(parent, "VGG16's weights", text.strip(), answers)
