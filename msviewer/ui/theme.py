"""Colours and type. The surround is dark and quiet; warm colour is kept for findings."""

from PySide6.QtGui import QColor, QFont, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from msviewer.bundled import RESOURCES

PANEL = "#15181c"
RAISED = "#20252b"
LINE = "#333a43"
TEXT = "#dde2e8"
QUIET = "#939daa"
ACCENT = "#6cb2f0"
SELECTED = "#27425c"
FINDING = "#ffa53d"
CHOSEN_FINDING = "#fff06a"
DOUBTFUL = "#b7a6f5"
ACCEPTED = "#6fdc8c"
REJECTED = "#f08a8a"
SHRUNK = "#6cc8ff"
STABLE = "#8d97a3"
WARNING = "#f0d58c"
REGION = "#5fe0d0"

_TICK = (RESOURCES / "icons" / "tick.svg").as_posix()
_STYLE = f"""
QToolTip {{ color: {TEXT}; background: {RAISED}; border: 1px solid {LINE}; padding: 4px; }}
QMenuBar {{ background: {PANEL}; }}
QMenu {{ background: {RAISED}; border: 1px solid {LINE}; padding: 3px; }}
QMenu::item {{ padding: 4px 18px 4px 10px; }}
QMenu::item:selected {{ background: {SELECTED}; }}
QMenu::separator {{ background: {LINE}; height: 1px; margin: 3px 6px; }}
QTreeView::item, QListWidget::item {{ padding: 3px 0; }}
QTreeWidget::item {{ padding-right: 8px; }}
QTreeView::item:selected, QListWidget::item:selected {{ background: {SELECTED}; }}
QMenuBar::item:selected {{ background: {SELECTED}; }}
QToolBar {{ background: {PANEL}; border: 0; border-bottom: 1px solid {LINE}; spacing: 1px; padding: 2px; }}
QToolBar::separator {{ background: {LINE}; width: 1px; margin: 5px 4px; }}
QToolButton {{ border: 1px solid transparent; border-radius: 4px; padding: 3px 4px; }}
QToolButton:hover {{ background: {RAISED}; }}
QToolButton:checked {{ background: {SELECTED}; }}
QToolButton:focus, QPushButton:focus, QAbstractItemView:focus {{ border: 1px solid {ACCENT}; }}
QPushButton {{ background: {RAISED}; border: 1px solid {LINE}; border-radius: 4px; padding: 4px 9px; }}
QPushButton:hover {{ background: {SELECTED}; }}
QDialog {{ border: 1px solid {LINE}; }}
QFileDialog QToolButton {{ background: {QUIET}; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QSplitter::handle {{ background: {LINE}; }}
QStatusBar {{ border-top: 1px solid {LINE}; }}
QStatusBar::item {{ border: 0; }}
QTabWidget::pane {{ border: 0; border-top: 1px solid {LINE}; }}
QTabBar::tab {{ color: {QUIET}; padding: 6px 7px; border-bottom: 2px solid transparent; }}
QTabBar::tab:selected {{ color: {TEXT}; border-bottom-color: {ACCENT}; }}
QTabBar::tab:focus {{ background: {RAISED}; }}
QAbstractItemView {{ border: 1px solid transparent; }}
QHeaderView {{ background: {PANEL}; border: 0; }}
QHeaderView::section {{ background: {PANEL}; color: {QUIET}; border: 0; border-bottom: 1px solid {LINE};
    padding: 4px 3px; }}
QLineEdit {{ background: {RAISED}; border: 1px solid {LINE}; border-radius: 4px; padding: 4px; }}
QPlainTextEdit {{ border: 1px solid {LINE}; border-radius: 4px; }}
QPlainTextEdit:focus, QLineEdit:focus {{ border-color: {ACCENT}; }}
QCheckBox::indicator, QAbstractItemView::indicator {{
    border: 1px solid {QUIET}; border-radius: 2px; width: 11px; height: 11px; }}
QCheckBox::indicator:checked, QAbstractItemView::indicator:checked {{
    background: {ACCENT}; image: url("{_TICK}"); }}
QCheckBox::indicator:disabled {{ border-color: {LINE}; background: none; }}
QProgressBar {{ background: {LINE}; border: 0; border-radius: 3px; max-height: 6px; }}
QProgressBar::chunk {{ background: {ACCENT}; border-radius: 3px; }}
QScrollArea {{ border: 0; }}
QScrollBar {{ background: {PANEL}; }}
QScrollBar:vertical {{ width: 9px; }}
QScrollBar:horizontal {{ height: 9px; }}
QScrollBar::handle {{ background: #444d58; border-radius: 4px; min-height: 24px; min-width: 24px; }}
QScrollBar::handle:vertical {{ min-width: 0; }}
QScrollBar::handle:horizontal {{ min-height: 0; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
QLabel[tone="quiet"] {{ color: {QUIET}; }}
QLabel[tone="warning"] {{ color: {WARNING}; }}
QLabel[tone="good"] {{ color: {ACCEPTED}; }}
QPushButton:disabled {{ background: {PANEL}; }}
#primary:enabled {{ background: #2d6aa3; color: white; }}
#primary:hover {{ background: #387bb9; }}
#trait {{ border-color: {LINE}; }}
#link {{ color: {ACCENT}; padding: 0; }}
#bar {{ background: {RAISED}; }}
#guide {{ background: {SELECTED}; }}
#hint {{ background: {SELECTED}; border-radius: 5px; padding: 6px 12px; }}
#failure {{ background: #4a1f1f; }}
#notice {{ background: #2c2718; }}
#card {{ background: {RAISED}; border-radius: 6px; }}
"""


def apply_theme(application: QApplication) -> None:
    application.setStyle("Fusion")
    role = QPalette.ColorRole
    palette = QPalette(QColor(RAISED), QColor(PANEL))
    for colour, roles in {
        PANEL: (role.Base,),
        RAISED: (role.AlternateBase, role.ToolTipBase),
        TEXT: (role.WindowText, role.Text, role.ButtonText, role.HighlightedText, role.ToolTipText),
        QUIET: (role.PlaceholderText,),
        SELECTED: (role.Highlight,),
    }.items():
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor("#5c6570"))
    palette.setColor(QPalette.ColorGroup.Disabled, role.Button, QColor("#0c0e10"))  # Fusion lightens it
    application.setPalette(palette)
    application.setWindowIcon(icon("msviewer"))


def apply_style_sheet() -> None:
    """Called once the window is built: under a sheet, Qt styles a widget anew for each parent it gets."""
    application = QApplication.instance()
    if isinstance(application, QApplication) and application.styleSheet() != _STYLE:
        application.setStyleSheet(_STYLE)


def icon(name: str) -> QIcon:
    return QIcon(str(RESOURCES / "icons" / f"{name}.svg"))


def font(scale: float = 1.0, bold: bool = False) -> QFont:
    """The system's font, so that its size setting is honoured."""
    scaled = QApplication.font()
    scaled.setPointSizeF(scaled.pointSizeF() * scale)
    scaled.setBold(bold)
    return scaled
