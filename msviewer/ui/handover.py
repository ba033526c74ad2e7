"""What is dropped or pasted: files, or a picture's own data. A web address is never fetched."""

from urllib.parse import unquote_to_bytes

from PySide6.QtCore import QBuffer, QByteArray, QIODevice, QMimeData, QUrl
from PySide6.QtGui import QGuiApplication, QImage, QPixmap

from msviewer.ui.dialogs.files import FileDialogs
from msviewer.ui.state.notices import Notices
from msviewer.ui.state.opening.opener import Opener

# Taken as they come, the lossless first: Qt's own decoding may lose a picture's depth and its rotation.
_PICTURE_TYPES = ("image/png", "image/tiff", "image/bmp", "image/jpeg")
# Under which Chrome and Edge drag an image's file, of whatever format.
_FILE_CONTENTS = ("application/octet-stream", 'application/x-qt-windows-mime;value="FileContents"')
_UNPACKED = 100  # the PNG "quality" that is quickest to write
_ONLY_AN_ADDRESS = (
    "That is a web address and no picture, and msviewer fetches nothing from the network. "
    "Choose Copy image in the browser and paste it here, or save the picture and drop the file."
)
_NOTHING = "There is no picture or file in that. Copy an image, or files in a file manager, and paste again."


class Handover:
    """Files come first, since a file manager offers their icon as a picture too."""

    def __init__(self, files: FileDialogs, opener: Opener, notices: Notices) -> None:
        self._files, self._opener, self._notices = files, opener, notices

    @staticmethod
    def can_take(offer: QMimeData) -> bool:
        """An address is taken too, so that the reader learns why it does not open."""
        has_bytes = any(kind.startswith(_PICTURE_TYPES + _FILE_CONTENTS) for kind in offer.formats())
        return offer.hasUrls() or offer.hasImage() or has_bytes

    def paste(self) -> None:
        self.take(QGuiApplication.clipboard().mimeData() or QMimeData())

    def take(self, offer: QMimeData) -> None:
        addresses = offer.urls() or [QUrl(offer.text().strip())]
        if paths := [address.toLocalFile() for address in addresses if address.isLocalFile()]:
            self._files.take_drop(paths)
        elif content := _picture_in(offer) or _picture_spelt_out(addresses[0]):
            self._opener.open_pasted(content)
        elif addresses[0].host() or addresses[0].scheme() == "blob":
            self._notices.add(_ONLY_AN_ADDRESS)
        else:
            self._notices.add(_NOTHING)


def _picture_in(offer: QMimeData) -> bytes:
    for kind in _PICTURE_TYPES:
        if content := bytes(offer.data(kind).data()):
            return content
    if isinstance(image := offer.imageData(), QImage | QPixmap):
        return _as_png(image)
    kind = next((each for each in offer.formats() if each.startswith(_FILE_CONTENTS)), "")
    return _as_png(QImage.fromData(offer.data(kind))) if kind else b""


def _picture_spelt_out(address: QUrl) -> bytes:
    """A `data:` address holds the picture itself, as those of search results often do."""
    kind, _, text = address.path(QUrl.ComponentFormattingOption.FullyEncoded).partition(",")
    if address.scheme() != "data" or not (kind.startswith("image/") and kind.endswith(";base64")):
        return b""
    content = QByteArray.fromBase64(unquote_to_bytes(text))
    return bytes(content.data()) if kind.startswith(_PICTURE_TYPES) else _as_png(QImage.fromData(content))


def _as_png(image: QImage | QPixmap) -> bytes:
    """Empty for an empty image."""
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    image.save(buffer, "PNG", _UNPACKED)  # type: ignore[call-overload]
    return bytes(buffer.data().data())
