import shutil

from benchmarks import page
from benchmarks.run import BESIDE_PEERS, FEATURES
from benchmarks.timing import ROOT


def test_a_row_replaces_its_own_lines_and_no_others(tmp_path):
    copy = shutil.copy(ROOT / "docs" / "speed.md", tmp_path / "speed.md")
    tables = {"peers": list(BESIDE_PEERS), "features": FEATURES}

    def measured(name, *works):
        page.update(name, [page.line(name, [work, "1 s"]) for work in works], tables, "A laptop.", copy)
        return copy.read_text("utf-8").splitlines()

    measured("pacs", "fetch")
    before = measured("thick", "one", "two")
    after = measured("thick", "three")
    at = before.index("| `thick` one | 1 s |")
    assert after == [*before[:at], "| `thick` three | 1 s |", *before[at + 2 :]]
    assert after.index("| `pacs` fetch | 1 s |") > after.index("<!-- bench:features -->")
    assert "A laptop." in after
