"""An archive of one study, on the loopback address: python -m benchmarks.archive IMAGES

It prints its port, and ends when its input is closed. In a process of its own, it takes no turns from ours.
"""

import sys

from tests.pacs.servers import answer, dimse_archive, images

STUDY_UID = "1.2.3"
_PENDING = 0xFF00


def serve(count: int) -> None:
    study = images(count, side=256, StudyInstanceUID=STUDY_UID)

    def find(_):
        yield _PENDING, answer(STUDY_UID, PatientID=study[0].PatientID, NumberOfStudyRelatedInstances=count)

    def get(_):
        yield count
        yield from ((_PENDING, image) for image in study)

    with dimse_archive(find=find, get=get) as archive:
        print(archive.port, flush=True)
        sys.stdin.read()


if __name__ == "__main__":
    serve(int(sys.argv[1]))
